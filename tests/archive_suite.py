"""What every store of the archive must do. A subclass has the fixture `store`, which gives the keys
of a new one."""

import random
import re
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

from admin import Alisa
from driver import config, json_lines, run, wait_until

BATCH_KEYS = ["idc", "host", "env", "appId"]
ENTRY_KEYS = ["traceId", "module", "category", "subCategory", "filter1", "filter2", "file",
              "position", "level", "tag", "title", "content", "remarks", "logTime"]
FILTERS = [*BATCH_KEYS, "traceId", "module", "category", "subCategory", "filter1", "filter2", "tag"]
SEARCHED = ["title", "content", "remarks", "filter1", "filter2"]
ODD = ["it's", 'a"b', "a\\", "\\'", "50%", "a_b", "a-b", "日志", "志", "\t\n", "\0", "' OR ''='",
       "A", "a", "?", "\\N", "NULL", "😀", " "]


def archive(store, keep="1d", pattern=""):
    return f"<match {pattern}> | type archive | keep {keep} | flush_interval 0 | {store} | </match>"


def matches(log, wanted):
    keyword = wanted.get("keyword", "")
    return (all(log[key] == wanted[key] for key in [*FILTERS, "level"] if key in wanted)
            and wanted.get("logTimeStart", 0) <= log["logTime"] < wanted.get("logTimeEnd", 2**62)
            and (not keyword or any(keyword in (log[key] or "") for key in SEARCHED)))


class ArchiveSuite:
    @pytest.fixture
    def logs(self, start, store):
        return Alisa(start, archive(store()))

    def test_a_row_has_the_manuals_fields_in_order(self, logs):
        entry = {key: f"the {key}" for key in ENTRY_KEYS} | {"level": 3, "logTime": 1640970061000}
        batch = {key: f"the {key}" for key in BATCH_KEYS}
        logs.store(entry, {"id": "mine", "title": "", "logTime": 5}, **batch)
        reply = logs.get("/monitor/log/list", appId="the appId", logTimeStart=0, host="", level=0,
                         logTimeEnd=1640970061001, pageIndex=0, pageSize=50, keyword="").json
        data = reply.pop("data")
        assert reply == {"success": True, "code": 0, "message": "success"} and data["total"] == 2
        full, bare = data["list"]
        assert list(full) == ["id", *BATCH_KEYS, *ENTRY_KEYS]
        assert re.fullmatch("[0-9a-f]{32}", full.pop("id")) and full == batch | entry
        assert bare == dict.fromkeys(ENTRY_KEYS) | batch | {"id": "mine", "title": "", "logTime": 5}

    @pytest.mark.parametrize("parameters, message", [
        ({}, "appId null"), ({"appId": "a", "level": "high"}, "level: "),
        ({"appId": "a", "pageSize": 10001}, "pageSize: "),
        ({"appId": "a", "pageIndex": -1}, "pageIndex: "),
        ({"appId": "a", "pageIndex": 20001}, "pages end at row 1000000")])
    def test_a_failure_is_in_the_envelope(self, logs, parameters, message):
        reply = logs.get("/monitor/log/list", **parameters).json
        assert reply.pop("message").startswith(message)
        assert reply == {"success": False, "code": -1, "data": None}

    def test_numbers_may_be_texts_or_have_a_point(self, logs):
        logs.store({"level": 3.0, "logTime": 1640970061000.75},
                   {"level": "3", "logTime": "1640970061000"}, appId="a")
        rows = logs.search(appId="a", level=3)["list"]
        assert [(row["logTime"], row.get("fields")) for row in rows] == [(1640970061000, None)] * 2

    def test_it_is_empty_before_its_first_record(self, logs):
        assert logs.search(appId="a") == {"total": 0, "list": []} and logs.monitor("appId") == []

    def test_a_keyword_never_reaches_into_another_app_or_time(self, logs):
        for key in SEARCHED:
            logs.store({key: "a needle", "logTime": 10}, {key: "needle", "logTime": 20}, appId=key)
        logs.store({"title": "nee", "file": "needle", "tag": "needle"}, {"title": "dle"},
                   appId="no")
        for key in SEARCHED:
            assert logs.search(appId=key, keyword="needle", logTimeEnd=20)["total"] == 1
        for keyword in ["needle", "NEE", "n_e", "%"]:
            assert logs.search(appId="no", keyword=keyword)["total"] == 0

    def test_random_searches_of_odd_texts(self, logs):
        rng = random.Random(9)

        def text():
            return rng.choice([None, "", *ODD[:3], rng.choice(ODD), "".join(rng.sample(ODD, 2))])

        model = []
        for size in [1, 1, 2, 1, 300, 1, 5, 9000, 3, 40, 1, 1, 700]:
            batch = {key: text() for key in BATCH_KEYS} | {"appId": rng.choice(ODD[:4])}
            entries = [{key: text() for key in ENTRY_KEYS}
                       | {"id": str(len(model) + n), "level": rng.choice([None, -1, 1, 4, 30]),
                          "logTime": rng.randint(1, 300)} for n in range(size)]
            logs.store(*entries, **batch)
            model += [batch | entry for entry in entries]
        model.sort(key=lambda log: (log["logTime"], int(log["id"])), reverse=True)

        found = 0
        for _ in range(120):
            like = rng.choice(model)
            keys = ["appId", *rng.sample([*FILTERS, "level"], rng.randint(0, 2))]
            wanted = {key: like[key] for key in keys if like[key]}
            if rng.random() < 0.6:
                wanted["keyword"] = rng.choice(ODD)
            if rng.random() < 0.5:
                wanted["logTimeStart"], wanted["logTimeEnd"] = sorted(rng.sample(range(1, 302), 2))
            size, number = rng.choice([1, 7, 50, 5000]), rng.choice([1, 1, 2, 5])
            hits = [log for log in model if matches(log, wanted)]
            page = logs.search(**wanted, pageSize=size, pageIndex=number)
            assert page == {"total": len(hits), "list": hits[(number - 1) * size:][:size]}, wanted
            found += bool(page["list"])
        assert found > 60

        for key, parents in [("appId", []), ("env", []), ("idc", []), ("host", ["idc"]),
                             ("module", ["appId"]), ("category", ["appId", "module"]),
                             ("subCategory", ["appId", "module", "category"])]:
            for like in rng.sample(model, 5):
                wanted = {parent: like[parent] for parent in parents if like[parent]}
                names = {log[key] for log in model if log[key] and matches(log, wanted)}
                assert logs.monitor(key, **wanted) == sorted(names, key=str.encode)

        steps = logs.ask("logs/histogram", logTimeStart=5, logTimeEnd=205, step=50, keyword="a")
        assert {(step, level): count for step, levels in steps["steps"]
                for level, count in enumerate(levels) if count} == Counter(
            ((log["logTime"] - 5) // 50, log["level"] if log["level"] in (1, 4) else 0)
            for log in model if matches(log, dict(logTimeStart=5, logTimeEnd=205, keyword="a")))

    def test_lists_tell_hyphens_from_levels(self, logs):
        logs.store({"module": "c", "category": "one"}, appId="a-b", env="test", idc="x", host="h")
        logs.store({"module": "b-c", "category": "two"}, appId="a")
        assert logs.monitor("category", appId="a-b", module="c") == ["one"]
        assert (logs.monitor("appId"), logs.monitor("env")) == (["a", "a-b"], ["test"])
        assert logs.monitor("host", idc="unknown") == []

    def test_other_records_lose_no_field(self, start, store):
        blocks = archive(store())
        records = [{"message": "m", "host": "h", "level": "Warning", "n": 1.50, "o": {"k": ['"']}},
                   {"path": "C:\\x", "severity": 3, "logTime": "soon", "none": None, "fields": 1}]
        source = "<source> | type stdin | format json | tag sys.web | </source>"
        began = time.time() * 1000 - 1
        assert run("run", config(f"{source} | {blocks}"), input=json_lines(*records)).err == ""
        logs = Alisa(start, blocks)
        second, first = ({key: value for key, value in row.items() if value and key != "id"}
                         for row in logs.search(appId="sys.web")["list"])
        assert began <= first.pop("logTime") <= second.pop("logTime") <= time.time() * 1000
        assert first == {"appId": "sys.web", "tag": "sys.web", "host": "h", "content": "m",
                         "level": 3, "fields": {"level": "Warning", "n": 1.5, "o": {"k": ['"']}}}
        assert second == {"appId": "sys.web", "tag": "sys.web", "level": 4, "fields": records[1]}
        totals = [logs.search(appId="sys.web", keyword=each)["total"] for each in [":\\x", "path"]]
        assert totals == [1, 0]

    def test_a_keyword_is_literal_in_nested_values_too(self, logs):
        logs.store({"request": {"path": 'C:\\tmp "日"', "k\\": [12.5, {"a": "b\\"}, None]}},
                   appId="a")
        found = [keyword for keyword in ["C:\\t", '"日"', "12.5", "b\\", "path", "\\\\", "null", ","]
                 if logs.search(appId="a", keyword=keyword)["total"]]
        assert found == ["C:\\t", '"日"', "12.5", "b\\"]

    def test_long_texts_are_whole_but_for_the_pages(self, logs):
        logs.store({"content": "x" * 300000, "more": "y" * 300000}, appId="a")
        (whole,), (shown,) = logs.search(appId="a")["list"], logs.ask("logs/page")["list"]
        assert (whole["content"], whole["fields"]) == ("x" * 300000, {"more": "y" * 300000})
        assert shown["content"] == "x" * 100000 + "… (cut short)"
        assert shown["fields"]["as JSON"].endswith("y… (cut short)")

    def test_logs_expire_by_their_arrival(self, start, store):
        logs = Alisa(start, archive(store(), keep="2s"))
        logs.store({"title": "old", "logTime": 4000000000000, "module": "gone"}, appId="a")
        assert logs.titles(appId="a") == ["old"]
        wait_until(lambda: not logs.titles(appId="a"))
        logs.store({"title": "new", "logTime": 1}, appId="a")
        assert logs.titles(appId="a") == ["new"] and logs.monitor("module", appId="a") == []

    def test_a_chunk_that_is_sent_again_is_stored_once(self, start, store):
        blocks = archive(store())
        logs = Alisa(start, blocks.replace("flush_interval 0", "flush_interval 1h"))
        assert logs.post({"title": "a"}, {"title": "b"}, appId="a").text == "0"
        logs.process.send_signal(signal.SIGKILL)
        logs.process.wait()
        (state,) = Path(".state/setsuna").iterdir()
        shutil.copytree(state, "saved")
        for _ in range(2):
            shutil.rmtree(state / "buffers")
            shutil.copytree("saved", state, dirs_exist_ok=True)
            logs = Alisa(start, blocks)
            wait_until(lambda: logs.total("output", "sent") == 2)
            assert logs.titles(appId="a") == ["b", "a"]
            logs.process.stop()

    def test_two_archives_are_searched_as_one(self, start, store):
        where = "<filter> | type where | condition level {} 3 | </filter>".format
        logs = Alisa(start, f"<filter> | type copy | {where('>')} | {archive(store(), '90d')} | "
                     f"</filter> | {where('<=')} | {archive(store())}")
        logs.store(*({"title": str(n), "level": 3 + n % 2, "logTime": n, "module": str(n % 2)}
                     for n in range(1, 8)), appId="a")
        assert logs.titles(appId="a", pageSize=3, pageIndex=2) == ["4", "3", "2"]
        assert logs.search(appId="a")["total"] == 7 and logs.monitor("module") == ["0", "1"]
