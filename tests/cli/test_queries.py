from datetime import datetime, timezone

from driver import run


def test_the_stream_names_the_table_and_c_time_is_utc():
    result = run("-stream", "cpu", "-eventquery", "select * from CPU", input="a\n",
                 env={"TZ": "JST-9"})
    [[row]] = result.events
    assert list(row) == ["PKEYIDX", "COLUMN0", "C_TIME"]
    arrived = datetime.strptime(row["C_TIME"] + "Z", "%Y-%m-%d %H:%M:%S.%f%z")
    assert abs((datetime.now(timezone.utc) - arrived).total_seconds()) < 60


def test_a_query_that_always_holds_gets_a_warning():
    query = "select count(*) from pipe where column0 > 5"
    result = run("-query", query, input="1\n9\n")
    assert result.column() == ["1", "9"]
    assert "-count" in result.err and "HAVING" in result.err

    result = run("-query", query, "-count", "true", input="1\n9\n")
    assert (result.column(), result.err) == (["9"], "")


def test_an_unknown_column_is_refused_at_the_first_record(start):
    process = start("-trigger", "column0 = never", "-query", "select colum1 from pipe")
    process.send("a b\n")
    assert process.wait(timeout=10) == 1
    assert "did you mean COLUMN1?" in process.finish().err


def test_a_failed_query_is_reported_and_the_run_goes_on():
    result = run("-query", "select 1 where json_extract(:column0, '$') > 1", input="2\n{\n3\n")
    assert (result.status, result.events) == (1, [{"COLUMN0": "2"}, {"COLUMN0": "3"}])
    assert "-query failed at record 2: malformed JSON" in result.err


def test_a_flood_of_failures_is_counted():
    result = run("-eventquery", "select json(:column0)", input="{\n" * 1000)
    assert (result.status, result.out) == (1, "")
    assert result.err.count("malformed") == 10 and "1000 failed event queries" in result.err


def test_a_query_past_its_deadline_is_reported_and_the_run_goes_on():
    endless = ("with recursive t(i) as (select 1 union all select i + 1 from t where i != :column0)"
               " select 1 from t where i = :column0")
    result = run("--query-timeout", "100ms", "-query", endless, input="0\n5\n")
    assert (result.status, result.events) == (1, [{"COLUMN0": "5"}])
    assert "deadline of 100ms" in result.err


def test_explain_gives_the_window_and_each_querys_cost_without_reading(start):
    process = start("--explain", "-query", "select 1 from pipe having avg(column1) > 1",
                    "-eventquery", "select column1, count(*) from pipe"
                    " where C_TIME > ago('2h') group by column0")
    assert process.wait(timeout=10) == 0
    window, query, event_query = process.finish().out.split("\n\n")
    assert window == "stream pipe keeps 2h"
    assert "runs as: SELECT 1" in query and "cost per record: constant" in query
    assert "cost per record: a scan" in event_query and "column1 stands outside" in event_query
