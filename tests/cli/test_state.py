import json
import os
import shutil
import signal
import socket
import sqlite3
import time
from pathlib import Path

import msgpack
import pytest

from driver import (ROOT, append, config, curl, deliver, forward, free_port, json_lines, lines_of,
                    numbers_in, run, script, small_disk, status, stdin_to, wait_until)

FORWARD = "<source> | type forward | port 0 | </source>"
STDIN = "<source> | type stdin | format json | </source>"
ALERTS = "<match alert.**> | type stdout | </match>"
SLOW_FILE = "<match> | type file | path out | flush_interval 1h | </match>"


def kill(process):
    process.kill()
    process.wait()


def chunks():
    return sorted(Path().glob("state/buffers/*/*.chunk"))


def gate():
    """The keys of an output that fails until the file `open` is there."""
    command = script('[ -e open ] && cat >> out', "gate")
    return f"exec | command {command} | flush_interval 0 | retry_max_interval 50ms"


@pytest.mark.parametrize("top", ["", "fsync true"])
def test_what_is_acknowledged_outlives_a_kill_and_is_counted_once(start, top):
    path = config(f"{top} | {FORWARD} | <source> | type http | port 0 | </source> | "
                  f"<source> | type rpc | port 0 | </source> | {SLOW_FILE}")
    for n in range(3):
        process = start("run", path)
        ports = [process.port() for _ in range(3)]
        if n == 0:
            assert forward(ports[0], "t", [{"n": 0}], "same")
        elif n == 1:
            curl("-d", '{"n":1}', f"http://127.0.0.1:{ports[1]}")
        else:
            assert forward(ports[0], "t", [{"n": 0}], "same")
            with socket.create_connection(("127.0.0.1", ports[2])) as client:
                client.sendall(msgpack.packb([0, 1, "next", [["2"]]]))
                assert msgpack.unpackb(client.recv(99)) == [1, 1, None, 0]
        kill(process)
    start("run", path)
    wait_until(lambda: len(lines_of("out")) == 3)
    assert lines_of("out") == ['{"n":0}', '{"n":1}', '{"COLUMN0":"2"}']


@pytest.mark.parametrize("damage, rest", [
    (lambda bytes_: bytes_ + bytes_[8:40], [0, 1, 2]),
    (lambda bytes_: bytes_[:-5], [0, 1]),
    (lambda bytes_: bytes_[:40] + b"\xff" + bytes_[41:], [1, 2])])
def test_a_torn_or_damaged_chunk_costs_no_more_than_it_must(start, damage, rest):
    path = config(f"state_dir state | {FORWARD} | {SLOW_FILE}")
    process = start("run", path)
    port = process.port()
    for n in range(3):
        assert forward(port, "t", [{"n": n}])
    kill(process)
    chunks()[0].write_bytes(damage(chunks()[0].read_bytes()))
    process = start("run", path)
    wait_until(lambda: not chunks())
    assert numbers_in("out") == rest
    assert ("cannot be read" in process.stop().err) == (len(rest) < 3)


@pytest.mark.parametrize("keys, count", [
    ("file | path out", lambda: len(lines_of("out"))),
    ("sqlite | path out", lambda: sqlite3.connect("out").execute(
        "select count(*) from records").fetchone()[0])])
def test_a_chunk_that_had_arrived_is_not_stored_twice(start, keys, count):
    path = config(f"state_dir state | {FORWARD} | <match> | type {keys} | flush_interval 1h"
                  " | </match>")
    process = start("run", path)
    assert forward(process.port(), "t", [{"n": 1}, {"n": 2}])
    chunk, content = chunks()[0], chunks()[0].read_bytes()
    process.stop()
    # As if it had been killed just before the removal of the chunk, or in the middle of a write.
    chunk.write_bytes(content)
    if keys.startswith("file"):
        chunk.with_suffix(".scratch").write_text(f"starts 1\n0 {Path('out').resolve()}\0")
        os.truncate("out", 11)
    start("run", path)
    wait_until(lambda: not chunks())
    assert count() == 2


def test_a_full_buffer_tells_and_then_pushes_back(start):
    process = start("run", config(
        f"{FORWARD} | {ALERTS} | <match other> | type file | path other | flush_interval 0"
        f" | </match> | <match> | type {gate()} | buffer_limit 100k | </match>"))
    port = process.port()
    padded = [[{"n": n, "pad": "x" * 10_000}] for n in range(11)]
    assert all(forward(port, "t", each) for each in padded[:6])
    event = process.event()
    assert (event["rule"], event["state"], event["record"]["limit"]) == (
        "setsuna.buffer", "firing", 102400)
    assert forward(port, "other", [{"n": 1}])
    wait_until(lambda: lines_of("other"))
    assert all(forward(port, "t", each) for each in padded[6:])
    assert not forward(port, "t", [{"n": 11}], "late", patience=0.5)
    assert not forward(port, "t", [{"n": 11}], "late", patience=0.5)
    Path("open").touch()
    assert forward(port, "t", [{"n": 11}], "late")
    assert process.event()["state"] == "resolved"
    process.stop()
    assert numbers_in("out") == list(range(12))


def test_drop_oldest(start):
    process = start("run", config(f"{FORWARD} | <match t> | type {gate()} | buffer_limit 100k"
                                  " | overflow drop_oldest | </match>"))
    port = process.port()
    assert all(forward(port, "t", [{"n": n, "pad": "x" * 10_000}]) for n in range(50))
    dropped = status()["outputs"][0]["dropped"]
    Path("open").touch()
    assert "had to go" in process.stop().err
    assert dropped >= 40 and len(numbers_in("out")) == 50 - dropped
    assert numbers_in("out")[-8:] == list(range(42, 50))


def test_a_backlog_follows_an_output_whose_address_is_mended(start):
    def text(port):
        return (f"{FORWARD} | <match> | type forward | host 127.0.0.1 | port {port}"
                " | flush_interval 0 | </match>")

    receiver = start("run", config(f"{FORWARD} | <match> | type stdout | </match>", "other.conf"))
    process = start("run", config(text(free_port())))
    assert forward(process.port(), "t", [{"n": 1}])
    config(text(receiver.port()))
    process.send_signal(signal.SIGHUP)
    assert receiver.event() == {"n": 1}


def test_the_backlog_of_an_output_that_has_gone_is_kept_and_goes_to_no_stranger():
    deliver(gate(), {"n": 1})
    name = deliver("null").err.split("@id ")[1].split(";")[0]
    Path("open").touch()
    assert "no longer has" in deliver(f"{gate()} | command_timeout 1").err
    assert lines_of("out") == []
    assert "no longer has" not in deliver(f"{gate()} | @id {name}").err
    assert numbers_in("out") == [1]


def test_the_folder_is_private_and_locked(start):
    process = start("run", config(f"{FORWARD} | {SLOW_FILE}"))
    assert forward(process.port(), "t", [{"n": 1}])
    assert all(path.stat().st_mode & 0o77 == 0 for path in Path(".state").rglob("*"))
    second = run("run", str(Path("setsuna.conf").resolve()))
    assert second.status == 1 and "in use by another setsuna" in second.err
    Path("open").mkdir()
    Path("open").chmod(0o777)
    assert "anyone may write" in run("run", stdin_to("null", "state_dir open")).err


@pytest.mark.parametrize("part", ["store", "chunk"])
def test_a_newer_format_is_refused_untouched(part):
    def contents():
        return {path: path.read_bytes() for path in Path("state").rglob("*")
                if path.is_file() and path.stat().st_size}

    path = stdin_to(gate(), "state_dir state")
    run("run", path, input='{"n":1}')
    if part == "store":
        database = sqlite3.connect("state/state.db")
        database.execute("pragma user_version = 99")
        database.close()
    else:
        chunks()[0].write_bytes(b"setsuna\x02 and more")
    before = contents()
    result = run("run", path)
    assert result.status == 1 and "knows only up to" in result.err and contents() == before


def test_tail_goes_on_where_it_was(start):
    path = config("<source> | type tail | path *.log | format csv | </source> | "
                  "<match> | type file | path out | flush_interval 0 | </match>")
    append("a.log", "n,m\n0,old\n")
    process = start("run", path)
    process.said("following")
    append("a.log", '1,x\n2,"two\nli')
    wait_until(lambda: lines_of("out"))
    kill(process)
    append("a.log", 'nes"\n')
    os.rename("a.log", "a.log.1")
    append("a.log", "n,m\n3,x\n")
    append("b.log", "n,m\n4,x\n")
    process = start("run", path)
    wait_until(lambda: len(lines_of("out")) >= 4)
    process.stop()
    process = start("run", path)
    append("b.log", "5,x\n")
    wait_until(lambda: len(lines_of("out")) >= 5)
    process.stop()
    numbers = numbers_in("out")
    assert sorted(numbers) == list("12345") and numbers.index("2") < numbers.index("3")
    assert {"n": "2", "m": "two\nlines"} in map(json.loads, lines_of("out"))


def test_tail_keeps_its_place_when_its_keys_change(start):
    def text(tag):
        return (f"<source> | type tail | path a.log | read_from_head | tag {tag} | "
                r"multiline ^\S | </source> | <match> | type stdout | </match>")

    append("a.log", "one\ntwo\n")
    process = start("run", config(text("a")))
    assert process.event() == {"message": "one"}
    config(text("b"))
    process.send_signal(signal.SIGHUP)
    process.said("reloaded")
    append("a.log", " more\nthree\nfour\n")
    assert [event["message"] for event in process.events(2)] == ["two\n more", "three"]


def rule(keys):
    return config(f"{STDIN} | <stream s> | <rule r> | per k | {keys} | </rule> | </stream> | "
                  f"{ALERTS}")


def told(events):
    return [(event["state"], event["key"]) for event in events]


def feed(path, *records):
    return run("run", path, input=json_lines(*records)).events


def test_a_firing_alert_does_not_fire_again():
    path = rule("trigger v > 5 | on_change")
    assert told(feed(path, {"k": "a", "v": 9})) == [("firing", "a")]
    assert told(feed(path, {"k": "a", "v": 9}, {"k": "b", "v": 9})) == [("firing", "b")]
    assert told(feed(path, {"k": "a", "v": 1})) == [("resolved", "a")]
    assert told(feed(path, {"k": "a", "v": 9}, {"k": "b", "v": 9})) == [("firing", "a")]


def test_a_cooldown_and_its_count_go_on():
    assert len(feed(rule("cooldown 1h"), {"k": "a"}, {"k": "a"})) == 1
    assert feed(rule("cooldown 1h"), {"k": "a"}) == []
    assert feed(rule("cooldown 0"), {"k": "a"})[0]["suppressed"] == 2


@pytest.mark.parametrize("keys, more", [
    ("query select count(*) n from s where k = :k and C_TIME > ago('2s') having n > 1", 0),
    ("query select count(*) n from s where k = :k and C_TIME > ago('2s') having n > 1", 1),
    ("query select k from s where C_TIME > ago('2s') group by k | every 100ms", 0)])
def test_it_resolves_only_once_its_look_back_has_refilled(start, keys, more):
    path = rule(f"{keys} | on_change")
    process = start("run", path)
    process.send(json_lines({"k": "a"}, {"k": "a"}))
    assert told([process.event()]) == [("firing", "a")]
    process.stop()
    started = time.monotonic()
    process = start("run", path)
    process.send(json_lines(*[{"k": "a"}] * more))
    event = process.event()
    assert (event["state"], event["record"]) == ("resolved", {"k": "a"})
    assert time.monotonic() - started >= 2


def test_a_key_that_falls_silent_over_a_restart_is_missed(start):
    path = rule("absent 300ms")
    assert feed(path, {"k": 7}) == []
    process = start("run", path)
    assert process.event()["record"] == {"k": 7}
    process.stop()
    process = start("run", path)
    time.sleep(0.6)
    process.send(json_lines({"k": 7}))
    assert told([process.event()]) == [("resolved", "7")]


def test_an_action_that_had_not_ended_is_run_again(start):
    action = script('echo "$1 $$" >> ran; [ "$1" = \'{"k":1}\' ] || [ -e go ] || exec sleep 20')
    path = config(f"{FORWARD} | <stream s> | <rule> | jobs 1 | event {action} | </rule>"
                  " | </stream>")
    process = start("run", path)
    assert forward(process.port(), "t", [{"k": 1}, {"k": 2}, {"k": 3}])
    wait_until(lambda: len(lines_of("ran")) == 2)
    time.sleep(0.3)
    kill(process)
    os.kill(int(lines_of("ran")[1].split()[1]), signal.SIGTERM)
    Path("go").touch()
    for _ in range(2):
        process = start("run", path)
        process.port()
        process.stop()
    assert [json.loads(line.split()[0])["k"] for line in lines_of("ran")] == [1, 2, 2, 3]


def test_a_webhooks_events_wait_for_the_next_start(start):
    port = free_port()
    path = rule(f"webhook http://127.0.0.1:{port}/")
    first = run("run", path, input='{"k":"a"}')
    assert first.status == 0 and "keeps 1 event for the next start" in first.err
    hook = start("-httpserver", "-httpbindport", str(port))
    hook.port()
    assert feed(path) == feed(path) == []
    assert told(hook.stop().events) == [("match", "a")]


def test_a_buffers_alert_fires_and_resolves_once_over_restarts(start):
    def path(limit):
        return config(f"{STDIN} | {ALERTS} | <match> | type {gate()} | buffer_limit {limit} | "
                      "</match>")

    process = start("run", path("100k"))
    process.send(json_lines({"n": 0, "pad": "x" * 60_000}))
    assert process.event()["state"] == "firing"
    process.stop()
    process = start("run", path("101k"))
    process.said("tried again")
    time.sleep(1.2)
    assert process.stop().events == []
    Path("open").touch()
    assert start("run", path("101k")).event()["state"] == "resolved"


def test_sources_that_change_together_keep_their_own_chunk_ids(start):
    ports = [free_port(), free_port()]
    for name in "ab":
        process = start("run", config("".join(
            f"<source> | type forward | port {port} | self_hostname {name} | </source> | "
            for port in ports) + SLOW_FILE))
        assert [process.port(), process.port()] == ports
        assert all(forward(port, "t", [{"n": port}], str(port)) for port in ports)
        process.stop()
    assert numbers_in("out") == ports


def test_a_full_disk_pushes_back_and_can_be_emptied(start):
    process = start("run", config(f"state_dir disk/state | {FORWARD} | {ALERTS} | "
                                  f"<match> | type {gate()} | </match>"),
                    inside=small_disk("1m"))
    port = process.port()

    def send(n, patience=20):
        return forward(port, "t", [{"n": n, "pad": "x" * 50_000}], f"c{n}", patience=patience)

    taken = next(n for n in range(30) if not send(n, 1))
    assert taken > 5 and process.event()["state"] == "firing"
    process.said("tried again; records for outputs")
    Path("open").touch()
    assert all(send(n) for n in range(taken, 60))
    assert all(forward(port, "t", [{"n": n}]) for n in range(60, 600))
    assert process.stop().status == 0
    assert numbers_in("out") == list(range(600))


def test_the_state_of_version_1_opens_whole(start):
    """It has a chunk, a chunk's id, a firing key and an event for a script."""
    shutil.copytree(ROOT / "tests/samples/state-1", ".", dirs_exist_ok=True)
    Path("state").chmod(0o700)
    script("cat >> sent", "send")
    script('echo "$1" >> acted', "act")
    process = start("run", "setsuna.conf")
    port = process.port()
    assert forward(port, "t", [{"k": "again", "v": 9}], "seen")
    assert forward(port, "t", [{"k": "a", "v": 1}])
    assert told(process.stop().events) == [("resolved", "a")]
    assert lines_of("sent")[0] == '2027-01-15T08:00:00+00:00\tt\t{"k":"a","v":9,"in":{"x":[1]}}'
    assert len(lines_of("sent")) == 2
    assert [json.loads(line)["v"] for line in lines_of("acted")] == [9, 1]
