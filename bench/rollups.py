"""Count, sum and max of `value` where `status` is 200, by `type`: sent, posted and piped."""

import json
import shutil
import socket
import time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Callable, Iterable, Iterator

from keys import requests, write_json
from measure import Command, Row, Setup, medians, output_of, rate, require_same, seconds
from outputs import PATIENCE, make_chunks, make_records
from routing import daemon
from servers import free_port, serving

ITEMS = "type, count(*) as n, sum(value) as total, max(value) as most"
TASK = f"select {ITEMS} from {{}} where status = 200 group by type"
POST = 1000
GROUPS = 1_000_000
TASKS = 100

Totals = dict[str, tuple[int, int, int]]
Launch = Callable[[Setup, str, int, Path], Command]


def add_up(rows: Iterable[tuple[str, int, int, int]]) -> Totals:
    totals: Totals = {}
    for kind, count, total, most in rows:
        before = totals.get(kind, (0, 0, 0))
        totals[kind] = before[0] + count, before[1] + total, max(before[2], most)
    return totals


def expected(records: int) -> Totals:
    return add_up((kind, 1, value, value) for _, kind, status, value in requests(records, 250)
                  if status == 200)


def totals_in(lines: list[str]) -> Totals:
    """Over all periods. A row replaces any earlier one of its _id."""
    rows = {row.get("_id", number): row for number, row in enumerate(map(json.loads, lines))}
    return add_up((row["type"], row["n"], int(row["total"]), row["most"]) for row in rows.values())


def ours(setup: Setup, source: str, port: int, out: Path, tasks: int = 1) -> Command:
    more = "".join(f"sql {TASK.format('app')} having n > {setup.records + number}\n"
                   for number in range(1, tasks))
    return daemon(setup, f"<source>\ntype {source}\nport {port}\n</source>\n"
                  f"<rollup>\nsql {TASK.format('app')}\n{more}</rollup>\n"
                  f"<match merged.**>\ntype file\npath {out}\n</match>\n")


def fluent_bit(setup: Setup, source: str, port: int, out: Path) -> Command:
    """It keeps nothing on disk."""
    streams = setup.sar.with_name("streams.conf")
    streams.write_text(
        f"[STREAM_TASK]\n  Name r\n  Exec CREATE STREAM r WITH (tag='out') AS SELECT {ITEMS} FROM"
        " TAG:'app' WINDOW TUMBLING (1 SECOND) WHERE status = 200 GROUP BY type;\n")
    path = setup.sar.with_name("fluent-bit.conf")
    path.write_text(f"[SERVICE]\n  flush 0.2\n  grace 0\n  streams_file {streams}\n"
                    f"[INPUT]\n  name {source}\n  listen 127.0.0.1\n  port {port}\n"
                    "[OUTPUT]\n  match app\n  name null\n"
                    f"[OUTPUT]\n  match out\n  name file\n  file {out}\n  format plain\n")
    return [str(setup.fluent_bit), "-q", "-c", str(path)]


def send(setup: Setup, launch: Launch, source: str, messages: list[bytes], totals: Totals) -> float:
    """Each message waits for its answer."""
    port = free_port()
    out = setup.sar.with_name("out")
    out.unlink(missing_ok=True)
    shutil.rmtree(setup.sar.with_name("state"), ignore_errors=True)
    with serving(launch(setup, source, port, out), port):
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as client:
            start = time.perf_counter()
            for message in messages:
                client.sendall(message)
                answer = client.recv(1000)
                require_same("rollups", b"ack" in answer or answer.startswith(b"HTTP/1.1 20"), True)
            taken = time.perf_counter() - start
        time.sleep(1.5)
    require_same("rollups", totals_in(out.read_text().splitlines()), totals)
    return setup.records / taken


def served(setup: Setup, name: str, source: str, messages: list[bytes], goal: str) -> Row:
    launches: list[Launch] = [ours, fluent_bit] if setup.fluent_bit else [ours]
    totals = expected(setup.records)
    own, *peer = medians(setup.rounds, *(partial(send, setup, each, source, messages, totals)
                                         for each in launches))
    return (Row(name, rate(own), f"Fluent Bit {rate(peer[0])}", f"{own / peer[0]:.2f}×", goal)
            if peer else Row(name, rate(own), "Fluent Bit", "not run", goal))


def forwarded(setup: Setup) -> Iterator[Row]:
    yield served(setup, "B6 rollup over Forward", "forward", make_chunks(setup.records), "2×")


def posted(setup: Setup) -> Iterator[Row]:
    records = make_records(setup.records)
    bodies = [json.dumps(list(islice(records, POST)), separators=(",", ":")).encode()
              for _ in range(setup.records // POST)]
    head = (b"POST /app HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n")
    yield served(setup, "B7 rollup over HTTP", "http",
                 [head % len(body) + body for body in bodies], "3×")


def duckdb(setup: Setup, path: Path, task: str) -> Command:
    select = task.format(f"read_ndjson('{path}')")
    return [str(setup.duckdb), "-c", f"copy ({select}) to '/dev/stdout' (format json)"]


def one_liner(setup: Setup, task: str) -> Command:
    return setup.setsuna("--format", "json", "--rollup", task.format("pipe") + " group time none")


def piped(setup: Setup) -> Iterator[Row]:
    path = write_json(setup.sar.with_name("requests"), setup.records, 250)
    own = one_liner(setup, TASK)
    peers = {"Miller": (["mlr", "--ijsonl", "--ojsonl", "filter", "$status == 200", "then",
                         "stats1", "-a", "count,sum,max", "-f", "value", "-g", "type", "then",
                         "rename", "value_count,n,value_sum,total,value_max,most"], "25×")}
    if setup.duckdb:
        peers["DuckDB"] = list(duckdb(setup, path, TASK)), "0.8×"
    commands = [own, *(command for command, _ in peers.values())]
    for command in commands:
        require_same("B8", totals_in(output_of(command, path)), expected(setup.records))
    taken, *theirs = medians(setup.rounds, *(partial(seconds, each, path) for each in commands))
    for (name, (_, goal)), other in zip(peers.items(), theirs):
        yield Row("B8 rollup of a file", rate(setup.records / taken),
                  f"{name} {rate(setup.records / other)}", f"{other / taken:.2f}×", goal)


def sizes(setup: Setup) -> Iterator[Row]:
    chunks = make_chunks(setup.records)
    totals = expected(setup.records)
    one, many = medians(setup.rounds, *(
        partial(send, setup, partial(ours, tasks=tasks), "forward", chunks, totals)
        for tasks in (1, TASKS)))
    yield Row(f"B6 with {TASKS} tasks", rate(many), f"1 task {rate(one)}", f"{many / one:.2f}×")

    path = setup.sar.with_name("groups")
    path.write_text("".join(f'{{"type":"t{n * 7919 % GROUPS}","status":200,"value":{n % 1000}}}\n'
                            for n in range(setup.records)))
    commands = [one_liner(setup, TASK), *([duckdb(setup, path, TASK)] if setup.duckdb else [])]
    found = [totals_in(output_of(command, path)) for command in commands]
    require_same("groups", (len(found[0]), found[0]), (GROUPS, found[-1]))
    own, *peer = medians(setup.rounds, *(partial(seconds, each, path) for each in commands))
    name, speed = f"B8 with {GROUPS:,} groups", rate(setup.records / own)
    yield (Row(name, speed, f"DuckDB {rate(setup.records / peer[0])}", f"{peer[0] / own:.2f}×")
           if peer else Row(name, speed, "DuckDB", "not run"))
