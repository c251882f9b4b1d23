"""The language of rollups, through the one-liner."""

import random
import sqlite3
import time
from datetime import datetime
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from driver import json_lines, run

FIVE = [{"id": n + 1, "title": title, "time": f"2016-05-01 20:{clock}"} for n, (title, clock)
        in enumerate(zip("aaaab", ["20:10", "20:20", "21:10", "21:20", "21:30"]))]


def roll(sql, records=FIVE, *options, zone="Asia/Shanghai"):
    Path("in").write_text(json_lines(*records))
    with open("in") as file:
        return run("--format", "json", "--timezone", zone, "--rollup", sql, *options, input=None,
                   stdin=file)


def results(sql, records=FIVE):
    result = roll(sql, records)
    assert (result.status, result.err) == (0, "")
    return [{name: value for name, value in row.items() if not name.startswith("_")}
            for row in result.events]


def test_the_five_rows_of_easytotals_manual():
    sql = "select *, count(*), dist(title) as dist_title, first(id) as first_id from pipe"
    assert roll(sql).events == [
        {"_id": "1i_1462105200_default", "_group": 201605012020, "_version": 2, **FIVE[1],
         "_time": "2016-05-01T20:20:00+08:00", "count": 2, "dist_title": 1, "first_id": 1},
        {"_id": "1i_1462105260_default", "_group": 201605012021, "_version": 3, **FIVE[4],
         "_time": "2016-05-01T20:21:00+08:00", "count": 3, "dist_title": 2, "first_id": 3}]
    assert results(sql + " group time 1d save as test_per_1d", FIVE[::-1]) == [
        {**FIVE[4], "count": 5, "dist_title": 2, "first_id": 1}]


@pytest.mark.parametrize("items, row", [
    ("sum(id), count(nothing)", {"id": 15, "nothing": 5}),
    ("sum(id), avg(id), ID", {"sum_id": 15, "avg_id": 3, "ID": 5}),
    ("percentile(id, 50), percentile(id, 90)", {"percentile_id_50": 3, "percentile_id_90": 4.6}),
    ("dist(id, title), count(distinct title)", {"id_title": 5, "title": 2}),
    ("list(title) l, listcount(title) c", {"l": ["a", "b"], "c": {"a": 4, "b": 1}}),
    ("*, exclude(time), exclude(TITLE)", {"id": 5}),
    ("sum(id * 2) / count(*) as m, 3 * avg(id / 9) as n", {"m": 6, "n": 1}),
    ("count(nullif(title, 'a')) n, last(id + 1e9 + 0.123456) l", {"n": 1, "l": 1000000005.123456}),
    ("count(*) filter (where id > 3), rate(id)", {"count": 2, "id": 0.05})])
def test_results_and_their_names(items, row):
    assert results(f"select {items} from pipe group time none") == [row]


@pytest.mark.parametrize("clauses, rows", [
    ("count(*) from pipe group by title having count > 1", [{"title": "a", "count": 4}]),
    ("id % 2 as odd, sum(id) s from pipe group by odd", [{"odd": 0, "s": 6}, {"odd": 1, "s": 9}]),
    ("upper(title) as t from pipe group by 1", [{"t": "A"}, {"t": "B"}])])
def test_groups(clauses, rows):
    assert results(f"select {clauses} group time 1h") == rows


@pytest.mark.parametrize("condition, ids", [
    ("id=1 or (`title`='a' and (id=2 or id=5))", [1, 2]),
    ("id not in (2,4) and id in (1,2,3)", [1, 3]),
    ("id % 2 = 1 and id >> 1 = 1 or id << 1 = 4", [2, 3]),
    ("id / id = 1 and id - 1 <> 1 and id * id <= 9 and id + 1 >= 2", [1, 3]),
    ("from_unixtime(1462105200 + id, '%Y-%m-%D %H:%i:%s') = 2016-05-01 20:20:04", [4]),
    ("time < 2016/05/02 && from_unixtime(1462105200, '%Y-%m') = 2016-05 && id = 1", [1]),
    ("unix_timestamp(time) >= 1462105280", [4, 5])])
def test_where(condition, ids):
    assert results(f"select list(id) from pipe where {condition} group time 1y") == [{"id": ids}]


@pytest.mark.parametrize("sql, words", [
    ("id from pipe group time 3m", "write min or month"),
    ("id from pipe group time 5", "its unit must be"),
    ("id from pipe group time 36h", "from 1 to 24"),
    ("id from pipe group time 1h, 1 hour", "twice"),
    ("id from pipe order by id", 'found "order"'),
    ("id from pipe where a where b", "WHERE is given twice"),
    ("id from pipe where a > 10s", 'found "10s"'),
    ("id from pipe where sum(a) > 1", "HAVING tests those"),
    ("id from pipe save as a, b", "more names than"),
    ("id from pipe save as a%Q", "a name has"),
    ("id from pipe where a = 1 || b > 2", "write OR"),
    ("id from pipe group by a collate nocase", "no COLLATE"),
    ("count(unknown(a)) from pipe", "no such function"),
    ("id from other", "the only table is pipe"),
    ("sum(max(a)) from pipe", "another aggregate"),
    ("sum(*) from pipe", "takes one field"),
    ("unknown(a) from pipe", "no such function"),
    ("exclude(a) from pipe", "out of *"),
    ("a as _id from pipe", "_id already"),
    ("(select 1) from pipe", "no subquery"),
    ("from_unixtime(a, '%Q') from pipe", "has no %Q")])
def test_what_cannot_be_read_is_refused(sql, words):
    result = roll("select " + sql)
    assert result.status == 2 and words in result.err


def test_the_rows_of_several_tasks_have_their_tags():
    result = roll("select id from pipe save as a", FIVE[:1], "--rollup", "select 1 from pipe")
    assert result.column("_tag") == ["merged.default.a", "merged.default.pipe"]


def test_no_rule_goes_with_it():
    assert "-event has no meaning" in roll("select a from pipe", FIVE, "-event", "true").err


def test_no_two_groups_share_an_id():
    values = [None, "", "%null", "a_b", "a", "b_c", "c", "a%5Fb", 1, "1", "'1'", 0.1, 0.1 + 1e-17,
              0.1 + 2e-17]
    records = [{"a": a, "b": b, "time": 1e9} for a in values for b in values]
    ids = roll("select count(*) from pipe group by a, b", records).column("_id")
    assert len(set(ids)) == len(ids) == len(set(values)) ** 2


@pytest.mark.parametrize("span, group, start", [
    ("30s", 20160501202130, "05-01T20:21:30"), ("7 minutes", 201605012021, "05-01T20:21:00"),
    ("90M", 201605011930, "05-01T19:30:00"), ("7h", 2016050114, "05-01T14:00:00"),
    ("2d", 2016121, "04-30T00:00:00"), ("week", 201617, "04-25T00:00:00"),
    ("3month", 201604, "04-01T00:00:00"), ("'1y'", 2016, "01-01T00:00:00")])
def test_spans(span, group, start):
    [row] = roll(f"select id from pipe group time {span}", FIVE[4:]).events
    assert (row["_group"], row["_time"]) == (group, f"2016-{start}+08:00")


@pytest.mark.parametrize("zone", ["America/New_York", "America/Havana", "America/Santiago",
                                  "Australia/Lord_Howe", "Asia/Kathmandu"])
@pytest.mark.parametrize("span, place", [
    ("30min", lambda t: (t.date(), t.hour, t.minute // 30, t.utcoffset())),
    ("1d", lambda t: t.date()), ("1w", lambda t: t.isocalendar()[:2]),
    ("1month", lambda t: (t.year, t.month))])
def test_periods_follow_the_clocks(zone, span, place):
    seconds = range(1798000200, 1798000200 + 380 * 86400, 1800)
    periods = [list(run) for _, run in groupby(
        seconds, lambda second: place(datetime.fromtimestamp(second, ZoneInfo(zone))))]
    records = [{"time": second} for second in seconds]
    random.Random(8).shuffle(records)
    rows = roll(f"select min(time) a, max(time) b from pipe group time {span}", records,
                zone=zone).events
    assert [(row["a"], row["b"]) for row in rows] == [(run[0], run[-1]) for run in periods]
    assert len({row["_id"] for row in rows}) == len(rows)


def test_a_record_with_a_bad_time_or_a_failure_costs_only_itself():
    records = [{"at": 60, "j": "1"}, {"at": "soon", "j": "1"}, {"at": 61, "j": "{"}]
    result = roll("select count(*) from pipe where json(j)", records, "--time", "at")
    assert result.column("count") == [1] and "2 records not counted: its at cannot" in result.err


def test_a_misspelled_field_is_reported():
    assert "did you mean title?" in roll("select dist(titel) from pipe").err


def test_a_pipes_row_comes_when_its_period_is_over_and_again_for_a_late_record(start):
    process = start("--format", "json", "--rollup",
                    "select sum(v), last(v) l from pipe group time 1min, none")
    began = time.monotonic()
    process.send(json_lines({"time": 62, "v": 1}, {"time": 61, "v": 2}))
    first = process.event()
    assert time.monotonic() - began >= 2 and (first["v"], first["l"]) == (3, 1)
    process.send(json_lines({"time": 60, "v": 4}))
    assert process.event() == {**first, "v": 7, "_version": 3}
    assert process.finish().column("_group") == [0]


AGGREGATES = {"count(*)": "count(*)", "count(a)": "count(*)", "sum(a)": "sum(a)",
              "avg(a + b)": "avg(a + b)", "min(b)": "min(b)", "max(k)": "max(k)",
              "dist(a)": "count(distinct a)", "max(a) - min(b)": "max(a) - min(b)",
              "dist(b, k)": "count(distinct b || k)",
              "last(b)": "max(time * 100 + b) % 100", "first(b)": "min(time * 100 + b) % 100",
              "sum(b) filter (where a > 0)": "sum(b) filter (where a > 0)"}
CONDITIONS = ["1", "a > 0", "k = 'x' or b < 9", "a is null", "b % 3 = 1 and k in ('x', 'y')"]


@pytest.mark.parametrize("seed", range(25))
def test_it_agrees_with_sqlite_in_any_order_and_batching(start, seed):
    rng = random.Random(seed)
    records = [{"time": 1800000000 + second, "a": rng.choice([None, *range(-4, 9)]),
                "b": rng.randrange(30), "k": rng.choice("xyz")}
               for second in rng.sample(range(9000), 400)]
    items = rng.sample(sorted(AGGREGATES), 4)
    keys = rng.sample(["k", "a", "b % 4"], rng.randrange(3))
    where, least = rng.choice(CONDITIONS), rng.choice([0, 0, 3])
    seconds = rng.choice([20, 600, 3600])

    database = sqlite3.connect(":memory:")
    database.execute("create table t (time, a, b, k)")
    database.executemany("insert into t values (:time, :a, :b, :k)", records)
    groups = ", ".join([f"time / {seconds}", *keys])
    expected = database.execute(
        f"select {', '.join([*keys, *map(AGGREGATES.get, items)])} from t where {where} "
        f"group by {groups} having count(*) > {least} order by {groups}").fetchall()

    process = start("--format", "json", "--timezone", "UTC", "--rollup", (
        f"select {', '.join(items)} from pipe where {where} {'group by' * bool(keys)} "
        f"{', '.join(keys)} having count(*) > {least} group time {seconds}s"))
    while records:
        count = rng.randrange(1, 80)
        process.send(json_lines(*records[:count]))
        records = records[count:]
        time.sleep(0.002)
    rows = {row["_id"]: tuple(row.values())[4:] for row in process.finish().events}
    assert list(rows.values()) == [pytest.approx(row) for row in expected]
