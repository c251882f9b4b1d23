import gzip
import os
import re
import shutil
import signal
import socket
import time
from pathlib import Path

import msgpack
import pytest
from fluent.sender import FluentSender

from driver import (PATIENCE, ROOT, config, count, curl, free_port, lines_of, run, script, sql,
                    status, wait_until)

STDIN = "<source> | type stdin | format json | tag in | </source>"
PRINT = "<match> | type stdout | </match>"
MODEL = ROOT.parent / "shared/reference/fluentd-v11-design.ja.txt"


def reload(process, text):
    config(text)
    process.send_signal(signal.SIGHUP)
    return process.said("reloaded")


def test_the_example(start):
    path = str(ROOT / "examples/setsuna.conf")
    assert run("check", path).out == f"{path} is good: 2 sources, 2 streams, 3 rules\n"
    assert "rule errors, -query" in run("check", path, "--explain").out
    process = start("run", path, env=dict(os.environ, FORWARD_PORT="0"))
    with FluentSender("web", "127.0.0.1", process.port()) as sender:
        for _ in range(3):
            sender.emit("access", {"host": "web2", "status": 503})
    event = next(event for event in iter(process.event, None) if event["rule"] == "errors")
    assert (event["state"], event["key"], event["record"]["team"]) == ("firing", "web2", "search")
    assert sql("select team, count(*) n from web") == [{"team": "search", "n": 3}]
    wait_until(lambda: count("disk") == 1)
    now = status()
    assert {rule["name"]: rule["firing"] for rule in now["rules"]}["errors"] == 1
    assert sorted(each["accepted"] for each in now["processes"]) == [1, 3]
    assert process.stop().status == 0


@pytest.mark.parametrize("page", [
    "daemon.md", "outputs.md", "rollups.md", "admin.md", "archive.md", "scaling.md"])
def test_the_manuals_configuration_is_good(page):
    text = re.search(r"```apache\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]
    result = run("check", config(f"{STDIN} | {text}"))
    assert (result.status, result.err) == (0, "")


@pytest.mark.skipif(not MODEL.exists(), reason="the model is not here")
def test_the_model_routes_as_its_comments_say(start):
    text = MODEL.read_text().split("config_example\n")[1].split("##")[0]
    assert "</filter> does not close the <fiter>" in run("check", config(text)).err
    text = re.sub(r"port \d+", "port 0", text.replace("<fiter>", "<filter>"))
    text = re.sub(r"<match( myapp| \*\*|)>\s*type (mongo|s3|file|forward)",
                  r"<match> | <filter> | type set | key to | value \2 | </filter> | " + PRINT, text)
    process = start("run", config(text.replace("format ...", "format %Y")))
    http, forward = process.port(), process.port()
    curl("-d", 'json={"n":1}', f"http://127.0.0.1:{http}/any.tag")
    assert process.event() == {"n": 1, "tag": "any.tag", "to": "mongo"}
    with FluentSender("myapp", "127.0.0.1", forward) as sender:
        sender.emit_with_time("x", 1810000000, {"n": 2})
        host = {"received_at": socket.gethostname()}
        assert process.event() == {"n": 2, **host, "time": "2027", "to": "s3"}
    with FluentSender("other", "127.0.0.1", forward) as sender:
        sender.emit("x", {"n": 3})
    assert process.events(2) == [{"n": 3, **host, "to": to} for to in ("file", "forward")]


def test_a_mistake_stops_it_before_it_listens():
    result = run("run", config("<source> | type http | port 0 | prot 1 | </source>"))
    assert result.status == 2 and "setsuna.conf:4:" in result.err and "listening" not in result.err


def test_paths_are_relative_to_the_file():
    Path("etc dir").mkdir()
    script('cat "$1"', "etc dir/show")
    Path("etc dir/note").write_text("seen\n")
    path = config(f"{STDIN} | <stream s> | <rule> | event ./show note | </rule> | </stream>",
                  "etc dir/a.conf")
    result = run("run", path, input='{"n":1}\n')
    assert (result.status, result.out, result.err) == (0, "seen\n", "")


def test_what_nothing_uses_is_counted_and_reported(start):
    process = start("run", config(f"{STDIN} | <filter> | type where | condition n > 1 | </filter>"))
    process.send('{"n":1}\n{"n":2}\n{"n":3}\nbad\n')
    wait_until(lambda: [(each["dropped"], each["unused"]) for each in status().get("routing", [])]
               == [(1, 2)])
    result = process.finish()
    assert result.err.count("takes the records tagged in") == 1 and "nothing used 2" in result.err
    assert "stdin, line 4" in result.err


class Connection:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)

    def send(self, **record):
        chunk = os.urandom(8).hex()
        self.socket.sendall(msgpack.packb(["in", 0, record, {"chunk": chunk}]))
        assert msgpack.unpackb(self.socket.recv(99)) == {"ack": chunk}


def test_a_reload_keeps_connections_rows_and_alert_state(start):
    def text(limit, more=""):
        return (f"{more} | <source> | type forward | port 0 | </source> | "
                f"<stream s> | atime {limit}h | "
                "<rule same> | trigger v > 5 | on_change | </rule> | "
                f"<rule changed> | trigger v > {limit} | on_change | </rule> | </stream> | "
                "<match alert.*> | type stdout | </match>")

    def told(number):
        return [(event["rule"], event["state"]) for event in process.events(number)]

    process = start("run", config(text(1)))
    client = Connection(process.port())
    client.send(v=9)
    assert told(2) == [("same", "firing"), ("changed", "firing")]
    assert "was not reloaded" in reload(process, text(2, "<oops>"))
    assert "not" not in reload(process, text(2, "<stream t> | </stream>"))
    client.send(v=9)
    client.send(v=2)
    assert told(2) == [("same", "resolved"), ("changed", "resolved")]
    assert (count("s"), count("t")) == (3, 2)
    now = status()
    assert {each["stream"]: each["atime"] for each in now["streams"]} == {"s": "2h", "t": "10m"}
    assert {rule["name"]: rule["seen"] for rule in now["rules"]} == {"same": 3, "changed": 2}
    assert process.stop().status == 0


def test_a_reload_changes_a_listener_or_leaves_the_old_one(start):
    port = free_port()

    def text(keys, more=""):
        return f"<source> | type http | port {port} | {keys} | </source> | {more} | {PRINT}"

    def post():
        return curl("-d", '{"n":1}', f"http://127.0.0.1:{port}/a")

    process = start("run", config(text("")))
    process.port()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        other = f"<source> | type tcp | port {taken.getsockname()[1]} | </source>"
        assert "was not reloaded" in reload(process, text("token t", other))
    assert post() == "" and process.event() == {"n": 1}
    reload(process, text("token t"))
    assert "token is missing" in post()


def test_a_reload_lets_a_dropped_rules_script_finish_and_others_read_a_dropped_stream(start):
    slow = script("while [ ! -e go ]; do sleep 0.02; done; echo done > ended")
    reader = "<stream r> | <rule> | query select 1 from s | </rule> | </stream>"
    process = start("run", config(
        f"{STDIN} | <stream s> | <rule> | event {slow} | </rule> | </stream> | {reader} | {PRINT}"))
    process.send('{"n":1}\n')
    process.events(3)
    reload(process, f"{STDIN} | {reader} | <match alert.r> | type stdout | </match>")
    process.send('{"n":2}\n')
    assert process.event()["rows"] == [{"1": 1}]
    Path("go").touch()
    assert process.finish().status == 0 and lines_of("ended") == ["done"]


def test_enrich_on_the_command_line():
    Path("hosts.csv.gz").write_bytes(gzip.compress(b"host,team,v\na,red,0\nb,blue,0\n"))
    for columns in ("-column", "host v"), ("--format", "csv"):
        result = run(*columns, "--enrich", "hosts.csv.gz", "--enrich-key", "host", "-trigger",
                     "team = blue",
                     input="c 1\nb 2\n" if "-column" in columns else "HOST,V\nc,1\nb,2\n")
        assert result.events == [{"HOST": "b", "V": "2", "team": "blue"}]


def test_a_table_is_loaded_again_unless_it_is_broken(start):
    def team():
        process.send('{"host":"a"}\n')
        return process.event()["team"]

    Path("t").mkdir()
    Path("t/hosts.csv").write_text("host,team\na,red\n")
    process = start("run", config(f"{STDIN} | <filter> | type enrich | path t | lock_file lock | "
                                  f"lock_interval 50ms | </filter> | {PRINT}"))
    assert team() == "red"
    Path("t/hosts.csv").write_text("host,team\na,blue\n")
    process.said("loaded")
    assert team() == "blue"
    Path("t/hosts.csv").write_text("host,team\na,green\nb\n")
    assert "hosts.csv: line 3" in process.said("enrich")
    shutil.rmtree("t")
    process.said("cannot read")
    assert team() == "blue"
    Path("lock").touch()
    process.said("cannot read")
    assert not Path("lock").exists()


def test_a_dry_run_cannot_be_turned_off(start):
    rule = (f"{STDIN} | <stream s> | <rule> | dry_run false | event {script('touch ran')}"
            " | </rule> | </stream>")
    process = start("run", config(f"dry_run | {rule}"))
    process.send('{"n":1}\n')
    assert process.event()["rule"] == "s"
    assert "was not reloaded" in reload(process, rule)
    process.send('{"n":2}\n')
    assert len(process.finish().events) == 1 and not Path("ran").exists()


def test_a_reload_may_change_the_address_of_a_port(start):
    text = f"<source> | type tcp | port {free_port()} | bind %s | </source> | {PRINT}"
    process = start("run", config(text % "127.0.0.1"))
    process.port()
    assert "was not" not in reload(process, text % "localhost")
    twice = f"{text % '127.0.0.1'} | {text % 'localhost'}"
    assert "is taken by the source at" in run("check", config(twice)).err


def test_a_condition_on_a_column_that_never_came_is_reported():
    text = f"{STDIN} | <filter> | type where | condition stauts > 1 | </filter> | {PRINT}"
    assert "did you mean status?" in run("run", config(text), input='{"status":2}').err


@pytest.mark.parametrize("broken", ["Not Found\n", "<html>\n502\n</html>\n"])
def test_an_error_page_does_not_replace_a_table(start, broken):
    Path("h.csv").write_text("host,team\na,x\n")
    process = start("run", config(f"{STDIN} | <filter> | type enrich | path h.csv | </filter>"
                                  f" | {PRINT}"))
    process.send('{"host":"a"}\n')
    assert process.event()["team"] == "x"
    Path("h.csv").write_text(broken)
    process.said("stays in use")
    process.send('{"host":"a"}\n')
    assert process.event()["team"] == "x"


def test_an_idle_daemon_seldom_wakes(start):
    process = start("run", config(
        "<admin> | port 0 | </admin> | <source> | type tail | path *.log | </source> | "
        "<source> | type forward | port 0 | </source> | <stream s> | <rule r> | absent 1h | "
        "</rule> | </stream> | <rollup> | sql select count(*) from t | </rollup> | "
        "<match> | type file | path out | </match>"))
    process.port()

    def wakings():
        return sum(int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", task.read_text())[1])
                   for task in Path(f"/proc/{process.pid}/task").glob("*/status"))

    time.sleep(0.5)
    before, began = wakings(), time.monotonic()
    time.sleep(2)
    assert wakings() - before < 25 * (time.monotonic() - began)


def test_a_configuration_that_has_no_name_on_disk():
    file = os.memfd_create("setsuna.conf")
    os.write(file, b"<source>\ntype stdin\n</source>\n<match>\ntype stdout\n</match>\n")
    assert run("run", f"/dev/fd/{file}", input="a\n", pass_fds=[file]).column() == ["a"]


def test_ruby_inside_a_value_is_refused():
    result = run("check", config('<source> | type stdin | tag "a.#{hostname}" | </source>'))
    assert (result.status, "Ruby is not run here" in result.err) == (2, True)
