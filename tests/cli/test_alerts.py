"""Alerts on the wall clock, and with scripts. tests/rules/ has their logic."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from driver import lines_of, run, script, status, wait_until

HIGH = ("-column", "host v", "-trigger", "v > 90", "--per", "host", "--on-change")


def told(event):
    return event["state"], event["key"]


def test_an_event_is_printed_whole():
    events = run(*HIGH, "--name", "load", input="a 95\na 96\na 97\na 10\nb 99\n").events
    assert list(map(told, events)) == [("firing", "a"), ("resolved", "a"), ("firing", "b")]
    assert events[1] == {"rule": "load", "state": "resolved", "time": events[1]["time"],
                         "stream": "pipe", "key": "a", "suppressed": 0,
                         "record": {"HOST": "a", "V": "10"}, "rows": []}


def test_a_script_gets_the_rule_the_state_and_the_key():
    show = script('echo "$SETSUNA_RULE|$SETSUNA_STATE|$SETSUNA_KEY"')
    env = dict(os.environ, SETSUNA_KEY="inherited")
    assert run(*HIGH, "--name", "a b", "-event", show, input="$(x) 95\n", env=env).out == \
        "a b|firing|$(x)\n"
    assert run("-event", show, input="1\n", env=env).out == "pipe|match|\n"
    assert run(*HIGH, "-event", show, input="a\0b 95\n").out == "pipe|firing|-\n"


def test_one_keys_scripts_run_in_turn_while_other_keys_go_on(start):
    log = script('if [ "$SETSUNA_KEY$SETSUNA_STATE" = afiring ]; then\n'
                 '  while [ ! -e go ]; do sleep 0.02; done\nfi\n'
                 'echo "$SETSUNA_KEY $SETSUNA_STATE" >> log')
    process = start(*HIGH, "--jobs", "2", "-event", log)
    process.send("a 95\na 1\na 95\na 1\nb 95\nb 1\n")
    wait_until(lambda: lines_of("log") == ["b firing", "b resolved"])
    Path("go").touch()
    assert process.finish().status == 0
    assert lines_of("log")[2:] == ["a firing", "a resolved"] * 2


def test_a_burst_resolves_with_no_record(start):
    process = start("-column", "k", "--on-change", "-query",
                    "select 1 from pipe where C_TIME > ago('500ms') having count(*) >= 2")
    process.send("a\na\n")
    assert [process.event()["state"] for _ in range(2)] == ["firing", "resolved"]


def test_an_input_that_never_speaks_is_noticed(start):
    assert start("--absent", "100ms").event()["record"] == {}
    timer = start("--every", "50ms", "-query", "select count(*) n from pipe having n = 0")
    assert timer.event()["record"] == {"n": 0}


def test_a_silent_key_reaches_the_script_and_the_event_query(start):
    Path("hosts").write_text("web1\n")
    process = start("-column", "host v", "--absent", "100ms", "--per", "host", "--expect", "hosts",
                    "-eventquery", "select :host h, :v v", "-event", "echo")
    assert process.event() == [{"H": "web1", "V": None}]
    assert process.event() == {"HOST": "web1"}


@pytest.mark.parametrize("text", ["a,1\nb,2\n", "\ufeffHost;V\r\n\r\na;1;\r\n\"b\"; 2",
                                  "# hosts\na  1 # front\n b\t2 \n"])
def test_expected_keys_as_people_write_them(text):
    Path("keys").write_text(text)
    result = run("-column", "t host v", "--time", "t", "--absent", "5", "--per", "host,v",
                 "--expect", "keys", input="1800000000 c 3\n1800000005 c 3\n")
    assert [event["key"] for event in result.events] == ["a,1", "b,2"]


@pytest.mark.parametrize("options", [("--absent", "5"), (
    "--every", "5", "--on-change", "-query", "select id from pipe where C_TIME > ago(2)")])
def test_a_key_that_is_a_number_stays_one(options):
    result = run("--format", "json", "--time", "t", "--per", "id", *options,
                 input='{"t":1800000000,"id":3}\n{"t":1800000011,"id":4}\n')
    assert result.events[-1]["record"] == {"id": 3}


def test_a_mistake_in_the_expected_keys_names_its_line():
    Path("keys").write_text("a,1\nb\n")
    result = run("--absent", "5", "--per", "host v", "--expect", "keys")
    assert result.status == 2 and "keys, line 2: it has 1 value" in result.err


def test_no_silence_is_heard_while_the_input_is_held_back(start):
    process = start("-column", "host pad", "--absent", "1s", "--per", "host", "-debug", "on")
    # Nobody reads the debug lines, so the engine stops, and then its input.
    os.set_blocking(process.stdin.fileno(), False)
    line = b"a " + b"x" * 997 + b"\n"
    last_taken = time.monotonic()
    while time.monotonic() - last_taken < 1.5:
        if process.stdin.write(line):
            last_taken = time.monotonic()
        else:
            time.sleep(0.01)
    result = process.finish()
    assert result.status == 0 and '"firing"' not in result.out


def test_no_silence_is_heard_while_it_is_suspended(start):
    process = start("-column", "host", "--absent", "2s")
    process.send("a\n")
    wait_until(lambda: [rule["seen"] for rule in status()["rules"]] == [1])
    process.send_signal(signal.SIGSTOP)
    time.sleep(2.2)
    process.send("a\n")
    process.send_signal(signal.SIGCONT)
    assert process.finish().events == []


def test_status_shows_the_name_and_the_state(start):
    process = start(*HIGH, "--name", "load", "--cooldown", "1h")
    process.send("a 95\na 1\na 95\na 1\nb 99\n")
    wait_until(lambda: [rule["events"] for rule in status()["rules"]] == [3])
    [rule] = status()["rules"]
    assert (rule["name"], rule["suppressed"], rule["firing"]) == ("load", 1, 1)


def test_a_scan_that_falls_behind_says_so_once(start):
    process = start("-column", "v", "-query",
                    "select 1 from pipe a, pipe b, pipe c where a.v + b.v + c.v < 0")
    process.send("1\n" * 2000)
    assert "falling behind" in process.line(process.stderr)
    assert "--explain" in process.line(process.stderr) + process.line(process.stderr)


def test_a_key_that_has_gone_from_the_columns_does_not_hide_the_rows():
    records = [{"t": 1800000000, "old": 1, "v": 1}] + [
        {"t": 1800000010 + n * 3, "v": 5, f"k{n}": 1} for n in range(4)]
    result = run("--format", "json", "--time", "t", "-atime", "2",
                 "-query", "select * from pipe where v > 2",
                 input="".join(json.dumps(record) + "\n" for record in records))
    assert len(result.events) == 4
