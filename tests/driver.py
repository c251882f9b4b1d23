"""Drives the real binary."""

import json
import os
import re
import select
import socket
import subprocess
import time
from pathlib import Path

import msgpack
import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("SETSUNA", ROOT / "build" / "setsuna"))
PATIENCE = 20
# The options that name the current test's database.
DATABASE = []


class Result:
    def __init__(self, status, out, err):
        self.status = status
        self.out = out.decode()
        self.err = err.decode(errors="replace")
        assert "ThreadSanitizer" not in self.err, self.err

    @property
    def events(self):
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    def column(self, name="COLUMN0"):
        assert self.status == 0, self.err
        return [event[name] for event in self.events]


def row_of(event):
    [row] = event
    return {name.lower(): int(text) if text.isdigit() else text for name, text in row.items()}


def command(*arguments):
    if arguments[:1] in [("sql",), ("status",), ("run",), ("check",)]:
        return [BINARY, arguments[0], *DATABASE, *arguments[1:]]
    return [BINARY, *(DATABASE if arguments else []), *arguments]


def run(*arguments, input="", **settings):
    data = input.encode() if isinstance(input, str) else input
    done = subprocess.run(command(*arguments), input=data, capture_output=True, timeout=PATIENCE,
                          **settings)
    return Result(done.returncode, done.stdout, done.stderr)


def shell(line, input=""):
    """Runs a command line as a user would type it, with setsuna on PATH."""
    Path("bin").mkdir(exist_ok=True)
    script(f"exec '{BINARY}' \"$@\" {' '.join(DATABASE)}", "bin/setsuna")
    env = dict(os.environ, PATH=f"{Path('bin').resolve()}:{os.environ['PATH']}")
    done = subprocess.run(["bash", "-c", line], input=input.encode(), capture_output=True, env=env,
                          timeout=PATIENCE)
    return Result(done.returncode, done.stdout, done.stderr)


class Process(subprocess.Popen):
    def __init__(self, *arguments, inside=(), **settings):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        super().__init__([*inside, *command(*arguments)], bufsize=0, **{**pipes, **settings})

    def send(self, text):
        rest = memoryview(text.encode())
        while rest:
            rest = rest[self.stdin.write(rest):]

    def line(self, stream=None):
        stream = stream or self.stdout
        assert select.select([stream], [], [], PATIENCE)[0], "no output"
        return stream.readline().decode()

    def event(self):
        return json.loads(self.line())

    def port(self):
        """From a server's start-up line."""
        return int(re.search(r"listening on \S+:(\d+)", self.said("listening on"))[1])

    def row(self):
        """The one row of an -eventquery."""
        return row_of(self.event())

    def events(self, count):
        return [self.event() for _ in range(count)]

    def said(self, words):
        """Reads its reports up to one that has these words, and gives that."""
        while words not in (line := self.line(self.stderr)):
            assert line, f"it ended without saying {words}"
        return line

    def peak_memory(self):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) << 10

    def stop(self):
        self.terminate()
        return self.finish()

    def leftover_errors(self):
        if not self.stderr or self.stderr.closed:
            return ""
        os.set_blocking(self.stderr.fileno(), False)
        return (self.stderr.read() or b"").decode(errors="replace")

    def finish(self):
        out, err = self.communicate(timeout=PATIENCE)
        return Result(self.returncode, out or b"", err or b"")


def config(text, name="setsuna.conf"):
    """Writes a configuration, in which ` | ` ends a line."""
    Path(name).write_text(text.replace(" | ", "\n") + "\n")
    return name


def certificate():
    """Makes the files `cert` and `key`, for 127.0.0.1."""
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
                   " -subj /CN=t -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert".split(),
                   check=True, capture_output=True)


def curl(*arguments):
    return subprocess.run(["curl", "-sS", "--noproxy", "*", *arguments], capture_output=True,
                          text=True, check=True).stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def script(body, name="script"):
    path = Path(name).resolve()
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def in_namespace(mounts):
    """What to start setsuna inside, so that it alone sees what these commands mount."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no mount namespace")
    return ["unshare", "-rm", "sh", "-c", f'{mounts} && exec "$@"', "-"]


def small_disk(size):
    """The same, so that the folder `disk` has only this much room."""
    Path("disk").mkdir()
    return in_namespace(f"mount -t tmpfs -o size={size} none disk")


def container_of(size):
    """The same, so that its control group seems to have this much memory."""
    return in_namespace(
        "mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory && "
        f"echo {size} | tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes")


def faketime():
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    return str(library)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def lines_of(name):
    path = Path(name)
    return path.read_text().splitlines() if path.exists() else []


def sql(query):
    result = run("sql", query)
    assert result.status == 0, result.err
    return result.events


def count(stream):
    """How many rows a stream has, or None if there is none."""
    result = run("sql", f"select count(*) n from {stream}")
    return result.events[0]["n"] if result.status == 0 else None


def status():
    return run("status", "--output", "json").events[0]


def database_folders(parent="/dev/shm"):
    return list(Path(parent).glob(f"setsuna-{os.geteuid()}-{DATABASE[1]}-{DATABASE[3]}*"))


def stdin_to(keys, top=""):
    """A configuration that sends the JSON lines of standard input to one output."""
    return config(f"{top} | <source> | type stdin | format json | tag in | </source> | "
                  f"<match> | type {keys} | </match>")


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def deliver(keys, *records, **settings):
    return run("run", stdin_to(keys), input=json_lines(*records), **settings)


def forward(port, tag, records, chunk=None, seconds=1800000000, patience=PATIENCE):
    """Sends one chunk by Forward. Returns whether it was acknowledged."""
    chunk = chunk or os.urandom(8).hex()
    entries = [[seconds, record] for record in records]
    try:
        with socket.create_connection(("127.0.0.1", port), patience) as client:
            client.sendall(msgpack.packb([tag, entries, {"chunk": chunk}]))
            return client.recv(99) == msgpack.packb({"ack": chunk})
    except OSError:
        return False


def numbers_in(name):
    return [json.loads(line)["n"] for line in lines_of(name)]


def refused_records():
    paths = sorted(Path(".state").glob("setsuna/*/refused/*"))
    return [json.loads(line.split("\t")[2]) for path in paths for line in lines_of(path)]
