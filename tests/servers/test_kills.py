"""Numbered records flow from a sender through two daemons into a file, whatever befalls those."""

import os
import random
import subprocess
import threading
import time
from pathlib import Path

import pytest

from driver import config, forward, free_port, numbers_in, wait_until

CHUNK = 200


class Sender(threading.Thread):
    """Sends each chunk until it is acknowledged."""

    def __init__(self, port):
        super().__init__(daemon=True)
        self.port, self.acknowledged, self.goes_on = port, 0, True

    def run(self):
        while self.goes_on:
            first = self.acknowledged
            records = [{"n": n} for n in range(first, first + CHUNK)]
            while not forward(self.port, "t", records, f"c{first}", patience=1):
                time.sleep(0.01)
            self.acknowledged += CHUNK

    def is_held_back(self):
        before = self.acknowledged
        time.sleep(1)
        return self.acknowledged == before


@pytest.fixture
def small_disk():
    """A file system of 8 MB: where we see it, and how to start a command that sees it as `disk`."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no mount namespace")
    Path("disk").mkdir()
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", "mount -t tmpfs -o size=8m none disk && "
                           "echo && exec cat"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield (Path(f"/proc/{holder.pid}/cwd/disk"),
               ["nsenter", "-t", str(holder.pid), "-U", "-m", "-w", "--preserve-credentials"])


def test_kills_an_outage_and_a_full_disk_lose_nothing_and_repeat_nothing(start, small_disk):
    disk, inside = small_disk
    near, far = free_port(), free_port()
    quick = "flush_interval 20ms | retry_max_interval 50ms"
    config(f"state_dir disk/state | <source> | type forward | port {near} | </source> | <match t>"
           f" | type forward | host 127.0.0.1 | port {far} | {quick} | </match>", "near.conf")
    config(f"<source> | type forward | port {far} | </source> | <match t> | type file | path out"
           f" | {quick} | </match>", "far.conf")

    def launch(name):
        return start("run", f"{name}.conf", inside=inside if name == "near" else [],
                     stderr=open(f"{name}.log", "a"))

    def kill(name):
        assert daemons[name].poll() is None, Path(f"{name}.log").read_text()
        daemons[name].kill()
        daemons[name].wait()

    def kill_at_random(times):
        for _ in range(times):
            time.sleep(chance.uniform(0.005, 0.3))
            kill(name := chance.choice(["near", "far"]))
            daemons[name] = launch(name)

    chance = random.Random(7)
    daemons = {name: launch(name) for name in ("near", "far")}
    sender = Sender(near)
    sender.start()
    kill_at_random(25)

    kill("far")
    wait_until(lambda: os.statvfs(disk).f_bavail < 20 and sender.is_held_back())
    kill("near")
    daemons = {name: launch(name) for name in ("near", "far")}
    held_at = sender.acknowledged
    wait_until(lambda: sender.acknowledged > held_at)
    kill_at_random(25)

    sender.goes_on = False
    sender.join()
    wait_until(lambda: not [*disk.rglob("*.chunk"), *Path(".state").rglob("*.chunk")])
    assert "ThreadSanitizer" not in Path("near.log").read_text() + Path("far.log").read_text()
    assert numbers_in("out") == list(range(sender.acknowledged))
