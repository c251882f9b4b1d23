"""Keeps a daemon busy with keys that change, reloads, and clients that come and go.

Usage: soak.py BINARY [MINUTES]. It fails unless the counts add up and all levels off.
"""

import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import msgpack  # type: ignore[import]

from servers import free_port

KINDS = "forward", "http", "tcp"
PORTS = {kind: free_port() for kind in (*KINDS, "admin")}
SAMPLES = 10
open_url = build_opener(ProxyHandler({})).open


def configuration(edition: int) -> str:
    sources = "".join(f"<source> | type {kind} | port {PORTS[kind]} | "
                      f"{'format json | tag app.t' if kind == 'tcp' else ''} | </source> | "
                      for kind in KINDS)
    return f"""masterport 2 | state_dir state | max_memory 16m | {sources}
        <admin> | port {PORTS['admin']} | </admin>
        <filter app.**> | type set | key edition | value {edition} | </filter>
        <stream s> | from app.** | atime 30s
          <rule busy> | query select 1 from s where k = :k having count(*) > {9 + edition % 3}
            per k | on_change | cooldown 2s | </rule>
          <rule gone> | absent 3s | per k | forget 6s | </rule>
          <rule slow> | query select max(v) from s | every 1s | event true | </rule>
        </stream>
        <rollup> | from app.** | flush_interval 2s | retain 20s
          sql select count(*) as n, dist(v) from t group by k group time 5s | </rollup>
        <match app.**> | type archive | keep 20s | flush_interval {200 + edition % 2}ms | </match>
        <match merged.**> | type file | path rows | </match>
        <match> | type null | </match>
        """.replace(" | ", "\n")


def send(kind: str, records: list[dict[str, Any]]) -> None:
    lines = "".join(json.dumps(record) + "\n" for record in records).encode()
    if kind == "http":
        open_url(f"http://127.0.0.1:{PORTS[kind]}/app.t", lines).close()
        return
    with socket.create_connection(("127.0.0.1", PORTS[kind])) as client:
        if kind == "tcp":
            client.sendall(lines)
            return
        entries = [[int(time.time()), record] for record in records]
        client.sendall(msgpack.packb([f"app.{records[0]['k']}.t", entries,
                                      {"chunk": os.urandom(8).hex()}]))
        if b"ack" not in client.recv(99):
            raise SystemExit("a chunk got no ack")


def keep_sending(kind: str, until: float) -> int:
    rng, sent = random.Random(kind), 0
    while (now := time.monotonic()) < until:
        records = [{"k": f"k{int(now * 100) + rng.randrange(200)}", "v": rng.random(),
                    f"key{int(now)}": "x" * 100} for _ in range(rng.randrange(1, 200))]
        send(kind, records)
        sent += len(records)
        if kind != "tcp" and rng.random() < 0.01:
            with socket.create_connection(("127.0.0.1", PORTS[kind])) as quitter:
                quitter.sendall(b"\x92\xa1t\xdc")
        time.sleep(0.05)
    return sent


def levels(pid: int) -> dict[str, int]:
    status = Path(f"/proc/{pid}/status").read_text()
    found = dict(re.findall(r"(RssAnon|Threads):\s*(\d+)", status))
    return {"kB": int(found["RssAnon"]), "threads": int(found["Threads"]),
            "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
            "mappings": Path(f"/proc/{pid}/maps").read_text().count("setsuna-"),
            "state kB": sum(each.stat().st_size for each in Path("state").rglob("*.db")) >> 10}


def soak(daemon: subprocess.Popen[bytes], length: float) -> tuple[int, list[dict[str, int]]]:
    start, samples, edition = time.monotonic(), list[dict[str, int]](), 0
    with ThreadPoolExecutor(len(KINDS)) as pool:
        senders = [pool.submit(keep_sending, kind, start + length) for kind in KINDS]
        while len(samples) < SAMPLES:
            time.sleep(2)
            open_url(f"http://127.0.0.1:{PORTS['admin']}/console/sql",
                     b"sql=select count(distinct k) from s").close()
            if time.monotonic() > start + length * (len(samples) + 1) / SAMPLES:
                samples.append(levels(daemon.pid))
                print(samples[-1], flush=True)
            Path("setsuna.conf").write_text(configuration(edition := edition + 1))
            daemon.send_signal(signal.SIGHUP)
    print(f"{edition} reloads")
    return sum(each.result() for each in senders), samples


def main(binary: Path, minutes: float) -> None:
    Path("setsuna.conf").write_text(configuration(0))
    with subprocess.Popen([binary, "run", "setsuna.conf", "-errorlog", "errors"]) as daemon:
        try:
            time.sleep(1)
            sent, samples = soak(daemon, minutes * 60)
            time.sleep(10)
            metrics = open_url(f"http://127.0.0.1:{PORTS['admin']}/metrics").read().decode()
        finally:
            daemon.terminate()
    rows = {row["_id"]: row["n"] for row in map(json.loads, Path("rows").open())}
    counts = Counter[str](sent=sent, totalled=sum(rows.values()))
    for name, value in re.findall(r"_(input_accepted|stream_records)_total\S* .*?(\d+)\n", metrics):
        counts[name] += int(value)
    print(dict(counts))
    middle, last = samples[SAMPLES // 3:-SAMPLES // 3], samples[-SAMPLES // 3:]
    grown = [name for name in samples[0] if min(each[name] for each in last)
             > 1.1 * max(each[name] for each in middle)]
    if daemon.returncode != 0 or len(set(counts.values())) != 1 or grown:
        raise SystemExit(f"status {daemon.returncode}; grown: {grown}; the counts must be equal")


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program, float(sys.argv[2]) if sys.argv[2:] else 20)
