import os
import time

import pytest

from admin import Alisa, Reply
from archive_suite import ArchiveSuite, archive
from driver import free_port, wait_until


def ask(server, query):
    reply = Reply(server.port, "/?password=s3cret", query)
    assert reply.status == 200, reply.text
    return reply.text.strip()


@pytest.fixture
def table():
    return f"t{os.urandom(4).hex()}"


def keys(server, table):
    return f"clickhouse {server.url} | table {table} | username default | password s3cret"


class TestClickHouse(ArchiveSuite):
    @pytest.fixture
    def store(self, clickhouse):
        return lambda: keys(clickhouse, f"t{os.urandom(4).hex()}")


def test_the_table_has_the_manuals_columns(start, clickhouse, table):
    logs = Alisa(start, archive(keys(clickhouse, table)))
    logs.store({"subCategory": "s", "level": 4, "logTime": 7}, appId="a")
    assert ask(clickhouse, "SELECT length(id), idc, host, env, app_id, trace_id, module, category, "
               "sub_category, filter1, filter2, file, position, level, tag, title, content, remarks"
               f", log_time, now() - store_time < 60 FROM {table}").replace("\\N", "").split() == [
        "32", "a", "s", "4", "7", "1"]
    assert "ENGINE = MergeTree" in ask(clickhouse, f"SHOW CREATE TABLE {table}")


def test_days_that_have_expired_are_dropped(start, clickhouse, table):
    logs = Alisa(start, archive(keys(clickhouse, table), keep="8s"))
    logs.store({}, appId="new")
    long_ago = int(time.time() - 3 * 86400) * 1000
    ask(clickhouse, f"INSERT INTO {table} (app_id, store_ms) VALUES ('old', {long_ago})")
    wait_until(lambda: ask(clickhouse, f"SELECT app_id FROM {table}") == "new")


def test_anothers_table_is_left_alone(start, clickhouse, table):
    ask(clickhouse, f"CREATE TABLE {table} (id Nullable(String)) ENGINE = Memory")
    logs = Alisa(start, archive(keys(clickhouse, table)))
    logs.post({}, appId="a")
    logs.process.said("name another with the key table")


def test_a_server_that_is_away_is_named_without_its_secret(start):
    logs = Alisa(start, archive(f"clickhouse http://me:s3cret@127.0.0.1:{free_port()}"))
    assert logs.post({}, appId="a").text == "0"
    message = logs.get("/monitor/appId/list").json["message"]
    assert "clickhouse http://127.0.0.1" in message
    assert "s3cret" not in message + logs.process.stop().err
