"""Drives the real binary."""

import json
import os
import select
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SETSUNA", ROOT / "build" / "setsuna"))
PATIENCE = 20


class Result:
    def __init__(self, status, out, err):
        self.status = status
        self.out = out.decode()
        self.err = err.decode(errors="replace")

    @property
    def events(self):
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    def column(self, name="COLUMN0"):
        assert self.status == 0, self.err
        return [event[name] for event in self.events]


def run(*arguments, input="", **settings):
    data = input.encode() if isinstance(input, str) else input
    done = subprocess.run([BINARY, *arguments], input=data, capture_output=True, timeout=PATIENCE,
                          **settings)
    return Result(done.returncode, done.stdout, done.stderr)


def shell(line, input=""):
    """Runs a command line as a user would type it, with setsuna on PATH."""
    env = dict(os.environ, PATH=f"{BINARY.parent}:{os.environ['PATH']}")
    done = subprocess.run(["bash", "-c", line], input=input.encode(), capture_output=True, env=env,
                          timeout=PATIENCE)
    return Result(done.returncode, done.stdout, done.stderr)


class Process(subprocess.Popen):
    def __init__(self, *arguments, **settings):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        super().__init__([BINARY, *arguments], bufsize=0, **{**pipes, **settings})

    def send(self, text):
        self.stdin.write(text.encode())

    def line(self, stream=None):
        stream = stream or self.stdout
        assert select.select([stream], [], [], PATIENCE)[0], "no output"
        return stream.readline().decode()

    def event(self):
        return json.loads(self.line())

    def finish(self):
        out, err = self.communicate(timeout=PATIENCE)
        return Result(self.returncode, out or b"", err or b"")


def script(body, name="script"):
    path = Path(name).resolve()
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def lines_of(name):
    path = Path(name)
    return path.read_text().splitlines() if path.exists() else []
