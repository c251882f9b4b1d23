import logging.handlers
import os
import shutil
import socket
import subprocess
from pathlib import Path

import msgpack
import pytest

from driver import PATIENCE, append, certificate, config, curl, lines_of, script, wait_until

SHOW = ("<filter> | type include_tag | </filter> | <match> | type stdout | </match> | "
        "<label @ERROR> | <match> | type stdout | </match> | </label>")


@pytest.fixture
def source(start):
    def start_source(keys, blocks=""):
        return start("run", config(f"<source> | type {keys} | </source> | {blocks} | {SHOW}"))

    return start_source


@pytest.fixture
def tail(source):
    def start_tail(keys="path app.log"):
        process = source(f"tail | {keys}")
        process.said("following")
        return process

    return start_tail


def messages(process, count):
    return [event["message"] for event in process.events(count)]


def test_http_takes_the_tag_from_the_path(source):
    process = source("http | port 0", "<filter t> | type include_time | format %s | </filter>")
    url = f"http://127.0.0.1:{process.port()}"
    curl("-d", '{"n":1}', f"{url}/a/b")
    curl("-d", 'json=[{"n":2},{"n":3}]', f"{url}/a.c")
    curl("-F", 'json={"n":4}', f"{url}/t?time=1800000000.5")
    curl("-d", "n=5&time=noon", url)
    curl(f"{url}/q?other=6")
    assert process.events(6) == [
        {"n": 1, "tag": "a.b"}, {"n": 2, "tag": "a.c"}, {"n": 3, "tag": "a.c"},
        {"n": 4, "time": 1800000000, "tag": "t"}, {"n": "5", "time": "noon", "tag": "http"},
        {"other": "6", "tag": "q"}]
    assert "JSON record 1" in curl("-d", "json={", url)


def test_https_with_a_token(source):
    certificate()
    process = source("http | port 0 | cert_path cert | private_key_path key | token t")
    post = ("--cacert", "cert", "-d", '{"n":1}', f"https://127.0.0.1:{process.port()}/a")
    assert "token is missing" in curl(*post)
    curl("-H", "Authorization: Bearer t", *post)
    assert process.event() == {"n": 1, "tag": "a"}


def test_rpc(source):
    process = source("rpc | port 0 | column a b | tag r")
    with socket.create_connection(("127.0.0.1", process.port()), PATIENCE) as client:
        client.sendall(msgpack.packb([0, 1, "next", [["x", "y"]]]))
        assert msgpack.unpackb(client.recv(99)) == [1, 1, None, 0]
    assert process.event() == {"A": "x", "B": "y", "tag": "r"}


def test_each_tcp_connection_is_a_text(source):
    process = source("tcp | port 0 | format csv")
    address = ("127.0.0.1", process.port())
    with socket.create_connection(address) as one, socket.create_connection(address) as other:
        one.sendall(b"a,b\n1,")
        other.sendall(b"c,d\n3,4\n5\n")
        events = process.events(2)
        assert {"c": "3", "d": "4", "tag": "tcp"} in events
        assert [event["message"] for event in events if "error" in event] == ["5"]
        one.sendall(b"2")
    assert process.event() == {"a": "1", "b": "2", "tag": "tcp"}


def test_udp(source):
    process = source("udp | port 0 | format json")
    address = ("127.0.0.1", process.port())
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.sendto(b'{"n":', address)
        assert "cut short" in process.event()["error"]
        udp.sendto(b'{"n":1}\n{"n":2}', address)
    assert process.events(2) == [{"n": 1, "tag": "udp"}, {"n": 2, "tag": "udp"}]


@pytest.mark.parametrize("options",
                         ["-d", "-d --rfc3164", "-T", "-T --rfc3164", "-T --octet-count"])
def test_logger(source, options):
    process = source("syslog | port 0 | tag sys")
    text = "disk full" if options in ("-T", "-T --rfc3164") else "disk\nfull"
    subprocess.run(["logger", "-n", "127.0.0.1", "-P", str(process.port()), *options.split(),
                    "-t", "app", "-p", "local3.warning", text], check=True)
    event = process.event()
    assert (event["tag"], event["ident"], event["message"]) == ("sys.local3.warn", "app", text)


@pytest.mark.parametrize("kind", [socket.SOCK_DGRAM, socket.SOCK_STREAM])
def test_pythons_syslog_handler(source, kind):
    process = source("syslog | port 0")
    handler = logging.handlers.SysLogHandler(("127.0.0.1", process.port()), socktype=kind)
    for text in "disk full", "app[12]: again":
        handler.emit(logging.makeLogRecord({"msg": text, "levelname": "ERROR"}))
    assert [(each["tag"], each["ident"], each["message"]) for each in process.events(2)] == [
        ("syslog.user.err", None, "disk full"), ("syslog.user.err", "app", "again")]
    handler.close()


def test_what_a_sender_has_written_is_read_before_the_exit(start):
    process = start("run", config(f"<source> | type tcp | port 0 | </source> | {SHOW}"),
                    stdout=open("out", "w"))
    with socket.create_connection(("127.0.0.1", process.port())) as client:
        client.sendall(b"first\n")
        wait_until(lambda: lines_of("out"))
        client.sendall(b"line\n" * 100_000)
    assert process.stop().err == ""
    assert len(lines_of("out")) == 100_001


def test_a_command_has_ended_though_its_child_has_not(source):
    process = source("exec | command sh -c 'echo a; sleep 99 & exit 3'")
    assert process.event()["COLUMN0"] == "a"
    assert "exit status 3" in process.said("exit")


def test_a_command_is_started_again(source):
    process = source(f"exec | command {script('echo a b; echo run >> runs; exit 3')} | column x y")
    assert process.events(2) == [{"X": "a", "Y": "b", "tag": "exec"}] * 2
    assert "exit status 3; starting it again in 1s" in process.said("exit")
    assert "again in 2s" in process.said("exit")


def test_a_command_at_each_interval(source):
    process = source("exec | command df -P / | interval 50ms | format table")
    assert [event["mounted_on"] for event in process.events(3)] == ["/"] * 3
    assert process.stop().err == ""


def test_a_command_ends_with_the_daemon(source):
    process = source(f"exec | command {script('echo $$ > pid; exec sleep 99')}")
    wait_until(lambda: lines_of("pid"))
    assert process.stop().status == 0
    assert not Path("/proc", lines_of("pid")[0]).exists()


def test_tail_starts_at_the_last_whole_line(tail):
    append("app.log", "old\nhal")
    process = tail()
    append("app.log", "f\nnext\nunfinis")
    assert messages(process, 2) == ["half", "next"]
    assert process.stop().events == []


@pytest.mark.parametrize("path", ["app.log", "app.log*"])
def test_tail_follows_a_rename(tail, path):
    append("app.log", "")
    process = tail(f"path {path}")
    append("app.log", "1\n2\n")
    os.rename("app.log", "app.log.1")
    append("app.log.1", "3\n")
    append("app.log", "4\n")
    assert messages(process, 4) == ["1", "2", "3", "4"]
    append("app.log.1", "5\n")
    assert messages(process, 1) == ["5"]
    assert process.stop().events == []


@pytest.mark.parametrize("path", ["app.log", "app.log*"])
def test_tail_follows_a_truncation(tail, path):
    process = tail(f"path {path}")
    append("app.log", "one\n")
    assert messages(process, 1) == ["one"]
    for copy, text in ("app.log.1", "longer than before"), ("app.log.2", "x"):
        shutil.copy("app.log", copy)
        Path("app.log").write_text(text + "\n")
        assert messages(process, 1) == [text]
    assert process.stop().events == []


def test_tail_finds_later_files_and_tags_them(tail):
    process = tail("path */*.log | exclude_path */no.log | tag f.*")
    Path("logs").mkdir()
    append("logs/no.log", "no\n")
    append("logs/a.log", "a\n")
    event = process.event()
    assert event["message"] == "a" and event["tag"].endswith(".logs.a.log")


@pytest.mark.parametrize("keys, rows", [("", ["3"]), ("read_from_head", ["1", "3"])])
def test_tail_reads_a_header_from_the_start(tail, keys, rows):
    append("app.log", "Title\na,b\n1,2\n")
    process = tail(f"path app.log | format csv | {keys}")
    append("app.log", "3,4\n")
    assert [event["a"] for event in process.events(len(rows))] == rows


def test_tail_ends_a_record_of_many_lines_by_itself(tail):
    process = tail(r"path app.log | multiline ^\S")
    append("app.log", "error\n  at here\n")
    assert messages(process, 1) == ["error\n  at here"]


def test_tail_takes_no_other_log_for_a_copy(tail):
    append("w-1.log", "starting\nold\n")
    process = tail("path w-*")
    for name in "w-1-2.log", "w-1.log0":
        append(name, "starting\n")
    assert messages(process, 1) == ["starting"]
    append("w-1-2.log", "other\n")
    assert messages(process, 2) == ["starting", "other"]


def test_tail_finds_in_a_copy_what_it_had_not_read(tail):
    append("app.log", "one\n")
    process = tail("path *.log")
    Path("copy").write_text("one\nmissed\n")
    os.truncate("app.log", 0)
    os.rename("copy", "app.1.log")
    Path("app.2.log.xz").write_text("packed\n")
    assert messages(process, 1) == ["missed"]
    assert process.stop().events == []


@pytest.mark.parametrize("again", ["", "a,b\n", "\0\0\0"])
def test_tail_keeps_a_header_over_a_truncation(tail, again):
    append("app.log", "a,b\n1,2\n")
    process = tail("path app.log | format csv")
    Path("app.log").write_text(again + "x,y\n")
    assert process.event() == {"a": "x", "b": "y", "tag": "tail"}


def test_tail_looks_in_folders_at_any_depth(tail):
    process = tail("path **/*.log | exclude_path {no,nor}.log")
    Path("a/b").mkdir(parents=True)
    for name in "no.log", "top.log", "a/b/deep.log":
        append(name, name + "\n")
    assert sorted(messages(process, 2)) == ["a/b/deep.log", "top.log"]
    assert process.stop().events == []


@pytest.mark.parametrize("path, words", [("a.log,b.log", "is a list"), ("%Y.log", "has a date"),
                                         (".", "is a folder")])
def test_tail_names_a_pattern_that_can_find_nothing(source, path, words):
    assert words in source(f"tail | path {path}").finish().err
