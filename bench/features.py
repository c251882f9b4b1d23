"""Each feature on records that no other workload has, at two sizes."""

import json
import random
import shlex
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from inputs import SEED
from measure import Command, Row, Setup, medians, require_same, seconds
from routing import daemon
from servers import serving

LARGE = 1_000_000
GROWTH = 10
WORDS = "timeout refused user cache miss slow GET order 42 ms retry 支払い naïve a=1 ok".split()

Record = dict[str, Any]
Spell = Callable[[Record], str]


@cache
def records() -> list[Record]:
    rng = random.Random(SEED)
    return [{"host": f"web-{rng.randrange(300)}", "user": f"u{int(rng.paretovariate(.3)) % 10**6}",
             "level": rng.choice(["info"] * 8 + ["warn", "error"]),
             "ms": round(rng.lognormvariate(3, 1), 2), "code": rng.randrange(600),
             "message": " ".join(rng.choices(WORDS, k=rng.randrange(3, 14)))} for _ in range(50021)]


def dump(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False)


def stamp(record: Record) -> str:
    """Ten to a second, and up to a second out of order."""
    second = 1800000000 + record["n"] // 10 + record["code"] % 2
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def varied(record: Record) -> str:
    return dump({key: value for place, (key, value) in enumerate(record.items())
                 if record["code"] >> place & 1} | {f"k{record['code'] % 40}": 1})


def nested(record: Record) -> str:
    return json.dumps({"pod": {"labels": record, "ports": [80, 443]}, "log": dump(record) + "\n"})


def wide(record: Record) -> str:
    return dump({f"{key}{n}": record[key] for n in range(50) for key in ("ms", "code")})


def syslog(record: Record) -> str:
    return f"<{record['code'] % 24}>Jan  2 03:04:05 {record['host']} app[7]: {record['message']}"


def quoted(record: Record) -> str:
    return f'{record["host"]},"{record["ms"]:,}","{record["message"]}, ""{record["user"]}"""'


def trace(record: Record) -> str:
    return f"2027 {record['message']}" + "\n\tat a.b.C.run(C.java:42)" * int(record["code"] % 8)


def timed(record: Record) -> str:
    return dump(record | {"time": stamp(record)})


def long_line(record: Record) -> str:
    return str(record["message"] * 80)


@dataclass
class Case:
    """`how` is a one-liner's options, or else a daemon's blocks with ` | ` for a line end."""

    name: str
    how: str
    spell: Spell = dump
    size: int = LARGE


JSON = "--format json "
NONE = " -trigger 'PKEYIDX < 0'"
STDIN = "<source> | type stdin | format json | </source> | "
NULL = " | <match> | type null | </match>"


def filtering(keys: str) -> Case:
    return Case(f"filter {keys.split()[0]}", f"{STDIN}<filter> | type {keys} | </filter>{NULL}")


def sending(name: str, keys: str, size: int = LARGE) -> Case:
    return Case(f"output {name}", f"{STDIN}<match> | type {keys} | </match>", size=size)


def asking(name: str, query: str) -> Case:
    return Case(name, f'{JSON} -query "{query}"')


def totalling(name: str, results: str, rest: str = "group by host") -> Case:
    return Case(f"rollup {name}", f'{JSON} --rollup "select {results} from pipe {rest}"')


CASES = [
    Case("JSON", JSON + NONE),
    Case("JSON, keys that vary", JSON + NONE, varied),
    Case("JSON, nested and escaped", JSON + "-trigger 'pod.labels.code < 0'", nested),
    Case("JSON, 100 keys", JSON + NONE, wide, LARGE // 10),
    Case("JSON, indented", JSON + NONE, partial(json.dumps, indent=2)),
    Case("CSV, quoted", "--format csv -column 'a b c'" + NONE, quoted),
    Case("lines of 4 kB", "--format none -trigger 'message like absent'", long_line, LARGE // 10),
    Case("--multiline", "--format none --multiline '^\\d'" + NONE, trace),
    Case("--time", JSON + "--time time" + NONE, timed),
    Case("trigger ~", JSON + "-trigger 'message ~ (?i)fatal|panic \\d+'"),
    asking("query with LIKE", "select 1 from pipe where host = :host and message like '%slow%' "
           "having count(*) < 0"),
    asking("query of a percentile", "select 1 from pipe where host = :host "
           "having percentile(ms, 99) < 0"),
    asking("query of the top three", "select 1 from (select user, count(*) n from pipe "
           "group by user order by n desc limit 3) where n < 0"),
    Case("--on-change", JSON + "-trigger 'code > 590' --per user --on-change"),
    Case("--absent", JSON + "--per user --absent 1m"),
    Case("print each record", JSON),
    Case("-eventquery", JSON + "-eventquery 'select count(*), :user from pipe where host = :host'"),
    Case("--webhook", JSON + "--webhook @URL", size=LARGE // 200),
    Case("-event", JSON + "-event true", size=LARGE // 200),
    totalling("dist", "dist(user), list(level)"),
    totalling("median", "median(ms), stddev(ms), last(message)"),
    totalling("of three spans", "count(*), avg(ms)", "group by user group time 1min, 1h, 1d"),
    filtering("include_tag"),
    filtering("include_time"),
    filtering("set | key a | value b"),
    filtering("remove | key user"),
    filtering("rename | key user | to who"),
    filtering("retag | add_prefix a"),
    filtering("parse | regex ^(?P<verb>\\S+) (?P<rest>.*)"),
    filtering("where | condition code >= 500 or message like '%timeout%'"),
    filtering("copy" + NULL),
    filtering("enrich | path hosts.csv"),
    sending("stdout", "stdout"),
    sending("file", "file | path state/out"),
    sending("file, CSV", "file | path state/out | format csv | column host ms message"),
    sending("file, gzip", "file | path state/out.gz"),
    sending("http", "http | endpoint @URL"),
    sending("exec", "exec | command cat"),
    sending("sqlite", "sqlite | path state/out.db"),
    sending("archive", "archive | keep 1d"),
    Case("source exec", "<source> | type exec | command cat @INPUT | interval 1h | format json"),
    Case("source tail", "<source> | type tail | path @INPUT | read_from_head | format json"),
    Case("source tcp", "<source> | type tcp | port 0 | format json"),
    Case("source syslog", "<source> | type syslog | port 0 | protocol tcp", syslog)]

QUERIES = {
    "count": "select count(*) from s",
    "LIKE": "select count(*) from s where message like '%refused slow%'",
    "GROUP BY": "select host, count(*), avg(ms) from s group by host",
    "ORDER BY": "select * from s order by ms desc limit 10",
    "DISTINCT": "select count(distinct user) from s"}


class Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


@cache
def write(folder: Path, spell: Spell, count: int) -> Path:
    path, some = folder / f"{id(spell)}-{count}", records()
    with path.open("w") as out:
        out.writelines(spell(some[n % len(some)] | {"n": n}) + "\n" for n in range(count))
    return path


def time_to_end(command: Command, source: Path) -> float:
    with source.open() as stdin:
        start = time.perf_counter()
        done = subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, check=True)
    require_same(f"{command}: {done.stderr!r}", done.stderr, b"")
    return time.perf_counter() - start


def time_to_last(setup: Setup, source: str, path: Path, count: int) -> float:
    """For a source that does not end."""
    command = daemon(setup, (
        f"{source} | </source> | <stream s> | <rule last> | trigger PKEYIDX >= {count - 1} | "
        "</rule> | </stream> | <match alert.*> | type stdout | </match>\n").replace(" | ", "\n"))
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        assert server.stdout and server.stderr
        if "port" in source:
            port = int(server.stderr.readline().split(b"127.0.0.1:")[1].split()[0])
            with socket.create_connection(("127.0.0.1", port)) as client, path.open("rb") as lines:
                client.sendfile(lines)
        require_same(source, b"last" in server.stdout.readline(), True)
        taken = time.perf_counter() - start
        server.terminate()
    return taken


def time_case(setup: Setup, case: Case, url: str, count: int) -> float:
    path = write(setup.sar.parent, case.spell, count)
    how = case.how.replace("@URL", url).replace("@INPUT", str(path))
    shutil.rmtree(setup.sar.with_name("state"), ignore_errors=True)
    if case.name.startswith("source"):
        return time_to_last(setup, how, path, count) / count
    return time_to_end(daemon(setup, how.replace(" | ", "\n") + "\n") if how.startswith("<")
                       else setup.setsuna(*shlex.split(how)), path) / count


def row(name: str, small: float, large: float, size: float) -> Row:
    return Row(name, f"{large * 1e9:,.0f} ns, {size / large / 1e6:,.0f} MB/s",
               f"a tenth as many {small * 1e9:,.0f} ns", f"{large / small:.2f}×", "about 1×")


def features(setup: Setup) -> Iterator[Row]:
    rounds = min(setup.rounds, 3)
    setup.sar.with_name("hosts.csv").write_text(
        "host,team\n" + "".join(f"web-{n},t{n % 9}\n" for n in range(300)))
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        for case in CASES:
            measure = partial(time_case, setup, case, f"http://127.0.0.1:{receiver.server_port}/")
            small, large = medians(rounds, partial(measure, case.size // GROWTH),
                                   partial(measure, case.size))
            size = write(setup.sar.parent, case.spell, case.size).stat().st_size / case.size
            yield row(case.name, small, large, size)
        receiver.shutdown()


def scans(setup: Setup) -> Iterator[Row]:
    """`setsuna sql`, for each row of the window."""
    def time_all(count: int) -> list[float]:
        with serving(setup.setsuna("-httpserver", "-httpbindport", "0")):
            path = write(setup.sar.parent, dump, count)
            seconds(setup.setsuna(*shlex.split(f"-stream s {JSON} {NONE}")), path)
            asks = [partial(seconds, [*setup.setsuna()[:1], "sql", query, "-masterport", "1"], path)
                    for query in QUERIES.values()]
            return [each / count for each in medians(setup.rounds, *asks)]

    size = write(setup.sar.parent, dump, LARGE).stat().st_size / LARGE
    for name, small, large in zip(QUERIES, time_all(LARGE // GROWTH), time_all(LARGE)):
        yield row(f"setsuna sql, {name}", small, large, size)
