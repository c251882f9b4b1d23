"""The examples of Java Setsuna's manual, and ours."""

import json
import os
import subprocess
from pathlib import Path

from admin import Admin
from driver import ROOT, forward, script, shell, wait_until

IO_WAITS = [0, 0, 2, 40, 30, 0, 0, 0, 0, 12]
SAR = "Linux 6.1.0 (host) \t01/02/27 \t_x86_64_\t(2 CPU)\n\n" \
    "20:33:26        CPU     %user     %nice   %system   %iowait    %steal     %idle\n" + "".join(
        f"20:33:{27 + n}        all      3.00      0.00      0.00 {wait:9.2f}      0.00"
        f" {97 - wait:9.2f}\n" for n, wait in enumerate(IO_WAITS))

PIPE = "grep --line-buffered all | setsuna"
TRIGGER = ' -trigger "COLUMN7 < 90"'
QUERY = (' -query "select * from (select avg(to_number(column5)) as avgio from (select column5'
         ' from pipe order by column0 desc limit 5) as t1) where avgio > 10"')


def test_manual_example_1():
    events = shell(PIPE, SAR).events
    assert len(events) == len(IO_WAITS)
    assert events[0] == {f"COLUMN{n}": field for n, field in enumerate(
        ["20:33:27", "all", "3.00", "0.00", "0.00", "0.00", "0.00", "97.00"])}


def test_manual_example_2():
    assert shell(PIPE + TRIGGER, SAR).column("COLUMN7") == ["57.00", "67.00", "85.00"]


def test_manual_example_3():
    assert shell(PIPE + TRIGGER + QUERY, SAR).column() == ["20:33:30", "20:33:31"]


def test_manual_example_4():
    warn = script("echo $1")
    result = shell(f"{PIPE}{TRIGGER}{QUERY} -event {warn}", SAR)
    assert sorted(result.column()) == ["20:33:30", "20:33:31"]


def test_the_readmes_first_alert():
    [line] = [each for each in (ROOT / "README.md").open() if "| build/setsuna" in each]
    assert shell(line.replace("build/", "")).column("state") == ["firing", "resolved"]


def test_io_wait():
    out = shell(f"'{ROOT}/examples/io-wait.sh'", SAR).out
    assert out.count("WARNING") == 2
    assert '[{"iowait":10.5}]' in out and '[{"iowait":14.4}]' in out


def test_error_rate():
    requests = [("/early", 500)] + [("/", 200)] * 30 + [("/pay", 503)] * 2
    log = "".join(f'192.0.2.1 - - [02/Jan/2027:09:13:20 +0000] "GET {path} HTTP/1.1" {status} 12\n'
                  for path, status in requests)
    events = shell(f"'{ROOT}/examples/error-rate.sh'", log).events
    assert len(events) == 2
    assert events[1] == [{"PATH": "/pay", "FAILURES": "2"}, {"PATH": "/early", "FAILURES": "1"}]


def test_slow_ping():
    replies = "PING localhost (127.0.0.1) 56(84) bytes of data.\n" + "".join(
        f"64 bytes from localhost (127.0.0.1): icmp_seq={n} ttl=64 time={time} ms\n"
        for n, time in enumerate([0.05, 0.04, 0.06, 0.05, 2.5, 0.05]))
    assert json.loads(shell(f"'{ROOT}/examples/slow-ping.sh'", replies).out)["ms"] == "2.5"


def test_the_consoles_traffic_fills_its_pages(start):
    with subprocess.Popen(ROOT / "examples/console_traffic.py", stdout=subprocess.PIPE) as traffic:
        try:
            console = Admin(start("run", ROOT / "examples/console.conf", stdin=traffic.stdout,
                                  env=dict(os.environ, ADMIN_PORT="0")))
            wait_until(lambda: console.monitor("host") == ["web1", "web2", "web3", "web4"])
            assert all(rule["seen"] > 0 for rule in console.ask("overview")["rule"])
            assert console.total("rollup", "records") > 0
        finally:
            traffic.kill()


def test_each_ip_is_watched_by_one_node_behind_the_front(start):
    def node(name, **variables):
        process = start("run", ROOT / "examples" / name,
                        env=os.environ | {key: str(value) for key, value in variables.items()})
        return process, process.port()
    (one, first), (other, second) = (
        node("shard-rules.conf", PORT=0, STATE=Path(name).resolve()) for name in "ab")
    front, port = node("shard-front.conf", PORT=0, FIRST=first, SECOND=second)
    ips = [f"192.0.2.{n}" for n in range(40)]
    assert forward(port, "web", [{"ip": ip, "status": 401} for ip in ips * 5 + ["192.0.2.99"] * 4])
    assert front.stop().status == 0
    keys = [process.stop().column("key") for process in (one, other)]
    assert all(keys) and sorted(keys[0] + keys[1]) == sorted(ips)
