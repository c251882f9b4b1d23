"""A real server on loopback."""

import os
import socket
import subprocess
import time
from pathlib import Path

from driver import free_port


class Server:
    def __init__(self, folder, command, **variables):
        self.folder, self.variables, self.port = folder, variables, free_port()
        self.command = command.format(port=self.port).split()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log,
                                            env=dict(os.environ, **self.variables))
        deadline = time.monotonic() + 60
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            assert self.process.poll() is None and time.monotonic() < deadline, (
                (self.folder / "log").read_text())
            time.sleep(0.05)

    __enter__ = start

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()


class Redis(Server):
    def __init__(self, options=""):
        Path("redis").mkdir(exist_ok=True)
        super().__init__(Path("redis"), "redis-server --port {port} --bind 127.0.0.1 "
                         f"--save 99999 99999 {options}")

    def ask(self, *words):
        return subprocess.run(["redis-cli", "-p", str(self.port), *words], capture_output=True,
                              text=True, check=True).stdout.strip()

    def commands(self):
        return int(self.ask("info", "stats").split("total_commands_processed:")[1].split()[0])
