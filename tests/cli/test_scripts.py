import csv
import json
import os
import select
import signal
from pathlib import Path

import pytest

from driver import lines_of, run, script, shell, wait_until

NASTY = "it's \"a\" $(touch pwned) `b`; c, \\d"
# Logs its start, then waits for the file `go`.
GATED = 'echo "$1" >> started; while [ ! -e go ]; do sleep 0.02; done; echo "$1" >> ended'


def test_the_record_is_the_one_last_argument():
    command = script('printf "%s\\n" "$#" "$@"') + " first 'second word'"
    result = run("-column", "n text...", "-event", command, input=f"1 {NASTY}\n")
    *words, record = result.out.splitlines()
    assert words == ["3", "first", "second word"]
    assert json.loads(record) == {"N": "1", "TEXT": NASTY}
    assert not Path("pwned").exists()


def test_the_argument_can_be_csv():
    result = run("-column", "n text...", "-argtype", "csv", "-event", "printf '%s\\n'",
                 input=f"1 {NASTY}\n")
    assert list(csv.reader(result.out.splitlines())) == [["1", NASTY]]


def test_standard_input_is_the_event_with_the_first_hundred_rows():
    result = run("-trigger", "column0 = 149", "-event", script("cat"),
                 "-query", "select column0 as text, column0 / 2 as half from pipe",
                 input="".join(f"{n}\n" for n in range(150)))
    [event] = result.events
    assert list(event) == ["rule", "state", "time", "stream", "key", "suppressed", "record", "rows"]
    assert (event["stream"], event["record"]) == ("pipe", {"COLUMN0": "149"})
    assert event["rows"] == [{"text": str(n), "half": n / 2} for n in range(100)]


@pytest.mark.parametrize("field", ["x" * 200_000, "a\0b"], ids=["long", "zero byte"])
def test_a_record_that_cannot_be_an_argument_is_a_dash(field):
    result = run("-argtype", "CSV", "-event", script('echo "$1"; cat'), input=field)
    argument, event = result.out.splitlines()
    assert (argument, json.loads(event)["record"]) == ("-", {"COLUMN0": field})


def test_a_script_without_an_interpreter_line_runs():
    Path(script("")).write_text('echo "got $1"\n')
    assert run("-argtype", "CSV", "-event", "./script", input="$HOME").out == "got $HOME\n"


@pytest.mark.parametrize("text, mode, message", [
    ("#!/bin/sh\n", 0o644, "chmod +x"),
    ("#!/bin/sh\r\n", 0o755, "Windows line end"),
    ("#!/no/such/shell\n", 0o755, "interpreter /no/such/shell"),
])
def test_a_script_that_cannot_run_is_refused(text, mode, message):
    Path("script").write_bytes(text.encode())
    Path("script").chmod(mode)
    result = run("-event", "./script", input="a\n")
    assert result.status == 2 and message in result.err


def test_one_job_keeps_the_order():
    numbers = [str(n) for n in range(100)]
    result = run("--jobs", "1", "-argtype", "CSV", "-event", "echo", input="\n".join(numbers))
    assert result.out.split() == numbers


def test_slow_scripts_are_limited_and_do_not_hold_up_reading(start):
    process = start("--jobs", "3", "-argtype", "CSV", "-event", script(GATED),
                    "-eventquery", "select :column0 n")
    process.send("".join(f"{n}\n" for n in range(20)))
    assert [process.event() for _ in range(20)][-1] == [{"N": "19"}]
    wait_until(lambda: len(lines_of("started")) >= 3)
    assert sorted(lines_of("started")) == ["0", "1", "2"]
    Path("go").touch()
    assert process.finish().status == 0
    assert len(lines_of("ended")) == 20


def test_reading_waits_when_the_queue_is_full_and_nothing_is_dropped(start):
    process = start("-argtype", "CSV", "-event", script(GATED))
    record = b"x" * 499_999 + b"\n"
    unsent = memoryview(record * 100)
    os.set_blocking(process.stdin.fileno(), False)
    while select.select([], [process.stdin], [], 1)[1]:
        unsent = unsent[process.stdin.write(unsent):]
        assert unsent, "it read everything"
    Path("go").touch()
    os.set_blocking(process.stdin.fileno(), True)
    process.stdin.write(unsent)
    assert process.finish().status == 0
    assert len(lines_of("ended")) == 100


def test_a_failed_script_is_reported():
    result = run("-argtype", "CSV", "-event", script('[ "$1" = a ] && exit 3; kill -9 $$'),
                 input="a\nb\n")
    assert result.status == 0
    assert "exit status 3\n  for a" in result.err and "signal 9" in result.err


def test_a_script_past_its_time_is_killed_with_what_it_started():
    result = run("--event-timeout", "200ms", "-event", script("trap '' TERM; sleep 60 & wait"),
                 input="a\n")
    assert "timed out after 200ms" in result.err


def test_a_script_inherits_only_the_standard_descriptors_and_no_blocked_signal():
    with open("extra", "w") as extra:
        result = run("-errorlog", "log", "-event", "sh -c 'ls /proc/$$/fd; true' sh", input="a\n",
                     pass_fds=[extra.fileno()])
    assert result.out.split() == ["0", "1", "2"]
    assert "SigBlk:\t0000000000000000" in run("-event", "grep -sh SigBlk /proc/self/status",
                                              input="a\n").out


def test_no_zombie_is_left(start):
    process = start("-event", script("echo $$"))
    process.send("a\n")
    child = Path("/proc", process.line().strip())
    wait_until(lambda: not child.exists())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_finishes_what_was_read_and_waits_for_the_scripts(start, number):
    process = start("--jobs", "1", "-argtype", "CSV", "-event", script(GATED),
                    start_new_session=True)
    process.send("a\nb\nc\ncut sho")
    wait_until(lambda: lines_of("started"))
    os.killpg(process.pid, number)
    assert "line 4 was only partly read" in process.line(process.stderr)
    Path("go").touch()
    assert process.wait(timeout=10) == 0
    assert lines_of("ended") == ["a", "b", "c"]


def test_a_second_signal_exits_at_once(start):
    process = start("-event", script(GATED))
    process.send("a\n")
    wait_until(lambda: lines_of("started"))
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGTERM)
    assert process.finish().status in (130, 143)
    assert lines_of("ended") == []


def test_a_closed_output_ends_the_run_quietly(start):
    result = shell("yes 2>/dev/null | setsuna | head -1; exit ${PIPESTATUS[1]}")
    assert (result.column(), result.err) == (["y"], "")

    result = shell("yes 2>/dev/null | setsuna -argtype CSV -event echo | head -1")
    assert result.out == "y\n"

    idle = start()
    idle.stdout.close()
    assert idle.wait(timeout=10) == 0


def test_a_full_disk_is_a_failure():
    result = shell("echo a | setsuna > /dev/full")
    assert result.status == 1 and "No space left" in result.err
