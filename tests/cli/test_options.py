import os
import pty
import re
from pathlib import Path

import pytest

from driver import ROOT, run


@pytest.mark.parametrize("arguments", [
    ["-skiperror", "true", "-sep", ","],
    ["--skiperror", "--sep", ","],
    ["--sep=,", "-skiperror", "TRUE"],
    ["-sep", ",", "-skiperror"],
])
def test_options_take_one_dash_or_two_and_true_is_optional(arguments):
    assert run(*arguments, input="a,b\nc\nd,e\n").column() == ["a", "d"]


def test_a_switch_can_be_false_and_a_value_can_start_with_a_dash():
    result = run("-skiperror", "false", "-sep", "-", input="a-b\nc\n")
    assert (result.status, result.events) == (1, [{"COLUMN0": "a", "COLUMN1": "b"}])


@pytest.mark.parametrize("arguments, message", [
    (["-triger", "a > 1"], "did you mean -trigger?"),
    (["-trigger"], "needs a value"),
    (["-query", "-count"], "needs a value"),
    (["-trigger", "a = 1", "b"], 'unexpected argument "b"'),
    (["-atime", "soon"], "not a duration"),
    (["-atime", "0"], "longer than 0"),
    (["-sept", "3"], "not one of: 1, 2"),
    (["-dst", "0"], "not one of: 1, 2"),
    (["-offset", "-1"], "whole number"),
    (["--jobs", "0"], "whole number"),
    (["-argtype", "XML"], "JSON, CSV"),
    (["-debug", "loud"], "on, only"),
    (["-count", "maybe"], "true, false"),
    (["-sep", ""], "empty"),
    (["-sep", ",", "-sep", ";"], "given twice"),
    (["-trigger", "COLUMN0"], "COLUMN OP VALUE"),
    (["-column", "idle", "-trigger", "idel < 1"], "did you mean IDLE?"),
    (["-column", "idle", "-query", "select idel from pipe"], "did you mean IDLE?"),
    (["-query", "select * form pipe"], "select * form pipe\n           ^"),
    (["-query", "select nope(column0) from pipe"], "no such function"),
    (["-query", "drop table pipe"], "read-only"),
    (["-eventquery", "select from"], "syntax error"),
    (["-easyquery", "avg_ovr(pipe, a, 1)"], "did you mean avg_over?"),
    (["-atime", "10m", "-query", "select 1 from pipe where C_TIME > ago('1h')"], "-atime 1h"),
    (["-event", "./missing"], "No such file"),
    (["-event", "missing-command"], "not found"),
    (["-event", "/tmp"], "directory"),
    (["-errorlog", "no/such/folder"], "cannot open"),
])
def test_a_mistake_is_refused_before_any_input_is_read(start, arguments, message):
    process = start(*arguments)
    assert process.wait(timeout=10) == 2
    result = process.finish()
    assert message in result.err
    assert result.out == ""


def test_version():
    assert re.fullmatch(r"setsuna \d+\.\d+\.\d+\n", run("--version").out)


def test_help_and_the_manual_list_the_same_options():
    in_help = re.findall(r"^  (--?[a-z-]+)", run("-help").out, re.MULTILINE)
    in_manual = re.findall(r"^\| `(--?[a-z-]+)", (ROOT / "docs/options.md").read_text(),
                           re.MULTILINE)
    assert "-easyquery" in in_help
    assert sorted(in_help) == sorted(in_manual)


def test_no_arguments_on_a_terminal_gives_short_help(start):
    leader, follower = pty.openpty()
    result = start(stdin=follower).finish()
    os.close(leader)
    os.close(follower)
    assert result.status == 0
    assert "Examples:" in result.out and "-argtype" not in result.out


def test_errorlog_takes_the_errors_and_is_appended_to():
    Path("log").write_text("earlier\n")
    result = run("-errorlog", "log", input="a\nb c\n")
    assert (result.status, result.err) == (1, "")
    assert re.match(r"earlier\n\d{4}-.* setsuna: line 2", Path("log").read_text())


def debug_lines(out):
    return [re.sub(r"^Debug : \w{3} \w{3} \d\d [\d:]{8} \S+ \d{4} - - ", "", line)
            for line in out.splitlines()]


def test_debug_shows_each_step():
    arguments = ["-trigger", "column1 > 1", "-query", "select 1 from pipe"]
    steps = ["Pipe Input=[a  1]", "-trigger Query=[1 > 1]", "Pipe Input=[b 9]",
             "-trigger Query=[9 > 1]", "-query SQL=[select 1 from pipe]"]
    record = '{"COLUMN0":"b","COLUMN1":"9"}'

    def debug(*more):
        return debug_lines(run(*arguments, "-debug", *more, input="a  1\nb 9\n").out)

    assert debug("on") == steps + [record]
    assert debug("only") == steps
    assert debug("only", "-event", "true") == steps + [f"-event=[true {record}]"]
    assert debug("only", "-eventquery", "select 2") == steps + ["-eventquery=[select 2]"]
