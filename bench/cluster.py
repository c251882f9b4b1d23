"""What a node, and a group that changes, cost a Redis."""

import http.client
import json
import re
import shutil
import statistics
import subprocess
import time
from contextlib import ExitStack, contextmanager
from typing import Iterator

from measure import Row, Setup, require_same
from outputs import wait_until
from servers import free_port, serving

NODES = 3
GROUPS = 100_000
IDLE_SECONDS = 10
TASK = "select count(*), sum(value), max(value) from t group by key group time 1y"


def used(port: int) -> tuple[float, int, int]:
    """Its processor's seconds, its bytes on the network, and its memory."""
    text = subprocess.run(["redis-cli", "-p", str(port), "info"], capture_output=True, text=True,
                          check=True).stdout
    facts = dict(re.findall(r"(\w+):(\S+)", text))
    return (float(facts["used_cpu_sys"]) + float(facts["used_cpu_user"]),
            int(facts["total_net_input_bytes"]) + int(facts["total_net_output_bytes"]),
            int(facts["used_memory"]))


def idle_cost(port: int) -> tuple[float, float]:
    """In each second."""
    before = used(port)
    time.sleep(IDLE_SECONDS)
    after = used(port)
    return (after[0] - before[0]) / IDLE_SECONDS, (after[1] - before[1]) / IDLE_SECONDS


@contextmanager
def nodes(setup: Setup, redis: int, count: int) -> Iterator[list[int]]:
    """Gives the ports that take records. Their rows go to files."""
    folder = setup.sar.with_name("cluster")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with ExitStack() as stack:
        ports = []
        for name in range(count):
            path = folder / f"{name}.conf"
            path.write_text(
                f"masterport 1\nstate_dir {name}\n<source>\ntype http\nport 0\n</source>\n"
                f"<cluster>\nredis redis://127.0.0.1:{redis}\n</cluster>\n"
                f"<rollup>\nflush_interval 5s\nsql {TASK}\n</rollup>\n"
                f"<match merged.**>\ntype file\npath {name}.json\nflush_interval 50ms\n</match>\n")
            ports.append(stack.enter_context(
                serving([str(setup.build / "setsuna"), "run", str(path)])))
        yield ports


def change_groups(setup: Setup, redis: int, count: int) -> list[float]:
    """All nodes change all groups in one flush. Gives what `used` does, for each group."""
    subprocess.run(["redis-cli", "-p", str(redis), "flushall"], capture_output=True, check=True)
    body = json.dumps([{"key": f"key{n}", "value": n} for n in range(GROUPS)])

    def whole_rows() -> int:
        time.sleep(0.2)
        return sum(path.read_bytes().count(b'"_version":%d,' % count)
                   for path in setup.sar.with_name("cluster").glob("*.json"))

    with nodes(setup, redis, count) as ports:
        time.sleep(5.1 - time.time() % 5)
        before = used(redis)
        for port in ports:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("POST", "/t", body)
            require_same("cluster", connection.getresponse().status, 200)
        wait_until(lambda: whole_rows() == GROUPS)
        return [(now - then) / GROUPS for now, then in zip(used(redis), before)]


def cluster(setup: Setup) -> Iterator[Row]:
    redis = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis), "--save", ""]
    with serving(command, redis):
        alone = idle_cost(redis)
        with nodes(setup, redis, NODES):
            seconds, traffic = (
                (own - base) / NODES for own, base in zip(idle_cost(redis), alone))
        yield Row("An idle node", f"{seconds * 1e3:.2f} ms and {traffic / 1e3:.1f} kB a second",
                  "", "")
        for count in 1, NODES:
            rounds = [change_groups(setup, redis, count) for _ in range(setup.rounds)]
            seconds, traffic, memory = (statistics.median(each) for each in zip(*rounds))
            yield Row(f"A group that {count} of the nodes have changed",
                      f"{seconds * 1e6:.1f} µs, {traffic:.0f} bytes sent, {memory:.0f} bytes kept",
                      "", "")
