import json
import signal

import pytest

from driver import config, curl, forward, run

MANUAL = "sql=select *,count(id) as count,dist(id) from test group by type"
FILE = ("<source> | type forward | port 0 | </source> | <admin> | port 0 | </admin> | "
        "<rollup> | sql select a from fixed | </rollup> | "
        "<match merged.**> | type stdout | </match>")


class Daemon:
    def __init__(self, start):
        self.process = start("run", config(FILE))
        self.port, self.admin = self.process.port(), self.process.port()

    def ask(self, action, *options):
        return json.loads(curl(*options, f"127.0.0.1:{self.admin}/api/{action}"))

    def add(self, sql):
        return self.ask("task/add", "--data-urlencode", f"sql={sql}")

    def send(self):
        assert forward(self.port, "app.test", [{"id": 1, "type": "a"}])


def test_the_manuals_lines(start):
    daemon = Daemon(start)
    added = daemon.ask("task/add", "-d", MANUAL)
    assert list(added) == ["status", "key", "saveAs", "sql"]
    assert (added["status"], added["saveAs"], len(added["key"])) == ("ok", "test", 16)
    assert daemon.add(MANUAL[4:].replace(" ", "\n ") + " group time 1 minute;") == added
    assert daemon.ask("task/list")["sql"][added["key"]] == added["sql"]
    daemon.send()
    assert daemon.ask("server/stats")["data"]["records"] == 1
    assert daemon.ask("server/reload") == {"status": "ok"}
    assert daemon.ask("task/remove", "-d", MANUAL) == {"status": "ok"}
    assert daemon.process.event()["count"] == 1
    assert added["key"] not in daemon.ask("task/list")["sql"]


def test_sql_that_curl_sends_as_it_was_typed(start):
    reply = Daemon(start).ask("task/add", "-d",
                              "sql=select a from t where a + b %2B c = 1 && p like '%admin%404%'")
    assert "a + b + c = 1 AND p LIKE '%admin%404%'" in reply["sql"]


def test_tasks_and_their_pauses_outlast_a_kill(start):
    daemon = Daemon(start)
    key = daemon.add("select count(*) from test")["key"]
    daemon.send()
    assert daemon.ask("task/pause", "-d", f"key={key}")["status"] == "ok"
    daemon.send()
    daemon.process.send_signal(signal.SIGKILL)
    daemon.process.wait()
    daemon = Daemon(start)
    daemon.send()
    assert [task["state"] for task in daemon.ask("task/list")["tasks"]] == ["running", "paused"]
    assert daemon.ask(f"task/start?key={key}")["status"] == "ok"
    daemon.send()
    assert daemon.process.stop().column("count") == [2]


@pytest.mark.parametrize("sql, part", [
    ("select a from t group time 3m", "TIME 3month"),
    ("SELECT COUNT(*) AS `n` FROM `t` WHERE `a`=1 && `b`=a||c GROUP TIME '-'", "AND b = a || c"),
    ("select 2024 as year, a as b, c as a from t group by year, b", "BY year, b"),
    ('select "for", a.b, -x, `a b` from my-app.1st group by a % 2 save as 1%Y.b', '"my-app"'),
    ("select max(_id), _id from t where a not like 'x' and b between 1 and 2", "_id_2")])
def test_the_sql_of_a_reply_is_the_same_task(start, sql, part):
    daemon = Daemon(start)
    added = daemon.add(sql)
    assert part in added["sql"] and daemon.add(added["sql"]) == added


@pytest.mark.parametrize("action, form, words", [
    ("task/add", "sql=select a from t where", "syntax error"),
    ("task/add", "sql=select a from t where a & b", "no parameter"),
    ("task/add", "sql=select a from t where a in (" + "1," * 30000 + "1)", "limit of 64 KiB"),
    ("task/add", "rollup=other&sql=select a from t", "no rollup other"),
    ("task/pause", "key=0", "no such task"),
    ("task/remove", "sql=select a from fixed", "the configuration has"),
    ("task/other", "", "unknown action: task/other")], ids=lambda text: text[:40])
def test_failures(start, action, form, words):
    daemon = Daemon(start)
    reply = daemon.ask(action, "-d", form)
    assert reply["status"] == "error" and words in reply["message"]
    assert len(daemon.ask("task/list")["tasks"]) == 1


def status_of(port, *headers):
    options = [word for header in headers for word in ("-H", header)]
    return int(curl("-o", "reply", "-w", "%{http_code}", *options,
                    f"127.0.0.1:{port}/api/task/list"))


def test_who_may_ask(start):
    port = start("--admin", "0").port()
    assert status_of(port) == status_of(port, f"Host: localhost:{port}") == 200
    assert status_of(port, "Host: example.com") == 403
    assert status_of(port, "Origin: http://example.com") == 403
    port = start("--admin", "127.0.0.1:0", "--token", "t").port()
    assert (status_of(port), status_of(port, "Authorization: Bearer t")) == (401, 200)
    for arguments in [("--admin", "0.0.0.0:0"),
                      ("check", config(FILE.replace("<admin>", "<admin> | bind 0.0.0.0")))]:
        assert "needs a token" in run(*arguments).err


def test_a_one_liner_has_tasks_beside_its_rule(start):
    process = start("--admin", "0", "-trigger", "COLUMN0 > 1")
    curl("-d", "sql=select sum(column0) s from pipe group time none",
         f"127.0.0.1:{process.port()}/api/task/add")
    process.send("1\n2\n")
    match, row = process.finish().events
    assert (match, row["s"]) == ({"COLUMN0": "2"}, 3)
