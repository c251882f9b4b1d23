"""Each feature on records that no other workload has, at two sizes."""

import json
import shlex
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import Command, Row, Setup, medians, require_same
from routing import daemon
from samples import (Spell, container, dump, growth, long_line, nested, pod, quoted, sizes,
                     syslog, timed, trace, varied, wide, write)
from servers import listening_port


@dataclass
class Case:
    """`how` is a one-liner's options, or else a daemon's blocks."""

    name: str
    how: str
    spell: Spell = dump
    slowness: int = 1


JSON = "--format json "
NONE = " -trigger 'PKEYIDX < 0'"
STDIN = "<source> | type stdin | format json | </source> | "
NULL = " | <match> | type null | </match>"


def filtering(keys: str) -> Case:
    return Case(f"filter {keys.split()[0]}", f"{STDIN}<filter> | type {keys} | </filter>{NULL}")


def sending(name: str, keys: str) -> Case:
    return Case(f"output {name}", f"{STDIN}<match> | type {keys} | </match>")


def asking(name: str, query: str) -> Case:
    return Case(name, f'{JSON} -query "{query}"')


def totalling(name: str, results: str, rest: str = "group by host") -> Case:
    return Case(f"rollup {name}", f'{JSON} --rollup "select {results} from pipe {rest}"')


CASES = [
    Case("JSON", JSON + NONE),
    Case("JSON, keys that vary", JSON + NONE, varied),
    Case("JSON, nested", JSON + "-trigger 'pod.labels.tier = back'", pod),
    Case("JSON, nested and escaped", JSON + "-trigger 'pod.labels.code < 0'", nested),
    Case("JSON, of a container", JSON + NONE, container),
    Case("JSON, 100 keys", JSON + NONE, wide, 10),
    Case("JSON, indented", JSON + NONE, partial(json.dumps, indent=2)),
    Case("CSV, quoted", "--format csv -column 'a b c'" + NONE, quoted),
    Case("lines of 4 kB", "--format none -trigger 'message like absent'", long_line, 10),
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
    Case("print each of a container's", JSON, container),
    Case("-eventquery", JSON + "-eventquery 'select count(*), :user from pipe where host = :host'"),
    Case("--webhook", JSON + "--webhook @URL", slowness=200),
    Case("-event", JSON + "-event true", slowness=200),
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


class Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


def time_to_end(command: Command, source: Path) -> float:
    with source.open() as stdin:
        start = time.perf_counter()
        done = subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, check=True)
    faults = [line for line in done.stderr.splitlines() if b"its buffer holds" not in line]
    require_same(f"{command}: {faults}", faults, [])
    return time.perf_counter() - start


def telling_of(count: int) -> str:
    """Blocks that print a line with `last` in it once that many records have come."""
    return (f"<stream s> | <rule last> | trigger PKEYIDX = {count - 1} | </rule> | </stream> | "
            "<match alert.*> | type stdout | </match>")


def time_to_last(setup: Setup, source: str, path: Path, count: int) -> float:
    """For a source that does not end."""
    command = daemon(setup, f"{source} | </source> | {telling_of(count)}")
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        assert server.stdout and server.stderr
        if "port" in source:
            port = listening_port(server.stderr.readline().decode())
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
    return time_to_end(daemon(setup, how) if how.startswith("<")
                       else setup.setsuna(*shlex.split(how)), path) / count


def features(setup: Setup) -> Iterator[Row]:
    rounds = min(setup.rounds, 3)
    setup.sar.with_name("hosts.csv").write_text(
        "host,team\n" + "".join(f"web-{n},t{n % 9}\n" for n in range(300)))
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        for case in CASES:
            measure = partial(time_case, setup, case, f"http://127.0.0.1:{receiver.server_port}/")
            small, large = medians(
                rounds, *(partial(measure, count) for count in sizes(setup, case.slowness)))
            yield growth(case.name, small, large)
        receiver.shutdown()
