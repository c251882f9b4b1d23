"""Other people's files, read where they lie."""

import json
from collections import defaultdict
from datetime import datetime

import pytest

from driver import ROOT, run

PUBLIC = ROOT.parent / "shared/samples/public"
pytestmark = pytest.mark.skipif(not PUBLIC.exists(), reason="the public samples are not here")


def read(path, *arguments):
    result = run("--format", *arguments, input=(PUBLIC / path).read_bytes())
    assert result.status == 0, result.err
    return result.events


def expected(name):
    return [entry for entry in json.loads((PUBLIC / f"jc/{name}.json").read_text())
            if "unparsable" not in entry]


def columns(records, names):
    return [[record.get(name) for name in names.split()] for record in records]


@pytest.mark.parametrize("file, arguments, ours, theirs", [
    ("df-h.out", ["table"], "filesystem size used avail use mounted_on",
     "filesystem size used available use_percent mounted_on"),
    ("iostat-1.out", ["table", "--keep-first"], "idle device tps kb_read_s kb_wrtn",
     "percent_idle device tps kb_read_s kb_wrtn"),
    ("pidstat-hl.out", ["table"], "time pid pct_cpu cpu command",
     "time pid percent_cpu cpu command"),
    ("ps-axu.out", ["table"], "user pid cpu mem rss stat start time command",
     "user pid cpu_percent mem_percent rss stat start time command"),
    ("vmstat-1-long.out", ["table", "--keep-first"], "r free bi cs id",
     "runnable_procs free_mem blocks_in context_switches idle_time"),
    ("vmstat-at-5-10.out", ["table", "--keep-first"], "inact time", "inactive_mem timestamp"),
    ("top-b-n3.out", ["top"], "time users load1 load15 tasks running zombie",
     "time users load_1m load_15m tasks_total tasks_running tasks_zombie"),
    ("common-log-format.log", ["access"], "ip user time method path protocol status bytes extra",
     "host authuser date request_method request_url request_version status bytes extra"),
])
def test_jc(file, arguments, ours, theirs):
    assert columns(read(f"jc/{file}", *arguments), ours) == columns(
        expected(file.rsplit(".", 1)[0]), theirs)


@pytest.mark.parametrize("name, ours, theirs", [
    ("syslog-3164", "host", "hostname"),
    ("syslog-5424", "host ident pid msgid", "hostname appname proc_id msg_id"),
])
def test_jc_syslog(name, ours, theirs):
    """Each has one line with a priority and no good time, which only we keep."""
    records = read(f"jc/{name}.out", "syslog")
    records.remove(next(record for record in records if record["host"] is None))
    assert columns(records, ours) == columns(expected(name), theirs)


def test_jc_mpstat_and_tops_processes():
    ours = read("jc/mpstat-A-2-5.out", "table")
    theirs = [entry for entry in expected("mpstat-A-2-5") if not entry.get("average")]
    assert columns(ours, "idle intr_s") == columns(theirs, "percent_idle intr_s")
    processes = [process for entry in expected("top-b-n3") for process in entry["processes"]]
    assert columns(read("jc/top-b-n3.out", "table"), "pid virt cpu command") == columns(
        processes, "pid virtual_mem percent_cpu command")


def test_csv_spectrum():
    for path in (PUBLIC / "csv-spectrum/csvs").iterdir():
        wanted = json.loads((PUBLIC / f"csv-spectrum/json/{path.stem}.json").read_text())
        assert read(path, "csv") == wanted, path.name


def test_json_test_suite():
    paths = sorted((PUBLIC / "json-test-suite").glob("*.json"))
    result = run("--format", "json",
                 input=b"".join(b'{"v":' + path.read_bytes() + b"}\n" for path in paths))
    assert result.events == [{"v": json.loads(path.read_bytes())} for path in paths]


def test_a_days_sar_in_time_order():
    rows = read("ksar/sar-10.1.5.txt", "table", "--time", "time", "--timezone", "UTC",
                "--reorder", "1d", "-eventquery", "select now() n")
    times = [row["N"] for [row] in rows]
    assert (len(times), times[0], times[-1]) == (
        83 * 36, "2016-03-28 09:10:01.000", "2016-03-28 15:00:01.000")


def test_nab():
    rows = read("nab/ec2_request_latency_system_failure.csv", "csv", "--time", "timestamp",
                "--timezone", "UTC", "-eventquery", "select :timestamp || '.000' = now() same")
    assert rows == [[{"SAME": "1"}]] * 4032


def test_bursts_in_a_log_that_is_out_of_order():
    times = defaultdict(list)
    for record in read("elastic-examples/apache_logs", "access"):
        when = datetime.strptime(record["time"], "%d/%b/%Y:%H:%M:%S %z")
        times[record["ip"]].append(when.timestamp())
    assert sum(map(len, times.values())) == 9999
    bursting = {ip for ip, seen in times.items()
                if any(late - early < 10 for early, late in zip(sorted(seen), sorted(seen)[19:]))}
    flagged = read("elastic-examples/apache_logs", "access", "--time", "time", "-query",
                   "select 1 from pipe where ip = :ip and C_TIME > ago(10) having count(*) >= 20")
    assert bursting and {record["ip"] for record in flagged} == bursting
