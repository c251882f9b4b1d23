import json
import os
import pty
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from driver import ROOT, count, database_folders, run, script, shell, sql, wait_until

SAMPLES = ROOT / "tests/samples"


def read(name, *arguments):
    result = run("--format", *arguments, input=(SAMPLES / name).read_bytes())
    assert (result.status, result.err) == (0, "")
    return result.events


@pytest.mark.parametrize("locale", ["", ".en_US", ".de_DE", ".ja_JP"])
def test_sar_reads_the_same_in_any_locale(locale):
    assert read(f"sar-u{locale}.txt", "table", "-trigger", "idle = 49.5")[0] == {
        "time": "09:25:05", "cpu": "all", "user": 50, "nice": 0, "system": 0.5, "iowait": 0,
        "steal": 0, "idle": 49.5}
    assert len(read(f"sar-u{locale}.txt", "table")) == 4


@pytest.mark.parametrize("name, records, first", [
    ("sar-P-ALL.txt", 9, {"cpu": "all"}),
    ("mpstat.en_US.txt", 6, {"time": "09:25:04", "usr": 50.5}),
    ("pidstat.txt", 3, {"pct_cpu": 0, "cpu": 1, "command": "sleep 8"}),
    ("iostat-xt.txt", 4, {"time": "09:25:04", "idle": 48.02}),
    ("vmstat.txt", 3, {"bi": 2272, "in": 433}),
    ("vmstat-wt.txt", 2, {"bi": 2272, "time": "2027-01-02 09:25:04"}),
    ("top.txt", 3, {"pid": 21307, "res": 1748, "command": "sleep"}),
    ("top.de_DE.txt", 3, {"cpu": 0, "befehl": "sleep"}),
])
def test_the_tables_of_other_tools(name, records, first):
    events = read(name, "table")
    assert len(events) == records
    assert events[0].items() >= first.items()


def test_each_table_has_its_own_columns_and_null_for_the_others():
    [[row]] = read("sar-u-r-q.txt", "table", "-trigger", "ldavg_1 > 0", "-trigger", "pkeyidx < 3",
                   "-eventquery", "select count(*) n, count(idle) i, max(memused) m from pipe")
    assert row == {"N": "3", "I": "1", "M": "0.37"}


def test_top_reads_the_same_in_any_locale():
    events = read("top.txt", "top")
    assert events == read("top.de_DE.txt", "top")
    assert [(event["load1"], event["cpu_idle"]) for event in events[:2]] == [
        (0.23, None), (0.23, 49.4)]


@pytest.mark.parametrize("line, column", [
    ("vmstat", "free"), ("df -h /", "use"), ("ps aux", "pid"), ("top -b -n 1", "virt"),
    ("df -P /", "capacity"), ("ps -eo pid,lstart,cmd,%mem", "mem"), ("vmstat -d", "read_total")])
def test_this_machines_own_tools(line, column):
    assert shutil.which(line.split()[0])
    values = shell(f"{line} | setsuna --format table").column(column)
    assert values and all(isinstance(value, (int, float)) for value in values)


def test_the_epoch_seconds_of_pidstat_are_its_time():
    text = r"Linux 6 (h) 01/02/27\n\n1798881200 PID %%CPU\n1798881201 1 0.5\nAverage: 1 0.5\n"
    result = shell(f"printf '{text}' | setsuna --format table")
    assert result.column("time") == [1798881201]


def test_a_trigger_on_a_table_refuses_a_size_with_a_unit():
    result = shell("df -h / | setsuna --format table -trigger 'avail < 100G'")
    assert result.status == 2 and "leave out the unit" in result.err


@pytest.mark.parametrize("name, hint", [("sar-u.en_US.txt", "table"), ("top.txt", "top")])
def test_without_a_format_one_message_names_the_one_that_fits(name, hint):
    result = shell(f"grep -E 'all|^top' '{SAMPLES / name}' | setsuna -skiperror")
    assert result.err.count(f"--format {hint} reads") == 1
    assert result.column()


def test_a_column_that_no_table_has_is_reported():
    result = run("--format", "table", "-trigger", "idel < 10",
                 input=(SAMPLES / "sar-u.txt").read_text())
    assert result.status == 1 and "did you mean idle?" in result.err


@pytest.mark.parametrize("arguments, message", [
    (["--format", "jsn"], "did you mean json?"),
    (["--format", "json", "-column", "a"], "no meaning"),
    (["--format", "access", "-trigger", "staus > 1"], "did you mean status?"),
    (["--format", "TOP", "-trigger", "mem_free < 2G"], "leave out the unit"),
    (["--regex", "a+"], "no named group"),
    (["--multiline", "("], "bad regular expression"),
    (["--timezone", "UTC"], "need --time"),
    (["--time", "t", "--timezone", "Mars/Base"], "no zone"),
])
def test_refusals(arguments, message):
    result = run(*arguments)
    assert result.status == 2 and message in result.err


def json_run(lines, *arguments):
    return run("--format", "json", *arguments, input="\n".join(lines))


def test_json_survives_to_the_output():
    lines = ['{"n":18446744073709551615,"d":0.1000000000000000000001,"b":true,"o":{"x":[null]}}',
             '{"a":1,"A":2,"pkeyidx":3,"C_TIME":4}']
    assert json_run(lines).out.splitlines() == lines
    assert json_run(lines[1:], "-eventquery", "select a, a_2, pkeyidx_2, c_time_2 from pipe"
                    ).events == [[{"A": "1", "A_2": "2", "PKEYIDX_2": "3", "C_TIME_2": "4"}]]


def test_a_key_may_be_named_before_it_comes_and_is_reported_if_it_never_does():
    lines = ['{"a":1}', '{"b":2}']
    result = json_run(lines, "-query", "select 1 from pipe having count(b) = 1 and :a is null")
    assert (result.events, result.err) == ([{"b": 2}], "")
    result = json_run(lines, "-trigger", "bb = 2")
    assert (result.status, result.out) == (0, "") and "no record ever had bb" in result.err


def test_a_nested_value_is_a_column_everywhere(start):
    lines = ['{"r":{"ms":5,"h":{"k":"a\\"b"},"at":100}}', '{"r":{"ms":50,"h":{"k":"c"},"at":101}}']
    result = json_run(lines, "--time", "r.at", "-trigger", "r.ms > 9",
                      "-easyquery", "avg_over(pipe, r.ms, 27.5)", "-eventquery",
                      """select "r.h.k" k, r ->> 'ms' ms, c_time from pipe limit 1""")
    assert (result.events, result.err) == (
        [[{"K": 'a"b', "MS": "5", "C_TIME": "1970-01-01 00:01:40.000"}]], "")
    start("--format", "json", "-stream", "s").send(lines[1] + "\n")
    wait_until(lambda: count("s") == 1)
    assert sql('select "r.ms" from s') == [{"r.ms": 50}]


def test_a_column_goes_with_its_last_row(start):
    process = start("--format", "json", "-atime", "100ms", "-eventquery", "select * from pipe")
    for key in "abc":
        process.send(json.dumps({key: 1}) + "\n")
        assert list(process.event()[0]) == ["PKEYIDX", key.upper(), "C_TIME"]
        time.sleep(0.15)


def test_keys_past_the_limit_stay_in_their_record():
    record = {f"k{n}": n for n in range(1500)}
    result = json_run([json.dumps(record)], "-trigger", "k999 = 999")
    assert result.events == [record] and "k1000 and later new keys" in result.err


def test_bad_lines_of_a_log_are_counted_and_a_few_reported():
    result = json_run(["x"] * 500 + ['{"a":1}'])
    assert result.column("a") == [1]
    assert result.err.count("not a JSON object") == 10 and "skipped 500 bad" in result.err
    assert json_run(["x", '{"a":1}'], "-skiperror", "false").status == 1


def test_the_last_record_of_several_lines_comes_after_a_second_of_quiet(start):
    process = start("--format", "syslog", "--multiline", "^[A-Z][a-z]{2} ")
    process.send("Jan  2 09:13:20 h app: failed\n  at main\n")
    assert process.event()["message"] == "failed\n  at main"


def test_http_reads_bodies_in_a_format(start):
    process = start("-httpserver", "-httpbindport", "0", "--format", "csv")
    curl = ["curl", "-sf", "--noproxy", "*", f"http://127.0.0.1:{process.port()}/", "--data-binary"]
    assert subprocess.run([*curl, "a;b\n1;2\n"]).returncode == 0
    assert subprocess.run([*curl, "a,b\n3,4\n5\n"]).returncode != 0
    assert process.stop().events == [{"a": "1", "b": "2"}]


LOG = "".join(f"2020-01-01T00:{minute:02}:00,{minute}\n" for minute in [0, 2, 1, 20, 21])
REPLAY = ("--format", "csv", "-column", "t v", "--time", "t", "--timezone", "Asia/Tokyo")


def test_a_replay_runs_on_the_datas_clock():
    result = run(*REPLAY, "-eventquery", "select group_concat(v) v, now() n from pipe", input=LOG)
    assert [row["V"] for [row] in result.events] == ["0", "0,1", "0,1,2", "20", "20,21"]
    assert result.events[-1][0]["N"] == "2019-12-31 15:21:00.000"


def test_a_dry_run_prints_events_and_neither_it_nor_a_replay_is_shared(start):
    dry = start("--dry-run", "-stream", "s", "-event", script("touch ran"), "-query", "select 1 n")
    replay = start(*REPLAY, "-stream", "s")
    dry.send("a\n")
    replay.send(LOG)
    assert dry.event().items() >= {"record": {"COLUMN0": "a"}, "rows": [{"n": 1}]}.items()
    assert replay.event()["V"] == "0"
    assert database_folders() == []
    assert dry.finish().status == 0 and not Path("ran").exists()


def test_a_large_file_shows_progress_on_a_terminal(start):
    Path("large").write_text("a b c d\n" * 2_000_000)
    leader, follower = pty.openpty()
    with open("large") as large:
        assert start("-trigger", "column0 = x", stdin=large, stderr=follower).wait(timeout=20) == 0
    assert b"% of 16 MB" in os.read(leader, 4096)
    os.close(leader)
    os.close(follower)
