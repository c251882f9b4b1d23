import json
import random
import shutil
import signal
import sqlite3
import threading
import time
from pathlib import Path

import pytest

from driver import (ROOT, config, forward, free_port, json_lines, lines_of, run, small_disk,
                    status)

FORWARD = "<source> | type forward | port 0 | </source>"
PRINT = "<match merged.**> | type stdout | </match>"
COUNT = "sql select count(*) from t"
PAST = 1462105290


def daemon(keys, after=PRINT):
    return config(f"{FORWARD} | <rollup> | timezone UTC | {keys} | </rollup> | {after}")


def counts(events):
    return [event["count"] for event in events]


def test_apps_tables_streams_and_tags(start):
    process = start("run", daemon(
        f"tag_prefix out | {COUNT} for a, default, b group time 1d, 1i save as d_%Y%m%d, i.%H%i"
        " | sql select count(*) from web group time none",
        "<stream web> | from *.w* | </stream> | <filter out.**> | type include_tag | </filter> | "
        "<match out.**> | type stdout | </match>"))
    port = process.port()
    for tag in "log.a.t", "a.t", "t", "c.t", "a.other", "a.w1", "b.w2":
        assert forward(port, tag, [{"n": 1}], seconds=PAST)
    result = process.stop()
    assert [(row["tag"], row["count"]) for row in result.events] == [
        ("out.default.web", 2), ("out.a.d_20160501", 2), ("out.default.d_20160501", 1),
        ("out.a.i.1221", 2), ("out.default.i.1221", 1)]
    assert "nothing used 2" in result.err


def test_only_rows_that_have_changed_are_sent(start):
    process = start("run", daemon(f"{COUNT} group by k group time 1y | flush_interval 100ms"))
    port = process.port()
    assert forward(port, "t", [{"k": "a"}, {"k": "b"}])
    assert counts(process.events(2)) == [1, 1]
    assert forward(port, "t", [{"k": "b"}])
    assert process.event()["count"] == 2
    [card] = status()["rollups"]
    assert (card["tasks"], card["records"], card["rows"]) == (1, 3, 3)
    assert process.stop().events == []


def test_a_finished_period_is_updated_until_it_is_purged(start):
    process = start("run", daemon(
        "sql select count(*), dist(v) from t | flush_interval 50ms | retain 1s",
        f"{PRINT} | <label @ERROR> | <match> | type stdout | </match> | </label>"))
    port = process.port()
    for count, v in enumerate("aba", 1):
        assert forward(port, "t", [{"v": v}], seconds=PAST)
        row = process.event()
        assert (row["count"], row["v"]) == (count, min(count, 2))
    assert status()["rollups"][0]["groups"] == 0
    time.sleep(1.4)
    for second in PAST, PAST - 60:
        assert forward(port, "t", [{"v": "late"}], seconds=second)
        assert "it is late" in process.event()["error"]
    assert forward(port, "t", [{"v": "c"}], seconds=PAST + 60)
    assert process.event()["count"] == 1 and status()["rollups"][0]["late"] == 2


def test_emit_final_waits_for_the_end_over_a_restart(start):
    path = daemon(f"{COUNT} group time 1s | emit final | flush_interval 50ms")
    second = int(time.time()) + 3
    for _ in range(2):
        process = start("run", path)
        assert forward(process.port(), "t", [{"n": 1}], seconds=second)
        assert process.stop().events == []
    process = start("run", path)
    assert process.event()["count"] == 2 and time.time() >= second + 1
    process.stop()
    process = start("run", path)
    process.port()
    assert process.stop().events == []


def test_emit_final_waits_for_stragglers_and_through_a_reload(start):
    keys = f"{COUNT} group time 1s | emit final | flush_interval 50ms"
    process = start("run", daemon(keys))
    port, second = process.port(), int(time.time()) + 2
    assert forward(port, "t", [{"n": 1}], seconds=second)
    time.sleep(second + 1.2 - time.time())
    daemon(keys + " | retain 1d")
    process.send_signal(signal.SIGHUP)
    process.said("reloaded")
    assert forward(port, "t", [{"n": 1}], seconds=second)
    assert process.event()["count"] == 2
    assert "never ends" in run("check", daemon(f"{COUNT} group time none | emit final")).err


def test_a_block_that_goes_sends_its_rows_and_is_reported(start):
    process = start("run", daemon(f"{COUNT} group time 1y | emit final"))
    assert forward(process.port(), "t", [{"n": 1}], seconds=int(time.time()) + 10**8)
    config(f"{FORWARD} | {PRINT}")
    process.send_signal(signal.SIGHUP)
    process.said("no longer has <rollup>")
    assert counts(process.stop().events) == [1]


def test_what_a_kill_leaves_is_counted_as_the_file_was_then(start):
    for tag in "old", "new":
        process = start("run", daemon(f"{COUNT} group time none",
                                      f"<stream t> | from {tag} | </stream> | {PRINT}"))
        assert forward(process.port(), tag, [{"n": 1}])
        if tag == "old":
            process.kill()
            process.wait()
    assert counts(process.stop().events) == [2]


def test_its_log_leaves_room_on_a_small_disk(start):
    process = start("run", daemon(f"{COUNT} group by k", f"state_dir disk/state | {PRINT}"),
                    inside=small_disk("2m"))
    port = process.port()
    for chunk in range(60):
        assert forward(port, "t", [{"k": (chunk * 500 + n) % 2000, "pad": "x" * 200}
                                   for n in range(500)])
    assert counts(process.stop().events) == [15] * 2000


def test_rows_feed_rules_and_other_rollups_but_not_their_own():
    path = config(
        "<source> | type stdin | format json | tag t | </source> | "
        "<rollup b> | from merged.** | tag_prefix top | sql select max(count) from t | </rollup> | "
        f"<rollup a> | from t merged.** | {COUNT} group by k group time none | </rollup> | "
        "<stream s> | from top.** | <rule big> | trigger count > 1 | </rule> | </stream> | "
        "<match alert.**> | type stdout | </match>")
    [event] = run("run", path, input=json_lines({"k": 1}, {"k": 1}, {"k": 2})).events
    assert (event["record"]["count"], event["record"]["_version"]) == (2, 2)


def test_a_record_that_it_cannot_count_does_not_go_round():
    path = config(
        f"<source> | type stdin | format json | tag t | </source> | <rollup> | {COUNT} | </rollup>"
        " | <match> | type stdout | </match> | <label @ERROR> | <filter> | type include_tag | "
        "</filter> | <match> | @label @ROOT | </match> | </label>")
    events = run("run", path, input='{"time":"soon"}').events
    assert ["error" in event for event in events] == [False, True]


def test_a_task_keeps_its_totals_through_reloads_and_a_removal(start):
    task = f"{COUNT} group time none"
    process = start("run", daemon(task))
    port = process.port()
    for keys in task.replace("select", "SELECT ") + " | retain 1d", "retain 1d", task, task:
        assert forward(port, "t", [{"n": 1}])
        daemon(keys)
        process.send_signal(signal.SIGHUP)
        process.said("reloaded")
    assert counts(process.stop().events) == [1, 2, 3]


@pytest.mark.parametrize("flush", ["1h", "30ms"])
def test_after_kills_each_acknowledged_record_is_counted_once(start, flush):
    port = free_port()
    path = config(
        f"<source> | type forward | port {port} | </source> | <rollup> | flush_interval {flush} | "
        "sql select count(*), sum(n) s, dist(n) d from t group by n % 3 group time 10s | </rollup>"
        " | <match merged.**> | type sqlite | path out.db | </match>")
    acknowledged, is_done = [], threading.Event()

    def send():
        while not is_done.is_set():
            numbers = range(len(acknowledged), len(acknowledged) + 20)
            while not forward(port, "t", [{"n": n} for n in numbers], f"c{numbers[0]}",
                              PAST + numbers[0] % 47):
                time.sleep(0.01)
            acknowledged.extend(numbers)

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    rng = random.Random(8)
    for _ in range(12):
        process = start("run", path)
        process.port()
        time.sleep(rng.uniform(0, 0.15))
        process.kill()
        process.wait()
    process = start("run", path)
    process.port()
    is_done.set()
    sender.join()
    assert process.stop().status == 0 and acknowledged
    totals = sqlite3.connect("out.db").execute("select sum(count), sum(d), sum(s) from records")
    assert totals.fetchone() == (len(acknowledged), len(acknowledged), sum(acknowledged))
    assert not list(Path(".state").glob("setsuna/*/logs/*/*"))


def test_the_totals_of_version_1_open_whole(start):
    """A task from the API has saved every aggregate of 1, 2 and 2, and its log has 7."""
    shutil.copytree(ROOT / "tests/samples/totals-1", ".", dirs_exist_ok=True)
    Path("state").chmod(0o700)
    process = start("run", "setsuna.conf")
    assert forward(process.port(), "t", [{"k": "a", "v": 0.5}], seconds=PAST - 1)
    assert process.stop().events == [json.loads(lines_of("expected")[0])]
