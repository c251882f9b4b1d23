"""`setsuna sql`, `setsuna status` and each call of the admin port, on a daemon at two sizes."""

import http.client
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import quote

from archive import ask
from measure import Row, Setup, medians, require_same, seconds
from outputs import wait_until
from routing import daemon
from samples import dump, growth, sizes, write
from servers import listening_port

QUERIES = {
    "count": "select count(*) from s",
    "LIKE": "select count(*) from s where message like '%refused slow%'",
    "GROUP BY": "select host, count(*), avg(ms) from s group by host",
    "ORDER BY": "select * from s order by ms desc limit 10",
    "DISTINCT": "select count(distinct user) from s"}

TASK = "select count(*), avg(ms) from app group by user"
OTHER_TASK = "sql=" + quote("select count(*) from app group by host")
LOGS = "appId=app&logTimeStart=1&logTimeEnd=4000000000000"
CALLS = [
    "/healthz", "/metrics", "/", "/api/server/stats", "/api/server/reload",
    *(f"/api/task/{action}?{OTHER_TASK}" for action in ("add", "pause", "start", "remove")),
    "/api/task/list", f"/api/task/rows?sql={quote(TASK)}", "/worker/node/list",
    f"/monitor/log/list?{LOGS}&keyword=timeout&pageIndex=100", "/monitor/host/list",
    "/console/overview?since=0", "/console/rule?pid=@PID&name=busy", "/console/streams",
    "/console/series?stream=s&column=ms&step=1000",
    f"/console/logs/histogram?{LOGS}&step=10000000000",
    "/console/sql?sql=" + quote("select * from s order by PKEYIDX desc limit 1000"),
    "/console/csv?sql=" + quote("select * from s where code < 6")]

DAEMON = ("<source> | type tcp | port 0 | format json | tag app | </source> | "
          "<admin> | port 0 | </admin> | "
          "<stream s> | <rule busy> | trigger code > 590 | per user | on_change | </rule> | "
          f"</stream> | <rollup> | sql {TASK} | </rollup> | "
          "<match app> | type archive | keep 1d | </match> | <match> | type null | </match>")


def call(admin: http.client.HTTPConnection, path: str) -> float:
    start = time.perf_counter()
    reply = ask(admin, path)
    taken = time.perf_counter() - start
    failed = b'"status":"error"' in reply or b'"success":false' in reply
    require_same(f"{path}: {reply[:300]!r}", failed, False)
    return taken


def time_all(setup: Setup, count: int) -> dict[str, float]:
    path = write(setup.sar.parent, dump, count)
    shutil.rmtree(setup.sar.with_name("state"), ignore_errors=True)
    with subprocess.Popen(daemon(setup, DAEMON), stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            source, port = (listening_port(server.stderr.readline()) for _ in range(2))
            with socket.create_connection(("127.0.0.1", source)) as client, path.open("rb") as file:
                client.sendfile(file)
            admin = http.client.HTTPConnection("127.0.0.1", port)
            wait_until(lambda: f'"archive log"}} {count}\n'.encode() in ask(admin, "/metrics"))

            def command(*words: str) -> Callable[[], float]:
                return partial(seconds, [setup.setsuna()[0], *words, "-masterport", "1"], path)

            measures = {f"setsuna sql, {name}": command("sql", query)
                        for name, query in QUERIES.items()} | {"setsuna status": command("status")}
            for each in CALLS:
                measures[each.split("?")[0]] = partial(
                    call, admin, each.replace("@PID", str(server.pid)))
            return dict(zip(measures, medians(setup.rounds, *measures.values())))
        finally:
            server.terminate()


def questions(setup: Setup) -> Iterator[Row]:
    small, large = (time_all(setup, count) for count in sizes(setup))
    for name in small:
        yield growth(name, small[name], large[name], "ms")
