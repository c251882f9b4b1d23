import time

from driver import run


def test_a_match_is_one_line_of_strings():
    assert run(input="a 007\n").out == '{"COLUMN0":"a","COLUMN1":"007"}\n'


def test_output_is_json_whatever_the_bytes():
    assert run(input=b'"a\\ \xff\x00\x1b \xe6\x99\x82\n').events == [
        {"COLUMN0": '"a\\', "COLUMN1": "\ufffd\0\x1b", "COLUMN2": "時"}]


def test_a_match_appears_while_the_input_is_still_open(start):
    process = start("-trigger", "column0 like b")
    process.send("a\nb\n")
    assert process.event() == {"COLUMN0": "b"}


def test_named_columns():
    result = run("-column", "from größe 温度 text...", "-trigger", "GRÖßE > 1",
                 "-query", "select 1 from pipe where größe > 1 and 温度 = 3 and from = 'x'",
                 input="x 2 3 the  rest\nx 1 3 other\n")
    assert result.events == [{"FROM": "x", "GRÖßE": "2", "温度": "3", "TEXT": "the  rest"}]


def test_separators():
    assert run("-sep", "\\t", input="a b\t\tc\n").column("COLUMN1") == ["c"]
    assert run("-sep", "|", "-sept", "1", input="a||c\n").column("COLUMN1") == [""]


def test_a_trigger_value_may_hold_spaces():
    for trigger in ["text = disk is full", "text='disk is full'", 'text like "is f"']:
        result = run("-column", "n text...", "-trigger", trigger, input="1 disk is full\n2 fine\n")
        assert result.column("N") == ["1"]


def test_offset_needs_no_column():
    assert run("-offset", "2", input="a title\n\n1\n2\n").column() == ["1", "2"]


def test_a_pause_ends_a_record(start):
    process = start("-dst", "2")
    process.send("a\nb\n")
    assert process.event() == {"COLUMN0": "a", "COLUMN1": "b"}
    process.send("c d")
    assert process.finish().column("COLUMN1") == ["d"]


def test_a_wrong_count_stops_the_run_after_all_earlier_records():
    result = run(input="a b\n" * 50_000 + "c d e\nf g\n")
    assert (result.status, len(result.events)) == (1, 50_000)
    for part in ["line 50001", "3 fields", "has 2", "-skiperror", "-column"]:
        assert part in result.err


def test_skiperror_reports_the_count():
    result = run("-skiperror", input="a b\nc\nd e f\ng h\n")
    assert result.column() == ["a", "g"]
    assert "line 2: it has 1 field" in result.err and "skipped 2 bad records" in result.err


def test_empty_input_is_no_error():
    result = run("-query", "select * from pipe where column3 > 1")
    assert (result.status, result.out, result.err) == (0, "", "")


def test_rows_expire_while_the_input_is_idle(start):
    process = start("-atime", "200ms", "-eventquery", "select group_concat(column0) c from pipe")
    process.send("a\nb\n")
    assert [process.event(), process.event()] == [[{"C": "a"}], [{"C": "a,b"}]]
    time.sleep(0.3)
    process.send("c\n")
    assert process.event() == [{"C": "c"}]
