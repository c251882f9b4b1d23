import gzip
import json
import os
import socket
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from driver import (certificate, config, deliver, forward, free_port, json_lines, lines_of,
                    numbers_in, refused_records, run, script, status, stdin_to, wait_until)
from web_receiver import receiving

FORWARD = "<source> | type forward | port 0 | </source>"
EVERY_TYPE = {"text": "é\"\n", "int": -70000, "big": 2**63 + 1, "real": 1234567.125, "yes": True,
              "none": None, "nested": {"a": [1, 0.1, "x", None, {}]}}


def numbered(count):
    return [{"n": n} for n in range(count)]


def test_file_as_json_lines():
    assert deliver("file | path out/all.log", EVERY_TYPE, {"n": 1}).err == ""
    assert deliver("file | path out/all.log", {"n": 2}).status == 0
    assert list(map(json.loads, lines_of("out/all.log"))) == [EVERY_TYPE, {"n": 1}, {"n": 2}]


def test_file_as_gzipped_csv_has_one_header_and_no_formula():
    for record in {"B": "x,y", "a": -1}, {"a": "=cmd()", "c": 3}:
        deliver("file | path out.csv | format csv | column a b | compress gzip", record)
    assert gzip.decompress(Path("out.csv.gz").read_bytes()) == b"a,b\n-1,\"x,y\"\n'=cmd(),\n"


def test_csv_takes_nested_fields_and_starts_on_a_line_of_its_own():
    Path("out").write_text("cut of")
    deliver("file | path out | format csv | column a.b c", {"a": {"b": "x\"y"}, "c": 2.0})
    assert lines_of("out") == ["cut of", '"x""y",2.0']


def test_a_tag_that_names_a_folder_holds_up_no_other(start):
    Path("logs/taken").mkdir(parents=True)
    process = start("run", config(f"{FORWARD} | <match> | type file | path logs/${{tag}}"
                                  " | </match>"))
    port = process.port()
    assert forward(port, "taken", [{"n": 1}]) and forward(port, "free", [{"n": 2.0}])
    process.stop()
    assert lines_of("logs/free") == ['{"n":2.0}'] and refused_records() == [{"n": 1}]


def test_tag_and_time_in_a_path(start):
    process = start("run", config(f"{FORWARD} | <match> | type file | path logs/${{tag}}/%Y%m%d.log"
                                  " | format fluentd | timezone Asia/Tokyo | </match>"))
    port = process.port()
    for tag in "a.b", "../../x", "/etc", "..", "", "%Y", "t\tb", "long" * 200, "long" * 201:
        assert forward(port, tag, [{"n": 1}], seconds=1800025200)
    assert process.stop().err == ""
    assert lines_of("logs/a.b/20270116.log") == ['2027-01-16T00:00:00+09:00\ta.b\t{"n":1}']
    assert Path("logs/%Y").exists()
    files = list(Path().rglob("*.log"))
    assert len(files) == 9 and all(len(path.parts) == 3 for path in files)
    assert all(lines_of(path)[0].count("\t") == 2 for path in files)


def test_a_chunk_is_sent_after_flush_interval_or_when_it_is_full(start):
    process = start("run", stdin_to("file | path out | flush_interval 1h | chunk_limit_size 1k"))
    process.send(json_lines({"n": 0}))
    time.sleep(0.3)
    assert lines_of("out") == []
    process.send(json_lines({"n": 1, "pad": "x" * 1024}))
    wait_until(lambda: numbers_in("out") == [0, 1])
    quick = start("run", stdin_to("file | path quick | flush_interval 50ms", "state_dir other"))
    quick.send(json_lines({"n": 2}))
    wait_until(lambda: numbers_in("quick") == [2])


def test_the_end_of_the_input_waits_for_a_slow_output():
    result = deliver(f"exec | command {script('sleep 5.5; cat > out')}", {"n": 1})
    assert (result.status, result.err, numbers_in("out")) == (0, "", [1])


def test_a_signal_does_not(start):
    process = start("run", stdin_to(f"exec | command {script('echo > began; exec sleep 60')}"))
    process.send(json_lines({"n": 1}))
    process.stdin.close()
    wait_until(Path("began").exists)
    process.terminate()
    process.said("wait for the next start")


def test_exec_gets_a_file_and_is_tried_again(start):
    command = script('echo $SETSUNA_CHUNK >> ids; [ $(wc -l < ids) = 3 ] && cat "$2" - > "$1"')
    process = start("run", stdin_to(f"exec | command {command} out | flush_interval 0"))
    process.send(json_lines({"n": 1}))
    assert "exit status 1" in process.said("tried again")
    process.said("takes records again")
    assert numbers_in("out") == [1, 1] and len(set(lines_of("ids"))) == 1
    wait_until(lambda: status()["outputs"][0]["waiting_bytes"] == 0)
    output = status()["outputs"][0]
    assert (output["state"], output["sent"], output["retries"]) == ("ok", 1, 2)


def rows(query):
    with sqlite3.connect("out.db") as database:
        return database.execute(query).fetchall()


def test_sqlite_adds_columns_and_replaces_by_id():
    odd = 'x"); drop table t; --'
    deliver("sqlite | path out.db | table t", {"a": "007"}, {"A": 2, odd: [1]}, {},
            {"_id": "k", "a": 1, "b": 1}, {"_id": "k", "a": 2},
            {"_id": 7, "_version": 9, "a": "old"}, {"_id": 7, "_version": "10", "a": "new"},
            {"_id": 7, "_version": 10, "a": "same"}, {"_id": 7, "_version": 2, "a": "older"})
    assert rows("select * from t") == [
        ("007", None, None, None, None), (2, "[1]", None, None, None), (2, None, "k", None, None),
        ("new", None, 7, None, 10)]


def test_a_refused_record_is_set_aside_alone():
    rows("create table records (n check (n % 400 != 7))")
    result = deliver("sqlite | path out.db", *numbered(1000))
    assert "refuses 3 records for good" in result.err and "set aside in" in result.err
    assert refused_records() == [{"n": 7}, {"n": 407}, {"n": 807}]
    assert rows("select n from records") == [(n,) for n in range(1000) if n % 400 != 7]


def test_many_refused_records_cost_no_good_one(start):
    rows("create table records (n check (n % 3 != 0))")
    process = start("run", stdin_to("sqlite | path out.db"))
    process.send(json_lines(*numbered(900)))
    wait_until(lambda: len(refused_records()) >= 300)
    process.stop()
    assert rows("select count(*) from records") == [(600,)] and len(refused_records()) == 300


def test_sqlite_leaves_missing_fields_to_the_tables_defaults():
    rows("create table records (a, b not null default 'unset')")
    deliver("sqlite | path out.db", {"a": 1, "b": 1}, {"a": 2})
    assert rows("select * from records") == [(1, 1), (2, "unset")]


@pytest.fixture
def web():
    def take(request, body, code):
        server.requests.append((time.monotonic(), request.headers, body))

    with receiving(take, 200) as server:
        server.requests = []
        server.keys = f"http | endpoint http://127.0.0.1:{server.server_port}/s3cret?k=s3cret"
        yield server


def test_http_sends_lines_or_an_array(web):
    deliver(web.keys, *numbered(2))
    deliver(web.keys + ' | json_array | compress gzip | headers {"X-Key":"k"} | username u'
            ' | password p', *numbered(2))
    (_, plain, lines), (_, headers, array) = web.requests
    assert (plain["Content-Type"], lines) == ("application/x-ndjson", b'{"n":0}\n{"n":1}\n')
    assert json.loads(gzip.decompress(array)) == numbered(2)
    assert [headers[name] for name in ("Content-Type", "X-Key", "Authorization")] == [
        "application/json", "k", "Basic dTpw"]


def test_http_waits_as_it_is_asked_to_and_shows_no_secret(start, web):
    web.answers = [(429, ("Retry-After", "1")), (503,), (401,)]
    process = start("run", stdin_to(f"{web.keys} | flush_interval 0 | password s3cret"))
    process.send(json_lines({"n": 1}))
    wait_until(lambda: len(web.requests) == 4)
    assert web.requests[1][0] - web.requests[0][0] >= 1
    assert len({(headers["Idempotency-Key"], body) for _, headers, body in web.requests}) == 1
    shown = run("status").out + process.finish().err
    assert "HTTP status 429" in shown and "s3cret" not in shown


def test_what_http_refuses_does_not_block_the_rest(web):
    web.answers = [(400,), (400,)]
    assert deliver(web.keys, *numbered(2)).status == 0
    assert refused_records() == [{"n": 0}] and web.requests[-1][2] == b'{"n":1}\n'


@pytest.fixture
def receiver(start):
    def start_receiver(name, keys="", port=0):
        process = start("run", config(
            f"<source> | type forward | port {port} | {keys} | </source> | <match> | type file"
            f" | path {name} | flush_interval 0 | </match>", f"{name}.conf"))
        process.number = process.port()
        process.server = f"<server> | host 127.0.0.1 | port {process.number} | </server>"
        return process

    return start_receiver


@pytest.mark.parametrize("theirs, ours", [
    ("", ""), ("", "compress gzip"),
    ("shared_key k | cert_path cert | private_key_path key",
     "shared_key k | transport tls | ca_path cert")])
def test_forward(receiver, theirs, ours):
    certificate()
    process = receiver("got", theirs)
    deep = json.loads('{"a":' * 63 + "1" + "}" * 63)
    result = deliver(f"forward | {ours} | {process.server}", EVERY_TYPE, deep, *numbered(100_000))
    assert (result.status, result.err, process.stop().err) == (0, "", "")
    first, second, *rest = map(json.loads, lines_of("got"))
    assert (first, rest) == (EVERY_TYPE, numbered(100_000)) and "a" in second


@pytest.mark.parametrize("theirs, ours, words", [
    ("shared_key k", "", "it wants a shared_key"),
    ("shared_key k", "shared_key s3cret", "turns us down"),
    ("cert_path cert | private_key_path key", "transport tls", "certificate")])
def test_forward_keeps_what_it_cannot_send(receiver, theirs, ours, words):
    certificate()
    result = deliver(f"forward | {ours} | {receiver('got', theirs).server}", {"n": 1})
    assert words in result.err and "wait for the next start" in result.err
    assert "s3cret" not in result.err and lines_of("got") == []


def test_forward_fails_over(start, receiver):
    first, second = receiver("first"), receiver("second")
    process = start("run", stdin_to(f"forward | flush_interval 0 | {first.server} | "
                                    f"{second.server}"))
    process.send(json_lines({"n": 1}))
    wait_until(lambda: numbers_in("first") == [1])
    first.stop()
    process.send(json_lines({"n": 2}))
    wait_until(lambda: numbers_in("second") == [2])


def test_a_key_keeps_its_shard_and_a_dead_one_holds_up_no_other(start, receiver):
    one, other = receiver("one"), receiver("other")
    deliver(f"forward | shard_by n | {one.server} | {other.server}", *numbered(100))
    other.stop()
    share = numbers_in("other")
    assert 20 < len(share) < 80
    process = start("run", stdin_to(f"forward | shard_by n | flush_interval 0 | {other.server} | "
                                    f"{one.server}"))
    process.send(json_lines(*numbered(100)))
    wait_until(lambda: numbers_in("one") == [n for n in range(100) if n not in share] * 2)
    receiver("other", port=other.number)
    wait_until(lambda: numbers_in("other") == share * 2)


@pytest.mark.skipif("FLUENT_BIT" not in os.environ, reason="FLUENT_BIT does not name its binary")
@pytest.mark.parametrize("theirs, ours", [
    ("", ""), ("shared_key=k self_hostname=fb tls=on tls.verify=off tls.crt_file=cert "
               "tls.key_file=key", "compress gzip | shared_key k | transport tls | ca_path cert")])
def test_forward_to_fluent_bit(theirs, ours):
    certificate()
    port = free_port()
    settings = [word for each in f"listen=127.0.0.1 port={port} {theirs}".split()
                for word in ("-p", each)]
    with subprocess.Popen([os.environ["FLUENT_BIT"], "-q", "-f", "0.1", "-i", "forward", *settings,
                           *"-o file -m * -p file=got -p format=plain".split()]) as peer:
        try:
            wait_until(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
            assert deliver(f"forward | host 127.0.0.1 | port {port} | {ours}",
                           *numbered(200_000)).err == ""
            wait_until(lambda: len(lines_of("got")) == 200_000)
        finally:
            peer.kill()
    assert sorted(numbers_in("got")) == list(range(200_000))


@pytest.mark.parametrize("keys, words", [
    ("file", "it needs the key path"),
    ("file | path ${tag_parts[0]}", "the only placeholders"),
    ("file | path x | format csv", "needs the key column"),
    ("file | path x | buffer_limit much", "expected a size"),
    ("file | path x | flush_intervall 1", "did you mean flush_interval?"),
    ("file | path x | @id ../x", "it names a file or a folder"),
    ("file | path x | <server> | </server>", "holds no <server>"),
    ("file | path x.gz | compress text", "ends in .gz"),
    ("http | password=s3cret", "write a space after password"),
    ("forward", "needs the key host"),
    ("forward | <server> | port 1 | </server>", "needs the key host"),
    ("http | endpoint s3cret", "expected a URL"),
    ('http | endpoint http://127.0.0.1 | headers {"s3cret"}', "expected JSON"),
    ("exec | command ./nothing", "nothing"),
    ("s3 | s3_bucket b | aws_sec_key s3cret", "aws_key_id"),
    ("mongo | connection_string mongo://u:s3cret@h | collection c", "mongo"),
    ("sqlite | path x | table ${tag}", "no placeholder")])
def test_mistakes(keys, words):
    result = run("check", stdin_to(keys))
    assert result.status == 2 and words in result.err and "s3cret" not in result.err


def test_a_check_and_a_dry_run_write_nothing():
    assert run("check", stdin_to("file | path out")).status == 0
    assert "is sent nothing" in run("run", "setsuna.conf", "--dry-run", input='{"n":1}').err
    assert os.listdir() == ["setsuna.conf"]
