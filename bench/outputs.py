"""Forward in, through a buffer on disk, and out to a file or to the next server."""

import json
import shutil
import socket
import struct
import threading
import time
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, Callable, Iterator

import msgpack  # type: ignore[import]

from keys import requests
from measure import Command, Row, Setup, medians, rate, require_same
from routing import daemon
from servers import free_port, serving

CHUNK = 2000
PATIENCE = 120

Wait = Callable[[], None]
Launch = Callable[[Setup, int, str], Command]


def make_records(count: int) -> Iterator[dict[str, Any]]:
    for ip, kind, status, value in requests(count, 250):
        yield {"ip": ip, "type": kind, "path": f"/item/{value}", "status": status, "value": value}


def make_chunks(count: int) -> list[bytes]:
    now = msgpack.ExtType(0, struct.pack(">II", int(time.time()), 0))
    records = make_records(count)
    return [msgpack.packb(["app", b"".join(msgpack.packb([now, record])
                                           for record in islice(records, CHUNK)),
                           {"chunk": f"chunk{number}", "size": CHUNK}])
            for number in range(count // CHUNK)]


def ours(setup: Setup, port: int, target: str) -> Command:
    keys = f"forward\nhost 127.0.0.1\nport {target}" if target.isdigit() else f"file\npath {target}"
    return daemon(setup, f"<source>\ntype forward\nport {port}\n</source>\n"
                  f"<match>\ntype {keys}\nflush_interval 20ms\n</match>\n")


def fluent_bit(setup: Setup, port: int, target: str) -> Command:
    keys = (f"forward\n  host 127.0.0.1\n  port {target}\n  require_ack_response true"
            if target.isdigit() else f"file\n  file {target}\n  format plain")
    path = setup.sar.with_name("fluent-bit.conf")
    state = path.with_name("state")
    path.write_text(f"[SERVICE]\n  flush 0.02\n  grace 0\n  storage.path {state}\n"
                    f"[INPUT]\n  name forward\n  listen 127.0.0.1\n  port {port}\n"
                    f"  storage.type filesystem\n[OUTPUT]\n  match *\n  name {keys}\n")
    return [str(setup.fluent_bit), "-q", "-c", str(path)]


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited for {PATIENCE} s")
        time.sleep(0.002)


@contextmanager
def into_file(setup: Setup, lines: list[str]) -> Iterator[tuple[str, Wait]]:
    path = setup.sar.with_name("out")
    path.unlink(missing_ok=True)
    size = sum(map(len, lines)) + len(lines)
    yield str(path), partial(wait_until, lambda: path.exists() and path.stat().st_size >= size)
    require_same("outputs", sorted(path.read_text().splitlines()), lines)


@contextmanager
def into_server(setup: Setup) -> Iterator[tuple[str, Wait]]:
    """It only counts and acknowledges, so as to leave the cores to the program that is timed."""
    counts: list[int] = []

    def serve(connection: socket.socket) -> None:
        with connection:
            reader = msgpack.Unpacker(connection.makefile("rb", 0), read_size=1 << 20)
            try:
                while reader.read_array_header():
                    reader.skip()
                    reader.skip()
                    options = reader.unpack()
                    counts.append(options["size"])
                    connection.sendall(msgpack.packb({"ack": options["chunk"]}))
            except (msgpack.OutOfData, OSError):
                return

    def accept(listener: socket.socket) -> None:
        try:
            while True:
                threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()
        except OSError:
            return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield (str(listener.getsockname()[1]),
               partial(wait_until, lambda: sum(counts) >= setup.records))
        listener.shutdown(socket.SHUT_RDWR)
    require_same("outputs", sum(counts), setup.records)


def outputs(setup: Setup) -> Iterator[Row]:
    chunks = make_chunks(setup.records)
    lines = sorted(json.dumps(record, separators=(",", ":"))
                   for record in make_records(setup.records))

    def relay(launch: Launch, destination: Callable[[], Any]) -> float:
        """From the first chunk until the last record has arrived. Each chunk waits for its ack."""
        port = free_port()
        shutil.rmtree(setup.sar.with_name("state"), ignore_errors=True)
        with destination() as (target, wait), serving(launch(setup, port, target), port):
            with socket.create_connection(("127.0.0.1", port), PATIENCE) as client:
                start = time.perf_counter()
                for chunk in chunks:
                    client.sendall(chunk)
                    require_same("outputs", b"ack" in client.recv(100), True)
                wait()
                return setup.records / (time.perf_counter() - start)

    launches: list[Launch] = [ours, fluent_bit] if setup.fluent_bit else [ours]
    for name, destination in (("Forward to file", partial(into_file, setup, lines)),
                              ("Forward to forward", partial(into_server, setup))):
        measures = [partial(relay, each, destination) for each in launches]
        own, *peer = medians(setup.rounds, *measures)
        yield (Row(name, rate(own), f"Fluent Bit {rate(peer[0])}", f"{own / peer[0]:.2f}×", "2×")
               if peer else Row(name, rate(own), "Fluent Bit", "not run", "2×"))
