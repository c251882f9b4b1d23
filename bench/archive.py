"""The log archive: a million of AlisaLog's entries in by HTTP, and the first page of a search."""

import csv
import http.client
import json
import random
import shutil
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Iterator

from measure import Row, Setup, medians, rate, require_same, seconds
from outputs import wait_until
from routing import daemon
from servers import listening_port

LOGS = 1_000_000
BATCH = 1000
WORDS = ("order payment user session cache request timeout retry queue worker token invoice cart "
         "stock price query index shard lock commit for with from after took is was not").split()
# What each search has beside its app, what grep looks for, and the goal.
SEARCHES = [("no filter", "", '"appId":"shop"', "10×"),
            ("two filters", "&level=4&module=module3", '"module":"module3","level":4', "10×"),
            ("a rare keyword", "&keyword=deadlock", "deadlock", "1×"),
            ("a common keyword", "&keyword=timeout", "timeout", "1×")]


def make_batches() -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    """They are all of one app, so that a search has all of them to look at."""
    rng = random.Random(14)
    for first in range(0, LOGS, BATCH):
        shared = {"idc": "east", "env": "prod", "host": f"10.0.0.{rng.randrange(20)}",
                  "appId": "shop"}
        yield shared, [{
            "traceId": f"{rng.getrandbits(64):016x}", "module": f"module{rng.randrange(8)}",
            "level": rng.choice([1, 2, 2, 2, 2, 2, 2, 3, 3, 4]),
            "category": f"category{rng.randrange(5)}", "subCategory": f"sub{rng.randrange(3)}",
            "filter1": str(rng.randrange(100_000)), "filter2": "", "file": "OrderService.java",
            "position": f"line {rng.randrange(900)}", "tag": "1.4.2",
            "title": " ".join(rng.choices(WORDS, k=3)),
            "content": " ".join(rng.choices(WORDS, k=16) + ["deadlock"] * (rng.random() < 0.001)),
            "remarks": "", "logTime": 1_800_000_000_000 + 3 * number - rng.randrange(2000),
        } for number in range(first, first + BATCH)]


def write_inputs(lines: Path, table: Path) -> list[bytes]:
    """Writes the same logs as JSON lines and as CSV, and gives the bodies of the requests."""
    bodies: list[bytes] = []
    with lines.open("w") as as_json, table.open("w") as as_csv:
        writer = csv.writer(as_csv)
        for shared, logs in make_batches():
            if not bodies:
                writer.writerow(shared | logs[0])
            writer.writerows((shared | log).values() for log in logs)
            as_json.writelines(json.dumps(shared | log, separators=(",", ":")) + "\n"
                               for log in logs)
            bodies.append(json.dumps(shared | {"logs": logs}).encode())
    return bodies


def ask(connection: http.client.HTTPConnection, path: str, body: bytes | None = None) -> bytes:
    connection.request("POST" if body else "GET", path, body)
    return connection.getresponse().read()


@contextmanager
def archiving(setup: Setup) -> Iterator[list[http.client.HTTPConnection]]:
    """Gives connections to the source and to the admin port."""
    command = daemon(setup, "<source>\ntype alisa\nhttp_port 0\nudp_port 0\n</source>\n"
                     "<admin>\nport 0\n</admin>\n<match>\ntype archive\nkeep 1d\n</match>\n")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            ports = [listening_port(server.stderr.readline()) for _ in range(2)]
            yield [http.client.HTTPConnection("127.0.0.1", port) for port in ports]
        finally:
            server.terminate()


def ingest(setup: Setup, bodies: list[bytes]) -> float:
    """Until the last log can be searched, with the wait for the last flush."""
    shutil.rmtree(setup.sar.with_name("state"), ignore_errors=True)
    with archiving(setup) as (source, admin):
        start = time.perf_counter()
        for body in bodies:
            require_same("B14", ask(source, "/log/input", body), b"0")
        wait_until(lambda: f'"archive log"}} {LOGS}\n'.encode() in ask(admin, "/metrics"))
        return LOGS / (time.perf_counter() - start)


def imported(table: Path) -> float:
    database = table.with_name("logs.db")
    database.unlink(missing_ok=True)
    return LOGS / seconds(["sqlite3", str(database), f".import --csv {table} logs"], table)


def archive(setup: Setup) -> Iterator[Row]:
    lines, table = setup.sar.with_name("logs.json"), setup.sar.with_name("logs.csv")
    bodies = write_inputs(lines, table)
    own, shell = medians(setup.rounds, partial(ingest, setup, bodies), partial(imported, table))
    yield Row("B14 ingest", rate(own), f"sqlite3 {rate(shell)}", f"{own / shell:.2f}×", "0.5×")

    totals = set()

    def search(admin: http.client.HTTPConnection, query: str) -> float:
        start = time.perf_counter()
        reply = ask(admin, "/monitor/log/list?appId=shop&logTimeStart=1&logTimeEnd=2000000000000"
                    f"&pageIndex=1&pageSize=50{query}")
        took = time.perf_counter() - start
        totals.add(json.loads(reply)["data"]["total"])
        return took

    # Into a pipe, as grep stops at the first match if its output goes nowhere.
    def grep(text: str) -> float:
        start = time.perf_counter()
        totals.add(int(subprocess.run(["grep", "-cF", text, str(lines)], capture_output=True,
                                      env={"LC_ALL": "C"}, check=True).stdout))
        return time.perf_counter() - start

    with archiving(setup) as (_, admin):
        for name, query, text, goal in SEARCHES:
            totals.clear()
            own, peer = medians(setup.rounds, partial(search, admin, query), partial(grep, text))
            require_same("B14", len(totals), 1)
            yield Row(f"B14 search, {name}", f"{own * 1e3:.1f} ms", f"grep {peer * 1e3:.0f} ms",
                      f"{peer / own:.1f}×", goal)
