"""What the daemon's blocks add to the cost of reading a record."""

import resource
import socket
import subprocess
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from keys import requests, write_json
from measure import Row, Setup, medians, output_of, require_same
from servers import listening_port

TABLE_ROWS = 1_000_000
PATTERNS = 100
STDIN = "<source>\ntype stdin\nformat json\n</source>\n"
FORWARD = "<source>\ntype forward\nport 0\n</source>\n"


def match(pattern: str = "", output: str = "null") -> str:
    return f"<match {pattern}>\ntype {output}\n</match>\n"


def daemon(setup: Setup, text: str) -> list[str]:
    """` | ` may stand for a line end."""
    path = setup.sar.with_name("setsuna.conf")
    path.write_text("masterport 1\nstate_dir state\n" + text.replace(" | ", "\n"))
    return [str(setup.build / "setsuna"), "run", str(path)]


def processor_seconds(work: Callable[[], object]) -> float:
    """Of both threads, as the work of one would otherwise hide behind the other's."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def row(setup: Setup, name: str, added: float, reading: float, what: str) -> Row:
    return Row(name, f"{added / setup.records * 1e9:.0f} ns",
               f"reading {what} {reading / setup.records * 1e9:.0f} ns", f"{added / reading:.2f}×",
               "< 1×")


def enrichment(setup: Setup) -> Row:
    source = write_json(setup.sar.with_name("json"), setup.records, TABLE_ROWS)
    first = write_json(setup.sar.with_name("first"), 1, TABLE_ROWS)
    setup.sar.with_name("hosts.csv").write_text("ip,team,site\n" + "".join(
        f"10.{n >> 16}.{n >> 8 & 255}.{n & 255},team{n % 97},site{n % 13}\n"
        for n in range(TABLE_ROWS)))
    enrich = STDIN + "<filter>\ntype enrich\npath hosts.csv\n</filter>\n"
    found = output_of(daemon(setup, enrich + match(output="stdout")), source)
    require_same("enrich", sum('"team"' in line for line in found), setup.records)

    def cost(text: str, records: Path) -> float:
        return processor_seconds(lambda: output_of(daemon(setup, text + match()), records))

    plain, enriched, loading = medians(setup.rounds, partial(cost, STDIN, source),
                                       partial(cost, enrich, source), partial(cost, enrich, first))
    return row(setup, "enrich from 1,000,000 rows", enriched - loading - plain, plain, "JSON")


def packed(text: str) -> bytes:
    return bytes([0xA0 + len(text)]) + text.encode()


def patterns(setup: Setup) -> Row:
    """Each record is a message of its own, and their tags take turns."""
    messages = b"".join(
        b"\x93" + packed(f"app{number % PATTERNS}.web.{kind[:2]}") + b"\x00\x84" + packed("ip")
        + packed(ip) + packed("type") + packed(kind) + packed("status") + b"\xCD"
        + status.to_bytes(2, "big") + packed("value") + b"\xCD" + value.to_bytes(2, "big")
        for number, (ip, kind, status, value) in enumerate(requests(setup.records, 250)))
    last = b"\x94" + packed("app0") + b"\x00\x80\x81" + packed("chunk") + packed("last")

    def send(text: str) -> None:
        with subprocess.Popen(daemon(setup, FORWARD + text), stderr=subprocess.PIPE,
                              text=True) as process:
            assert process.stderr
            port = listening_port(process.stderr.readline())
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall(messages + last)
                client.recv(100)
            process.terminate()
            require_same("routing", process.stderr.read(), "")

    many = "".join(match(f"app{number}.{{web,db}}.** app{number}") for number in range(PATTERNS))
    one, hundred = medians(setup.rounds, partial(processor_seconds, partial(send, match())),
                           partial(processor_seconds, partial(send, many)))
    return row(setup, "100 patterns in place of one", hundred - one, one, "Forward")


def routing(setup: Setup) -> Iterator[Row]:
    yield enrichment(setup)
    yield patterns(setup)
