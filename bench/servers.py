"""Workloads that arrive over loopback, and from another process."""

import json
import re
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from functools import partial
from typing import Iterator

import msgpack  # type: ignore[import]

from measure import Command, Row, Setup, medians, rate, require_same, seconds
from pipe import AWK_TRIGGER, TRIGGER

RECORD = '{"ip":"192.0.2.34","type":"t72","path":"/item/1033","status":200,"value":507}'


def listening_port(announcement: str) -> int:
    return int(re.findall(r"127\.0\.0\.1:(\d+)", announcement)[0])


@contextmanager
def serving(command: Command, port: int = 0) -> Iterator[int]:
    """Gives the server's port: the one that it prints, unless one is given."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True) as server:
        try:
            assert server.stderr
            if port:
                time.sleep(1.5)
            yield port or listening_port(server.stderr.readline())
        finally:
            server.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def requests_per_second(setup: Setup, command: Command, port: int = 0) -> float:
    script = setup.sar.with_name("post.lua")
    script.write_text(f"wrk.method = 'POST'\nwrk.body = '{RECORD}'\n"
                      "wrk.headers['Content-Type'] = 'application/json'\n")
    with serving(command, port) as number:
        report = subprocess.run(
            ["wrk", "-t1", "-c8", "-d2s", "-s", str(script), f"http://127.0.0.1:{number}/"],
            capture_output=True, text=True, check=True).stdout
    require_same("B9", re.findall("Non-2xx|Socket errors", report), [])
    return float(re.findall(r"Requests/sec: +([\d.]+)", report)[0])


def http(setup: Setup) -> Iterator[Row]:
    ours = setup.setsuna("-httpserver", "-httpbindport", "0", "-trigger", "status >= 500")
    measures = [partial(requests_per_second, setup, command)
                for command in (ours, [str(setup.build / "bench/empty_http")])]
    if setup.fluent_bit:
        port = free_port()
        measures.append(partial(requests_per_second, setup, [
            str(setup.fluent_bit), "-q", "-i", "http", "-p", "listen=127.0.0.1",
            "-p", f"port={port}", "-o", "null", "-m", "*"], port))
    own, empty, *peer = medians(setup.rounds, *measures)
    name = "B9 HTTP, one record a request"
    yield Row(name, rate(own), f"empty handler {rate(empty)}", f"{own / empty:.2f}×", "1×")
    yield (Row(name, rate(own), f"Fluent Bit {rate(peer[0])}", f"{own / peer[0]:.2f}×", "1.2×")
           if peer else Row(name, rate(own), "Fluent Bit", "not run", "1.2×"))


def rpc(setup: Setup) -> Iterator[Row]:
    with setup.sar.open() as lines:
        requests = b"".join(msgpack.packb([0, number, "next", [line.split()]])
                            for number, line in enumerate(lines))
    expected = b"".join(msgpack.packb([1, number, None, 0]) for number in range(setup.records))

    def pipelined() -> float:
        """From the first request until the server has handled the last and has exited."""
        with serving(setup.setsuna("-server", "-bindport", "0", *TRIGGER)) as port:
            with socket.create_connection(("127.0.0.1", port)) as connection:
                start = time.perf_counter()
                threading.Thread(target=connection.sendall, args=[requests]).start()
                replies = connection.makefile("rb").read(len(expected))
        took = time.perf_counter() - start
        require_same("B10", replies, expected)
        return took

    own, awk = medians(setup.rounds, pipelined, partial(seconds, ["mawk", AWK_TRIGGER], setup.sar))
    yield Row("B10 MessagePack-RPC, pipelined", rate(setup.records / own),
              f"mawk's B1 {rate(setup.records / awk)}", f"{awk / own:.2f}×", "0.4×")


def shared(setup: Setup) -> Iterator[Row]:
    writer = setup.setsuna("-stream", "sar", *TRIGGER)

    def while_read() -> float:
        """The reader keeps the stream's average, and tests it for a record every 10 ms."""
        query = "select count(*) as n, avg(column5) from sar"
        with subprocess.Popen(setup.setsuna("-eventquery", query), stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as reader:
            assert reader.stdin and reader.stderr
            ticks, done = reader.stdin, threading.Event()

            def tick() -> None:
                while not done.wait(0.01):
                    ticks.write(b"tick\n")

            reader.stderr.readline()
            ticker = threading.Thread(target=tick)
            ticker.start()
            took = seconds(writer, setup.sar)
            done.set()
            ticker.join()
            last = reader.communicate(b"tick\n")[0].splitlines()[-1]
        require_same("B11", json.loads(last)[0]["N"], str(setup.records))
        return took

    alone, read = medians(setup.rounds, partial(seconds, writer, setup.sar), while_read)
    yield Row("B11 B1 while another process reads it", rate(setup.records / read),
              f"our B1 {rate(setup.records / alone)}", f"{alone / read:.2f}×", "0.8×")
