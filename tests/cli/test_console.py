"""What the pages ask, without a browser. tests/servers/test_pages.py has one."""

import signal
import socket
import threading
import time
from urllib.parse import quote

import pytest

from admin import Admin, Alisa, Reply
from archive_suite import archive
from driver import config, count, database_folders, json_lines, script, wait_until

ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) "
SECRETS = ["/metrics", "/console/overview", "/console/streams", "/console/sql?sql=select+1",
           "/console/logs/page", "/api/task/list", "/monitor/appId/list", "/admin/console/overview"]


def one_liner(start, *options, records=({"n": 1},)):
    console = Admin(start("--admin", "127.0.0.1:0", "--format", "json", *options))
    console.process.send(json_lines(*records))
    wait_until(lambda: console.total("rule", "seen") == len(records))
    return console


def test_the_page_is_served_under_a_strict_policy(start):
    console = one_liner(start)
    for path in ["/", "/admin/", "/admin", "/admin/main.js", "/chart.min.js"]:
        reply = Reply(console.port, path, Sec_Fetch_Site="cross-site")
        policy = reply.headers["Content-Security-Policy"]
        assert reply.status == 200 and "default-src 'none'" in policy and "unsafe" not in policy
    assert Reply(console.port, "/../src/main.js").status == 404
    assert Reply(console.port, "/", "a=1").status == 405
    assert Reply(console.port, "/healthz").text == "ok\n"


def test_nothing_is_readable_without_the_token(start):
    logs = Alisa(start, archive(""), token="s3cret")
    for path in SECRETS:
        assert Reply(logs.port, path).status == 401
        assert Reply(logs.port, path, Authorization="Bearer s3cre").status == 401
        assert Reply(logs.port, path, **logs.headers).status == 200
    assert [Reply(logs.port, path).status for path in ["/", "/healthz"]] == [200, 200]


def test_another_site_can_read_nothing(start):
    console = one_liner(start)
    for path in SECRETS:
        assert Reply(console.port, path, Sec_Fetch_Site="cross-site").status == 403
        assert Reply(console.port, path, Host="site.example").status == 403


@pytest.mark.parametrize("options", [[], ["--standalone"], ["--dry-run"], ["--time", "t"]])
def test_a_one_liners_stream_is_there_shared_or_not(start, options):
    records = [{"t": 1000 + 100 * n, "n": 2**62 + n} for n in range(3)]
    console = Admin(start("--admin", "127.0.0.1:0", "--format", "json", *options))
    console.process.send(json_lines(*records))
    wait_until(lambda: console.total("rule", "seen") == 3)
    (stream,) = console.ask("streams")["streams"]
    assert (stream["name"], stream["rows"], stream["columns"]) == ("pipe", 3, ["t", "n"])
    assert console.ask("sql", sql="select max(n), null from pipe")["rows"] == [
        [str(2**62 + 2), None]]
    assert console.metrics()['setsuna_input_accepted_total{name="stdin"}'] == 3


def test_a_private_stream_of_many_segments_is_read_in_order(start):
    console = one_liner(start, "--standalone", "-trigger", "n < 0",
                        records=[{"n": n, "pad": "x" * 100} for n in range(30000)])
    assert console.ask("sql", sql="select count(*), sum(n = PKEYIDX) from pipe")["rows"] == [
        ["30000", "30000"]]


@pytest.mark.parametrize("options, sql, message", [
    (["--query-timeout", "100ms"], ENDLESS + "select count(*) from n", "deadline of 100ms"),
    ([], ENDLESS + "select printf('%9999d', i) as wide from n order by wide", "limit of 512 MiB"),
    ([], ENDLESS + "select count(distinct printf('%9999d', i)) from n", "limit of 512 MiB"),
    ([], "select " + ", ".join(["printf('%29999999d', random())"] * 30), "limit of 512 MiB"),
    ([], "with c0(x) as (select n from pipe)" + "".join(
        f", c{n + 1}(x) as (select x + x from c{n})" for n in range(30)) + " select x from c30",
     "limit of 512 MiB")])
def test_a_query_past_a_limit_ends_alone(start, options, sql, message):
    console = one_liner(start, *options)
    assert message in console.ask("sql", sql=sql)["message"]
    assert console.ask("sql", sql="select n from pipe")["rows"] == [["1"]]


def test_rows_are_limited(start):
    console = one_liner(start)
    shown = console.ask("sql", sql=ENDLESS + "select i from n")
    assert len(shown["rows"]) == 10000 and shown["has_more"]
    assert "limit of 1000000" in console.ask("csv", sql=ENDLESS + "select 1 from n")["message"]
    assert console.ask("csv", sql="select '=1+1' as \"a,b\", -1 as c") == '"a,b",c\n\'=1+1,-1\n'


def test_records_and_the_exit_do_not_wait_for_a_query(start):
    console = one_liner(start, "--query-timeout", "1h")
    console.process.event()
    answers = []

    def ask():
        try:
            answers.append(console.ask("sql", sql=ENDLESS + "select count(*) from n, pipe"))
        except OSError:
            pass
    askers = [threading.Thread(target=ask) for _ in range(9)]
    for asker in askers:
        asker.start()
    wait_until(lambda: answers)
    assert "8 queries are running" in answers[0]["message"]
    console.process.send(json_lines({"n": 2}))
    assert console.process.event() == {"n": 2}
    assert console.process.stop().status == 0
    for asker in askers:
        asker.join()


def test_the_exit_does_not_wait_for_one_endless_step(start):
    console = one_liner(start)
    with socket.create_connection(("127.0.0.1", console.port)) as client:
        sql = "select instr(printf('%.*c', 4e6, 'a'), printf('%.*c', 2e6, 'a') || 'b')"
        client.sendall(f"GET /console/sql?sql={quote(sql)} HTTP/1.1\r\n\r\n".encode())
        time.sleep(1)
        result = console.process.stop()
    assert result.status == 0 and "ends with the process" in result.err


def test_a_column_is_charted_in_steps(start):
    console = one_liner(start, "--time", "t", records=[
        {"t": 1000 + n, "v": value} for n, value in enumerate(["1ms", "none", 5, 7])])
    assert console.ask("series", stream="pipe", column="v", step=5000) == [[1000000, 13 / 3, 1, 7]]
    assert len(console.ask("series", stream="pipe", column="v", step=1000)) == 3


def test_rejects_are_told_by_their_cause(start):
    console = one_liner(start, "-skiperror", "true")
    console.process.send("nonsense\n" * 30 + '{"n": tru}\n')
    wait_until(lambda: console.total("input", "rejected") == 31)
    reports = console.ask("overview")["processes"][0]["dossier"]["reports"]
    assert [each["count"] for each in reports] == [1, 30]
    assert "line 31" in reports[1]["text"] and "not a JSON object" in reports[1]["text"]


def dossier_of(console, process, name):
    def ask():
        return console.ask("rule", pid=process.pid, name=name)
    wait_until(ask)
    return ask()["rule"]


def test_a_rule_tells_of_its_keys_and_of_how_its_actions_ended(start):
    console = one_liner(
        start, "-trigger", "n > 0", "--per", "host", "--on-change", "--cooldown", "1h", "-event",
        script('[ "$SETSUNA_KEY" = a ]'), "-query", "select 1 from pipe where lost is null",
        records=[{"host": "a", "n": 1}, {"host": "b", "n": 1}, {"host": "a", "n": 0}])
    wait_until(lambda: console.total("rule", "actions_succeeded") == 2
               and console.total("rule", "actions_failed") == 1)
    rule = dossier_of(console, console.process, "pipe")
    assert [(each["key"], each["phase"]) for each in rule["keys"]["first"]] == [
        ("b", "firing"), ("a", "cooling")]
    assert [(each["key"], each["state"], each["outcomes"][0]["state"]) for each in rule["events"]
            ] == [("a", "resolved", "succeeded"), ("b", "firing", "failed"),
                  ("a", "firing", "succeeded")]
    assert "status 1" in rule["events"][1]["outcomes"][0]["cause"]
    assert rule["missing_columns"] == ["lost"] and "cost per record" in rule["queries"][0]["plan"]


@pytest.mark.parametrize("options, phase", [
    (["--cooldown", "1h"], "firing"), (["--for", "1h"], "pending"), (["--absent", "1h"], "quiet"),
    (["--every", "20ms", "--on-change", "-query", "select 1"], "firing")])
def test_another_process_tells_of_its_rule(start, options, phase):
    console = one_liner(start)
    other = start("-stream", "other", *options)
    other.send("1\n")
    wait_until(lambda: count("other") == 1)
    wait_until(lambda: [phase] == [
        key["phase"] for key in dossier_of(console, other, "other")["keys"]["first"]])
    assert [each["pid"] for each in console.ask("overview")["processes"]] == [
        console.process.pid, other.pid]
    assert console.ask("sql", sql="select * from other, pipe")["rows"] != []
    assert other.stop().status == 0
    assert len(console.ask("overview")["processes"]) == 1
    assert console.process.stop().status == 0 and not database_folders()


def test_a_reload_changes_what_is_shown(start):
    logs = Alisa(start, "<stream a> | <rule first> | </rule> | </stream>")
    with open("setsuna.conf") as file:
        config("query_timeout 50ms | " + file.read().replace("first", "second")
               + archive("", pattern="alisa"))
    logs.process.send_signal(signal.SIGHUP)
    logs.process.said("reloaded")
    logs.store({"title": "t"}, appId="a")
    assert [rule["name"] for rule in logs.ask("overview")["rule"]] == ["second"]
    assert "of 50ms" in logs.ask("sql", sql=ENDLESS + "select count(*) from n")["message"]


def test_the_pages_refuse_a_unit_that_could_be_minutes_or_months(start):
    console = one_liner(start)
    assert console.ask("task/add", sql="select 1 from pipe group time 5m")["status"] == "error"
    key = console.ask("task/add", sql="select count(*) c from pipe group time 1y")["key"]
    console.process.send(json_lines({"n": 1}, {"n": 2}))
    wait_until(lambda: [row["c"] for row in console.ask("task/rows", key=key)["rows"]] == [2])
    assert [row["c"] for row in console.process.finish().events if "c" in row] == [2]


def test_an_engine_that_is_held_up_is_seen(start):
    console = one_liner(start)
    # Nobody reads its output.
    console.process.send(json_lines(*[{"n": "x" * 1000}] * 500))
    wait_until(lambda: console.get("/healthz").status == 503)
    assert console.ask("overview")["is_stalled"] and console.metrics()
    assert console.ask("sql", sql="select count(*) > 1 from pipe")["rows"] == [["1"]]
    assert "held up" in console.ask("task/list")["message"]
    console.process.events(501)
    wait_until(lambda: console.get("/healthz").status == 200)
