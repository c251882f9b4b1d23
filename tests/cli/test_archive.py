import itertools
import shutil
import sqlite3
from pathlib import Path

import pytest

from admin import ALISA, Alisa
from archive_suite import ArchiveSuite, archive
from driver import ROOT, config, run, wait_until


class TestSqlite(ArchiveSuite):
    @pytest.fixture
    def store(self):
        numbers = itertools.count()
        return lambda: f"table t{next(numbers)}"


def database():
    return next(Path(".state").glob("setsuna/*/archive/log.db"))


def ask(sql):
    with sqlite3.connect(database()) as connection:
        return connection.execute(sql).fetchone()


@pytest.mark.parametrize("blocks, message", [
    ("<match> | type archive | </match>", "needs the key keep"),
    (archive("table ../x"), "names a file"),
    (archive("password x"), "need the key clickhouse"),
    (archive("clickhouse localhost"), "clickhouse: expected a URL"),
    (f"{archive('', '1d', 'a')} | {archive('', '2d')}", "keeps it for 1d")])
def test_mistakes(blocks, message):
    result = run("check", config(f"{ALISA.format('')} | {blocks}"))
    assert result.status == 2 and message in result.err


def test_a_search_without_an_archive_says_so(start):
    reply = Alisa(start, "<match> | type null | </match>").get("/monitor/appId/list").json
    assert not reply["success"] and "no output of the type archive" in reply["message"]


def test_logs_that_come_one_by_one_share_blocks(start):
    logs = Alisa(start, archive(""))
    for n in range(100):
        logs.store({"title": str(n)}, appId="a")
    assert ask("select count(*) from blocks")[0] <= 7
    assert logs.titles(appId="a", pageSize=100) == [str(n) for n in reversed(range(100))]


def test_expired_logs_leave_the_disk(start):
    logs = Alisa(start, archive("", keep="3s"))
    logs.store(*({"content": "x" * 1000} for _ in range(5000)), appId="a")
    assert ask("pragma page_count")[0] > 300
    wait_until(lambda: ask("pragma page_count")[0] < 30)
    assert ask("select count(*) from parts") == ask("select count(*) from names") == (0,)
    wait_until(lambda: not any(b"xxx" in path.read_bytes() for path in database().parent.iterdir()))


def test_an_archive_of_format_1_opens(start):
    shutil.copytree(ROOT / "tests/samples/archive-1", "state")
    logs = Alisa(start, "state_dir state | " + archive("", keep="36500d"))
    logs.store({"title": "new"}, appId="shop")
    rows = logs.search(appId="shop")["list"]
    assert [(row["title"], row["level"], row.get("fields")) for row in rows] == [
        ("new", None, None), ("支付失败", 4, {"order": 7}), ("started", 2, None)]
    assert logs.titles(appId="shop", keyword="7", host="web1") == ["支付失败"]
    assert logs.monitor("category", appId="shop", module="pay") == ["card"]


def test_a_later_format_is_left_as_it_is(start):
    logs = Alisa(start, archive(""))
    logs.store({}, appId="a")
    logs.process.stop()
    ask("pragma user_version = 2")
    before = database().read_bytes()
    logs = Alisa(start, archive("", keep="1ms"))
    assert logs.post({}, appId="a").text == "0"
    logs.process.said("its records wait")
    assert "format version 2" in logs.get("/monitor/appId/list").json["message"]
    logs.process.stop()
    assert database().read_bytes() == before
