import gzip
import json
import time
from pathlib import Path

import pytest

from admin import ALISA, Alisa, Reply
from archive_suite import archive
from driver import config, run, sql, wait_until

PRINT = "<match> | type stdout | </match>"
PRINT_ALL = f"{PRINT} | <label @ERROR> | {PRINT} | </label>"
BATCH = {"idc": "i", "env": "e", "host": "h", "appId": "a"}


def test_each_entry_has_what_its_batch_says(start):
    logs = Alisa(start, PRINT)
    reply = logs.post({"title": "t", "logTime": 5, "more": [1]}, {"host": "own", "logTime": 0}, {},
                      **BATCH, token="secret", unknown={"a": 1})
    assert (reply.status, reply.text) == (200, "0")
    first, second, third = logs.process.events(3)
    assert first == {"title": "t", "more": [1], "logTime": 5, **BATCH}
    for record in second, third:
        assert abs(record.pop("logTime") - time.time() * 1000) < 20000
    assert (second, third) == ({**BATCH, "host_2": "own"}, BATCH)


def test_a_datagram_may_be_as_large_as_any(start):
    logs = Alisa(start, PRINT)
    empty = json.dumps({"logs": [{"content": ""}], **BATCH})
    logs.datagram(empty.replace('""', '"' + "x" * (65507 - len(empty)) + '"'))
    assert len(logs.process.event()["content"]) == 65507 - len(empty)


@pytest.mark.parametrize("spell", [
    lambda text: b"\xef\xbb\xbf" + text, lambda text: text.replace(b" ", b"\r\n\t") + b"\n",
    gzip.compress])
def test_a_batch_as_it_may_be_saved(start, spell):
    logs = Alisa(start, PRINT)
    body = spell('{ "logs": [ {"title": "日志", "logTime": 1} ], "appId": 7 }'.encode())
    assert Reply(logs.http, "/log/input", body).text == "0"
    assert logs.process.event() == {"title": "日志", "logTime": 1, "appId": 7}


@pytest.mark.parametrize("body, cause", [
    ("", "not JSON"), ('{"token": "secret", "logs": [{}', "not JSON"), ("[]", "not a JSON object"),
    ('{"token": "secret"}', "no array named logs"), ('{"logs": {}}', "no array named logs"),
    ('{"token": secret, "logs": []}', "not JSON"),
    ('{"appId": [], "logs": []}', "its appId is not a text"), ('{"logs": []}{}', "follows")])
def test_a_bad_batch_is_refused_without_its_text(start, body, cause):
    logs = Alisa(start, PRINT_ALL)
    reply = Reply(logs.http, "/log/input", body)
    assert reply.status == 400 and cause in reply.text
    logs.datagram(body)
    result = logs.process.stop()
    assert result.err.count(cause) == 2 and "secret" not in result.err + reply.text
    assert result.out == ""


def test_a_bad_entry_costs_only_itself(start):
    logs = Alisa(start, PRINT_ALL)
    assert logs.post({"n": 1}, "text", {"n": float("nan")}, None, {"n": 2}, appId="a").text == "0"
    records = logs.process.events(5)
    assert [each["message"] for each in records[:3]] == ['"text"', '{"n": NaN}', "null"]
    assert [each["n"] for each in records[3:]] == [1, 2]


def test_tokens_are_checked_for_each_app_and_never_stored(start):
    logs = Alisa(start, archive(""), "app_token my shop s3cret-1 | app_token pay s3cret-2")
    for app, token in [("pay", "s3cret-1"), ("pay", None), ("other", "s3cret-1"), (None, "")]:
        assert logs.post({"title": "no"}, appId=app, token=token).status == 403
        logs.datagram(json.dumps({"appId": app, "token": token, "logs": [{"title": "no"}]}))
    twice = '{"appId": "pay", "token": "s3cret-2", "logs": [{}], "appId": "my shop"}'
    assert Reply(logs.http, "/log/input", twice).status == 403
    logs.store({"title": "yes", "appId": "my shop", "token": "s3cret-2"}, appId="pay",
               token="s3cret-2")
    logs.store({"title": "mine"}, appId="my shop", token="s3cret-1")
    assert (logs.titles(appId="pay"), logs.titles(appId="my shop")) == (["yes"], ["mine"])
    assert "s3cret" not in logs.process.stop().err
    assert not any(b"s3cret" in path.read_bytes() for path in Path(".state").rglob("*.*"))


def test_one_token_for_the_apps_that_have_none(start):
    logs = Alisa(start, PRINT, "token all | app_token pay own")
    assert [logs.post({}, appId=app, token="all").status for app in ["x", "pay"]] == [200, 403]
    assert logs.post({"appId": "pay"}, token="all").status == 403


def test_an_entrys_token_is_kept_unless_it_is_the_batchs(start):
    logs = Alisa(start, PRINT_ALL)
    logs.post({"token": "s3cret", "n": float("nan")}, {"token": "other"}, token="s3cret")
    result = logs.process.stop()
    assert "s3cret" not in result.out + result.err and result.events[1]["token"] == "other"


def test_a_letter_that_is_cut_in_two_loses_no_log(start):
    logs = Alisa(start, PRINT)
    assert Reply(logs.http, "/log/input", b'{"logs": [{"title": "\xe6\x97\xa5\xe5"}]}').text == "0"
    assert logs.process.event()["title"] == "日\ufffd"


def test_a_small_batch_cannot_stand_for_huge_records(start):
    assert Alisa(start, PRINT).post(*[{}] * 10000, host="h" * 30000).status == 413


def test_other_requests(start):
    logs = Alisa(start, PRINT)
    assert [Reply(logs.http, *request).status for request in [["/log/input"], ["/", "{}"]]] == [
        405, 404]
    assert logs.post().text == "0"


def test_rules_and_rollups_read_entries_at_their_own_times(start):
    logs = Alisa(start, "<stream app> | from alisa | <rule> | trigger level >= 4 | </rule> | "
                 "</stream> | <rollup> | timezone UTC | flush_interval 50ms | "
                 "sql select count(*) as n from app group time 1h | </rollup> | "
                 "<match {alert,merged}.**> | type stdout | </match>")
    hour = int(time.time() // 3600 - 1) * 3600
    logs.post({"level": 4, "logTime": hour * 1000}, {"level": 2, "logTime": hour * 1000}, appId="a")
    event, row = logs.process.events(2)
    assert event["record"]["appId"] == "a" and row["n"] == 2 and f"_{hour}_" in row["_id"]
    wait_until(lambda: sql("select count(*) n from app") == [{"n": 2}])


def test_its_ports_are_claimed():
    source = ALISA.format("").replace("udp_port 0", "")
    result = run("check", config(f"{source} | <source> | type udp | port 8500 | </source>"))
    assert "UDP port 8500 is taken" in result.err
