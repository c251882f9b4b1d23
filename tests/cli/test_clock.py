"""The time of day is set while it runs. libfaketime does that for setsuna alone."""

import time
from datetime import datetime, timezone
from pathlib import Path

import pytest

from driver import config, count, faketime, forward, run, sql, wait_until

pytestmark = pytest.mark.parametrize("step", [7200, -7200, 10 * 365 * 86400])


def set_clock(seconds):
    Path("next").write_text(f"{seconds:+}\n")
    Path("next").rename("clock")


@pytest.fixture(autouse=True)
def own_clock(monkeypatch, in_own_folder):
    set_clock(0)
    monkeypatch.setenv("LD_PRELOAD", faketime())
    monkeypatch.setenv("FAKETIME_TIMESTAMP_FILE", str(Path("clock").resolve()))
    for name in "FAKETIME_NO_CACHE", "FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT":
        monkeypatch.setenv(name, "1")


def seconds_of(timestamp):
    return datetime.fromisoformat(timestamp).replace(tzinfo=timezone.utc).timestamp()


@pytest.mark.parametrize("sharing", [[], ["--standalone"]])
def test_rows_keep_their_ages(start, monkeypatch, step, sharing):
    monkeypatch.setenv("TZ", "UTC")
    process = start(*sharing, "-atime", "3s", "-eventquery",
                    "select count(*) n, min(C_TIME) oldest, "
                    "(select count(*) from pipe where C_TIME > ago('3s')) recent from pipe")
    process.send("a\n")
    assert process.row()["n"] == 1
    set_clock(step)
    process.send("b\n")
    after = process.row()
    assert (after["n"], after["recent"]) == (2, 2)
    assert seconds_of(after["oldest"]) == pytest.approx(time.time() + step, abs=3)
    assert ("back" if step < 0 else "forward") in process.said("the clock has been set")
    time.sleep(3.1)
    process.send("c\n")
    assert process.row()["n"] == 1


def test_other_processes_see_the_same_ages(start, step):
    live = start("-stream", "live", "-atime", "4s")
    live.send("1\n")
    live.event()
    assert run("-stream", "ended", "-atime", "4s", input="1\n").status == 0
    reader = start("-eventquery", "select (select count(*) from live) + count(*) n from ended")
    reader.send("x\n")
    assert reader.row() == {"n": 2}
    set_clock(step)
    live.send("2\n")
    live.event()
    time.sleep(0.01)
    reader.send("x\n")
    assert reader.row() == {"n": 3}
    assert sql("select count(*) n from live where C_TIME > ago('1m')") == [{"n": 2}]
    assert count("ended") == 1
    wait_until(lambda: count("live") == 0 and not count("ended"))


@pytest.mark.parametrize("timer", [["--absent", "2s"], ["--for", "2s", "--on-change"]])
def test_alerts_keep_their_timers(start, step, timer):
    process = start(*timer, "-trigger", "column0 > 0")
    began = time.monotonic()
    process.send("1\n")
    wait_until(lambda: count("pipe") == 1)
    set_clock(step)
    assert process.event()["state"] == "firing"
    assert time.monotonic() - began >= 2


def test_rollups_go_on_flushing_by_the_new_time(start, step):
    daemon = start("run", config(
        "<source> | type forward | port 0 | </source> | <rollup> | flush_interval 100ms | "
        "retain 5000d | sql select count(*) as n from t group time none | </rollup> | "
        "<match merged.**> | type stdout | </match> | <match> | type null | </match>"))
    port = daemon.port()
    for number, offset in enumerate([step, 0, 0], 1):
        assert forward(port, "t", [{"a": 1}])
        assert daemon.event()["n"] == number
        set_clock(offset)


def test_a_cooldown_outlasts_a_step_and_a_restart(start, step):
    path = config("<source> | type stdin | </source> | <stream s> | <rule r> | per column0 | "
                  "cooldown 10m | </rule> | </stream> | <match alert.*> | type stdout | </match>")
    daemon = start("run", path)
    daemon.send("a\n")
    daemon.event()
    set_clock(step)
    daemon.said("the clock has been set")
    daemon.stop()
    assert run("run", path, input="a\nb\n").column("key") == ["b"]
