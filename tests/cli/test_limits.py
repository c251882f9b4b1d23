"""docs/limits.md: what is at a limit is taken, and what is past it is refused, within caps."""

import gzip
import json
import re
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import msgpack
import pytest

from admin import Admin
from driver import PATIENCE, config, container_of, faketime, forward, status, wait_until

MIB = 1 << 20
CAPS = ["prlimit", f"--data={512 * MIB}", "--cpu=10"]
SOURCE = "<source> | type stdin | </source>"


def fields(count, each, between):
    return between.join(each.format(n) for n in range(count))


def piped(*options):
    return lambda text: ([*options, "-skiperror", "false", "-trigger", "PKEYIDX < 0"], text + "\n")


def checked(text):
    return ["check", config(f"{SOURCE} | {text}")], ""


def rollup(sql):
    return checked(f"<rollup> | sql {sql} | </rollup>")


def nested(depth):
    return '{"a":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


# The limit, one that is far past it, what its refusal says, and the arguments and input for a size.
LIMITS = {
    "line": (16 * MIB, 200 * MIB, "16 MiB", lambda n: piped()("x" * n)),
    "quoted cell": (16 * MIB, 200 * MIB, "16 MiB",
                    lambda n: piped("--format", "csv")('a\n"' + ("x" * 63 + "\n") * (n // 64 - 2)
                                                       + "x" * (125 + n % 64) + '"')),
    "fields": (1000, 10**6, "1000", lambda n: piped()("x " * n)),
    "csv": (1000, 10**6, "1000", lambda n: piped("--format", "csv")(
        fields(n, "c{}", ",") + "\n" + fields(n, "{}", ","))),
    "json": (65534, 10**6, "65534", lambda n: piped("--format", "json")(
        "{" + fields(n, '"{}":1', ",") + "}")),
    "logfmt": (65534, 10**6, "65534", lambda n: piped("--format", "logfmt")(
        fields(n, "k{}=1", " "))),
    "ltsv": (65534, 10**6, "65534", lambda n: piped("--format", "ltsv")(fields(n, "k{}:1", "\t"))),
    "nesting": (64, 10**6, "64", lambda n: piped("--format", "json")(nested(n))),
    "duration": (36525, 10**15, "100 years", lambda n: (["-atime", f"{n}d"], "")),
    "jobs": (1024, 10**15, "1024", lambda n: (["--jobs", str(n)], "")),
    "blocks": (64, 10**6, "64", lambda n: checked(
        "<match> | " * n + "type null" + " | </match>" * n)),
    "choices": (1024, 10**6, "1024", lambda n: checked(
        f"<match {{{fields(n, 't{}', ',')}}}> | type null | </match>")),
    "tag": (1024, 10**7, "1,024", lambda n: (
        ["check", config(f"<source> | type stdin | tag {'t' * n} | </source>")], "")),
    "tasks": (1000, 10**5, "1000", lambda n: rollup(
        fields(n, "select count(*) from t where a = {}", " | sql "))),
    "spans": (16, 10**5, "(16 spans|64 KiB)", lambda n: rollup(
        f"select count(*) from t group time {','.join(f'{i + 1}d' for i in range(n))}")),
    "results": (500, 10**5, "(500 results|64 KiB)", lambda n: rollup(
        f"select {fields(n, 'sum(c{})', ',')} from t")),
    "chunk": (256, 10**9, "256", lambda n: checked(
        f"<match> | type file | path out | chunk_limit_size {n}m | </match>")),
}


def run_capped(start, arguments, text):
    Path("input").write_text(text)
    with open("input") as source:
        return start(*arguments, stdin=source, inside=CAPS).finish()


@pytest.mark.parametrize("name", LIMITS)
def test_at_a_limit_and_past_it(start, name):
    limit, far_past, message, make = LIMITS[name]
    result = run_capped(start, *make(limit))
    assert result.status == 0, result.err
    for size in limit + 1, far_past:
        result = run_capped(start, *make(size))
        assert result.status in (1, 2) and len(result.err) < 5000, result.err[:5000]
        assert re.search(message, result.err), result.err


@pytest.mark.parametrize("query", [
    lambda n: "select " + "(" * n + "1" + ")" * n,
    lambda n: "select " + " + ".join(["a"] * n) + " from s",
    lambda n: "select " + "not " * n + "1",
    lambda n: "select * from (" * n + "select 1 from s" + ")" * n,
    lambda n: "with c0 as (select a from s)" + "".join(
        f", c{i + 1} as (select x.a from c{i} x, c{i} y)" for i in range(n // 2))
    + f" select 1 from c{n // 2}",
])
def test_deep_queries(start, query):
    def check(depth):
        return run_capped(start, *checked(
            f"<stream s> | column a | <rule r> | query {query(depth)} | </rule> | </stream>"))

    assert check(8).status == 0, check(8).err
    for depth in 2000, 200_000:
        result = check(depth)
        assert result.status == 2 and "too" in result.err, result.err[:1000]
        assert len(result.err) < 5000


def test_a_huge_value_fails_its_query(start):
    result = run_capped(start, ["-query", "select zeroblob(:column0)"], f"{257 * MIB}\n1\n")
    assert (result.status, len(result.events)) == (1, 1) and "too big" in result.err


class Daemon:
    def __init__(self, start, kind, inside=CAPS):
        self.process = start("run", config(
            f"<source> | type {kind} | port 0 | </source> | <match> | type null | </match>"),
            inside=inside)
        self.port = self.process.port()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE)

    def exchange(self, data):
        with self.connect() as connection, suppress(ConnectionError):
            connection.sendall(data)
            return connection.recv(1000)
        return b""


def post(body, target=b"/t"):
    return b"POST %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (target, len(body), body)


def text_of(size):
    return json.dumps({"a": "x" * (size - 9)}).encode()


@pytest.mark.parametrize("at, past, code", [
    (lambda: post(text_of(32 * MIB)), lambda: post(text_of(32 * MIB + 1)), b"413"),
    (lambda: post(gzip.compress(text_of(32 * MIB), 1)),
     lambda: post(gzip.compress(b" " * 16 * MIB) * 100), b"413"),
    (lambda: post(b"", b"/?a=" + b"x" * 65000), lambda: post(b"", b"/?a=" + b"x" * MIB), b"431"),
    (lambda: post(b"{}", b"/" + b"t" * 1024), lambda: post(b"{}", b"/" + b"t" * 1025), b"400"),
    (lambda: post(nested(64).encode()), lambda: post(nested(10**7).encode()), b"400"),
])
def test_http(start, at, past, code):
    daemon = Daemon(start, "http")
    assert daemon.exchange(past()).startswith(b"HTTP/1.1 " + code)
    daemon.process.said("limit")
    assert daemon.exchange(at()).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("message", [
    b"\x92\xa1t\xdb\xff\xff\xff\xff",
    b"\x92\xa1t\xdd\xff\xff\xff\xff",
    b"\x93\xa1t\x01\x81\xa1a" + b"\x91" * 100_000,
    msgpack.packb(["t" * 1025, 1, {"a": 1}]),
    msgpack.packb(["t", 1, dict.fromkeys(map(str, range(1001)))]),
    msgpack.packb(["t", gzip.compress(b"\x92\x01\x80" * 4 * MIB) * 100, {"compressed": "gzip"}]),
], ids=range(6))
def test_forward(start, message):
    daemon = Daemon(start, "forward")
    with daemon.connect() as connection:
        connection.sendall(message)
        daemon.process.said("limit")
    assert forward(daemon.port, "t" * 1024, [dict.fromkeys(map(str, range(1000)))])


@pytest.mark.parametrize("kind, head", [
    ("http", b"POST / HTTP/1.1\r\nContent-Length: 30000000\r\n\r\n"),
    ("forward", b"\x92\xa1t\xdb\x01\xf0\x00\x00"),
    ("rpc", b"\x94\x00\x01\xa4next\x91\x91\xdb\x01\xf0\x00\x00"),
    ("syslog", b""),
    ("tcp", b"")], ids=range(5))
def test_many_large_messages_at_once_cannot_fill_the_memory(start, kind, head):
    daemon = Daemon(start, kind, container_of(256 * MIB))
    with ExitStack() as connections:
        for _ in range(40):
            with suppress(ConnectionError):
                connections.enter_context(daemon.connect()).sendall(head + b"x" * 10 * MIB)
        daemon.process.said("large messages that are arriving take 64")
        assert daemon.process.peak_memory() < 256 * MIB
        assert daemon.process.poll() is None


def test_a_sender_that_stalls_in_a_large_message_is_let_go(start):
    daemon = Daemon(start, "http", ["env", f"LD_PRELOAD={faketime()}", "FAKETIME=+0 x50"])
    with daemon.connect() as idle, daemon.connect() as small, daemon.connect() as large:
        idle.sendall(post(text_of(MIB)))
        assert b" 200 " in idle.recv(1000)
        small.sendall(post(text_of(1000))[:-1])
        large.sendall(post(text_of(MIB))[:-1])
        assert b" 503 " in large.recv(1000)
        daemon.process.said("for a minute")
        idle.sendall(post(text_of(1000)))
        small.sendall(b"}")
        assert b" 200 " in idle.recv(1000) and b" 200 " in small.recv(1000)


@pytest.mark.parametrize("keys, head", [("format csv", b'a,b\n1,"'), ("multiline ^A", b"A\n"),
                                        ("format json", b'{"a": [')], ids=range(3))
def test_nor_can_records_of_many_lines(start, keys, head):
    daemon = Daemon(start, f"tcp | {keys}", container_of(256 * MIB))
    with ExitStack() as connections:
        for _ in range(20):
            with suppress(ConnectionError):
                connections.enter_context(daemon.connect()).sendall(
                    head + (b"1" * 999 + b"\n") * 10_000)
        daemon.process.said("large messages that are arriving")


@pytest.mark.parametrize("kind, frame", [
    ("http", lambda text: post(json.dumps({"a": text}).encode())),
    ("forward", lambda text: msgpack.packb(["t", 1, {"a": text}])),
    ("rpc", lambda text: msgpack.packb([0, 1, "next", [[text]]])),
    ("syslog", lambda text: f"<13>{text}\n".encode()),
    ("tcp", lambda text: f"{text}\n".encode())])
def test_an_idle_connection_keeps_no_room_for_its_last_message(start, kind, frame):
    daemon = Daemon(start, kind, container_of(256 * MIB))
    with ExitStack() as connections:
        for number in range(30):
            connections.enter_context(daemon.connect()).sendall(frame("x" * 10 * MIB))
            wait_until(lambda: status()["processes"][0]["accepted"] > number)
        assert daemon.process.poll() is None


def test_a_query_of_the_console_cannot_end_a_small_daemon(start):
    console = Admin(start("--admin", "127.0.0.1:0", inside=container_of(256 * MIB)))
    reply = console.ask("sql", sql="with n(i) as (select 1 union all select i + 1 from n) "
                        "select count(distinct printf('%999d', i)) from n")
    assert "limit of 64" in reply["message"]
