"""Runs each recipe of docs/cookbook.md, on a replay in place of its live source."""

import json
import re
import shlex
from datetime import datetime, timezone
from pathlib import Path

import pytest

from driver import ROOT, count, shell, wait_until

START = datetime(2027, 1, 2, tzinfo=timezone.utc).timestamp()
RECIPES = {
    section.split("\n")[0]: [block[block.index("setsuna "):].strip()
                             for block in re.findall(r"```sh\n(.*?)```", section, re.DOTALL)]
    for section in (ROOT / "docs/cookbook.md").read_text().split("\n## ")[1:]}


def stamp(second, form="%Y-%m-%dT%H:%M:%S+00:00"):
    return datetime.fromtimestamp(START + second, timezone.utc).strftime(form)


def access(second, status=200, ip="192.0.2.1"):
    return f'{ip} - - [{stamp(second, "%d/%b/%Y:%H:%M:%S +0000")}] "GET /a HTTP/1.1" {status} 12'


def entry(second, **fields):
    return json.dumps({"time": stamp(second), **fields})


def sar():
    yield "Linux 6.1.0 (host) \t01/02/27 \t_x86_64_\t(2 CPU)\n\n00:00:00 CPU %user %idle"
    for second in range(5, 900, 5):
        idle = 4 if 60 <= second < 120 or 200 <= second < 600 else 80
        yield f"{stamp(second, '%H:%M:%S')} all {100 - idle}.00 {idle}.00"


def df():
    for minute in range(30):
        clock = stamp(minute * 60, "%H:%M:%S")
        yield "Linux 6.1.0 (host) \t01/02/27 \t_x86_64_\t(2 CPU)\n" if minute == 0 else ""
        yield f"{clock} Filesystem 1024-blocks Used Available Capacity Mounted on"
        for mount, free in ("/", 90000 - minute), ("/var", 19000 - 100 * minute):
            yield f"{clock} /dev/sda 100000 {100000 - free} {free} 50% {mount}"


def counter():
    total = 5 * 10**12
    for second in range(0, 400, 10):
        total = 0 if second == 50 else total + (2 * 10**9 if 100 < second <= 200 else 1000)
        yield f"{START + second:.0f} {total}"


def auth():
    for second in range(0, 700, 5):
        failed = f"{stamp(second)} host sshd[7]: Failed password for"
        yield f"{failed} invalid user x from 192.0.2.9 port 1 ssh2 from 192.0.2.1 port 22 ssh2"
        if second % 20 == 0:
            yield f"{failed} root from 192.0.2.2 port 22 ssh2"


def errors():
    return (access(second, 503 if 100 <= second < 110 else 200) for second in range(300))


def latencies():
    for second in range(1, 700, 2):
        yield entry(second, path="/a", ms=900 if second % 100 == 1 else 20)
        yield entry(second, path="/b", ms=900 if 120 < second < 180 else 20)


def syslog():
    Path("hosts.txt").write_text("web1\ndb1\n")
    for second in range(0, 900, 60):
        for host in ["web1"] + (["web2"] if not 60 < second < 600 else []):
            yield f"{stamp(second)} {host} cron[1]: ran"


def logins():
    attempts = ["a failed"] * 3 + ["b failed", "b ok", "a ok"]
    for second, (user, result) in enumerate(map(str.split, attempts)):
        yield entry(second, user=user, result=result)
    yield entry(400, user="a", result="ok")


def requests():
    yield from (entry(1, id=1, type="request"), entry(2, id=2, type="request"),
                entry(9, id=1, type="response"), entry(95, id=2, type="response"),
                entry(120, id=3, type="request"))


CASES = {
    "Sustained high CPU": (sar, [(500, "firing", None), (600, "resolved", None)]),
    "A disk that will be full in four hours": (df, [(600, "firing", "/var")]),
    "A counter's rate": (counter, [(130, "firing", None), (230, "resolved", None)]),
    "SSH brute force": (auth, [(20, "match", "192.0.2.1"), (620, "match", "192.0.2.1")]),
    "The share of 5xx": (errors, [(103, "firing", None), (166, "resolved", None)]),
    "The 95th percentile of latency": (latencies, [(180, "firing", "/b"), (480, "resolved", "/b")]),
    "A silent host": (syslog, [(300, "firing", "db1"), (360, "firing", "web2"),
                               (600, "resolved", "web2")]),
    "A login after several failures": (logins, [(5, "match", "a")]),
    "A request that is never answered": (requests, [(40, "firing", "2"), (100, "resolved", "2")]),
}


def test_every_recipe_is_tested():
    assert list(RECIPES) == [*CASES, "A join of two streams"]


@pytest.mark.parametrize("title", CASES)
def test_recipe(title):
    lines, expected = CASES[title]
    [recipe] = RECIPES[title]
    result = shell(f"{recipe} --time time --timezone UTC", "\n".join(lines()) + "\n")
    assert (result.status, result.err) == (0, "")
    assert [(event["time"], event["state"], event["key"]) for event in result.events] == [
        (stamp(second, "%Y-%m-%d %H:%M:%S.000"), state, key) for second, state, key in expected]


def test_a_join_of_two_streams(start):
    keeper, rule = RECIPES["A join of two streams"]
    process = start(*shlex.split(keeper.split(">")[0])[1:])
    process.send(entry(0, ip="192.0.2.7", reason="scan") + "\n")
    wait_until(lambda: count("reported") == 1)
    result = shell(rule, "".join(access(0, ip=f"192.0.2.{n}") + "\n" for n in (1, 7, 7)))
    assert [(event["key"], event["rows"]) for event in result.events] == [
        ("192.0.2.7", [{"path": "/a", "reason": "scan"}])]
