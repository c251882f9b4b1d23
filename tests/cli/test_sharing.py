import csv
import os
import pty
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import pytest

import driver
from driver import (ROOT, count, database_folders, run, script, shell, sql, status, wait_until)

QUIET = ("-trigger", "pkeyidx < 0")


def ask(process, record="x"):
    """The one row that a process's -eventquery gives for a record."""
    process.send(record + "\n")
    return process.event()[0]


def running(number):
    wait_until(lambda: [each["state"] for each in status()["processes"]].count("running") == number)


@pytest.mark.parametrize("sar_first", [True, False])
def test_manual_example_5(start, sar_first):
    def start_top():
        return start("-stream", "top", "-trigger", "COLUMN11 > 1", "-query",
                     "select * from (select avg(to_number(column5)) as avgio from (select column5"
                     " from sar order by column0 desc limit 5) as t1) where avgio > 10",
                     "-event", script("echo $1"))

    line = "top - 09:25:0{} up 3 days, 1:02, 2 users, load average: 2.23, 0.77, 0.62\n"
    if not sar_first:
        top = start_top()
        assert "stream sar does not exist yet" in top.line(top.stderr)
        top.send(line.format(1))
        wait_until(lambda: count("top") == 1)
    sar = start("-stream", "sar")
    sar.send("09:25:01 all 1.00 0.00 1.00 40.00 0.00 58.00\n")
    sar.event()
    if sar_first:
        top = start_top()
    top.send(line.format(2))
    result = top.finish()
    assert result.column("COLUMN2") == ["09:25:02"]


def test_a_command_that_has_exited_sets_a_threshold_for_the_next_record(start):
    rule = start("-stream", "sar", "-easyquery", "avg_over(sar, column0, limits:column0)",
                 "-eventquery", "select newest(limits.column0) n, count(*) c from limits")
    running(1)
    for limit in range(20):
        assert run("-stream", "limits", input=str(limit)).status == 0
        assert ask(rule, "50") == {"N": str(limit), "C": "1"}


def test_each_stream_has_its_own_atime_and_a_limit_outlasts_its_row(start):
    rule = start("-eventquery", "select newest(limits.column0) n, count(*) c from limits")
    running(1)
    run("-stream", "limits", "-atime", "300ms", input="80")
    wait_until(lambda: ask(rule) == {"N": "80", "C": "0"})
    wait_until(lambda: [each["stream"] for each in status()["streams"]] == ["pipe"])
    wait_until(lambda: len(list(database_folders()[0].iterdir())) == 3)
    assert ask(rule) == {"N": "80", "C": "0"}


def test_writers_of_one_name_share_a_table_that_rules_can_join(start):
    one = start("-stream", "load", "-column", "host v", "-eventquery",
                "select group_concat(host || v || owner) s from load join hosts using (host)")
    running(1)
    run("-stream", "hosts", "-column", "owner host", input="+ a\n- b\n")
    run("-stream", "load", "-column", "v host", input="2 b\n")
    assert ask(one, "a 1") == {"S": "b2-,a1+"}


def test_unnamed_one_liners_never_mix_but_others_can_query_them(start):
    query = ("-eventquery", "select group_concat(column0) s from pipe")
    one, other = start(*query), start(*query)
    assert (ask(one, "a"), ask(other, "b"), ask(one, "c")) == ({"S": "a"}, {"S": "b"}, {"S": "a,c"})
    assert count("pipe") == 3
    one.kill()
    one.wait()
    assert sql("select column0 from pipe") == [{"COLUMN0": "b"}]


def test_a_stream_that_never_appears_is_reported_once_and_fails_the_run():
    result = run("-query", "select 1 from pile having count(*) = 0", input="a\nb\n")
    assert (result.status, result.out) == (1, "")
    assert result.err.count("does not exist yet; did you mean pipe?") == 1
    assert run("--standalone", "-query", "select 1 from pile").status == 2


def test_looking_further_back_than_another_process_keeps_is_reported(start):
    start("-stream", "sar", "-atime", "1m", "-column", "v")
    running(1)
    result = run("-atime", "1", "-query", "select 1 from sar where C_TIME > ago('1h')", input="a")
    assert "looks back 1h in stream sar, but a process that writes it keeps only 1m" in result.err


def test_the_database_is_named_by_the_ports_alone_and_is_private(start):
    writer = start("-stream", "s", env={"XDG_RUNTIME_DIR": "/nowhere", "TMPDIR": "/nowhere"},
                   umask=0)
    alone = start("-stream", "alone", "--standalone")
    for process in (writer, alone):
        process.send("a\n")
        process.event()
    assert (count("s"), count("alone")) == (1, None)
    other_name = [driver.BINARY, "sql", *driver.DATABASE[:3], "1", "select * from s"]
    assert subprocess.run(other_name, capture_output=True).returncode == 1
    [folder] = database_folders()
    assert all(path.stat().st_mode & 0o077 == 0 for path in [folder, *folder.iterdir()])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's folder")
def test_a_database_that_another_user_planted_is_not_used(start):
    planted = Path(f"/dev/shm/setsuna-0-{driver.DATABASE[1]}-{driver.DATABASE[3]}")
    planted.mkdir(0o700)
    try:
        os.chown(planted, 65534, 65534)
        writer = start("-stream", "s", *QUIET)
        writer.send("a\n")
        wait_until(lambda: count("s") == 1)
        assert list(planted.iterdir()) == []
    finally:
        shutil.rmtree(planted)


def test_ten_processes_that_start_at_once_share_one_database_and_the_last_removes_it(start):
    for _ in range(5):
        barrier = threading.Barrier(10)
        processes = []

        def launch():
            barrier.wait()
            processes.append(start("-stream", "s", "-eventquery", "select count(*) n from s"))

        threads = [threading.Thread(target=launch) for _ in range(10)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert [ask(process)["N"] for process in processes] == [str(n) for n in range(1, 11)]
        for process in processes:
            process.terminate()
        assert [(result.status, result.err) for result in map(driver.Process.finish, processes)
                ] == [(0, "")] * 10
        assert database_folders() == []


def test_what_a_killed_process_left_is_removed_by_the_next_start(start):
    victim = start("-stream", "s")
    victim.send("a\n")
    victim.event()
    victim.kill()
    victim.wait()
    assert database_folders()
    subprocess.run([driver.BINARY, "status", *driver.DATABASE[:3], "1"], capture_output=True)
    assert database_folders() == []


CHECK = ("select count(*) n, max(v + 0) top, coalesce(sum(v), 0) total,"
         " count(*) filter (where v != copy) torn from s")


def flood(start, rows=3_000_000):
    """A writer of the numbers from 1, each twice in its record."""
    source = subprocess.Popen(["awk", f"BEGIN {{ for (n = 1; n <= {rows}; n++) print n, n }}"],
                              stdout=subprocess.PIPE)
    writer = start("-stream", "s", "-column", "v copy", *QUIET, stdin=source.stdout)
    source.stdout.close()
    return writer


def whole_rows(reader):
    """How many rows the reader sees. They must be 1 to that number, and none torn."""
    row = ask(reader)
    rows = int(row["N"])
    assert (int(row["TOP"] or 0), int(row["TOTAL"]), row["TORN"]) == (
        rows, rows * (rows + 1) // 2, "0")
    return rows


def start_reader(start):
    """One that has seen the stream, so that it answers each record."""
    keeper = start("-stream", "s", "-column", "v copy")
    reader = start("-eventquery", CHECK)
    running(2)
    return keeper, reader


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_writer_that_is_killed_or_stopped_under_load_harms_nobody(start, number):
    keeper, reader = start_reader(start)
    writer = flood(start)
    wait_until(lambda: whole_rows(reader) > 50_000)
    writer.send_signal(number)
    os.waitid(os.P_PID, writer.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    keeper.kill()
    rows = whole_rows(reader)
    assert rows == count("s") == whole_rows(start("-eventquery", CHECK))
    if number == signal.SIGSTOP:
        writer.send_signal(signal.SIGCONT)
        assert writer.wait(timeout=driver.PATIENCE) == 0
        assert whole_rows(reader) == 3_000_000


def test_a_reader_that_is_stopped_or_killed_holds_up_no_writer(start):
    _, stopped = start_reader(start)
    killed = start("-eventquery", CHECK)
    writer = flood(start)
    wait_until(lambda: whole_rows(stopped) > 0 and whole_rows(killed) > 0)
    stopped.send_signal(signal.SIGSTOP)
    killed.kill()
    assert writer.wait(timeout=driver.PATIENCE) == 0
    stopped.send_signal(signal.SIGCONT)
    assert whole_rows(stopped) == 3_000_000


def test_a_database_that_is_emptied_under_load_loses_no_row(start):
    writer = start("-stream", "s", "-column", "v copy", *QUIET)
    reader = start("-eventquery", CHECK)
    running(2)
    for lap in range(4):
        writer.send("".join(f"{n} {n}\n" for n in range(lap * 50_000 + 1, lap * 50_000 + 50_001)))
        shutil.rmtree(database_folders()[0], ignore_errors=True)
        running(2)
    wait_until(lambda: count("s") == 200_000)
    assert whole_rows(reader) == 200_000


def in_small_machine(sizes, line):
    """Runs a command line with file systems of these sizes, which only it sees."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no mount namespace")
    mounts = "".join(f"mount -t tmpfs -o size={size} none {path} && " for path, size in sizes)
    return shell(f"unshare -rm '{script(mounts + line)}'")


# A process keeps the database alive while another writes 200,000 rows, and a third counts them.
OVERFLOW = """mkfifo hold && { setsuna -stream keeper < hold & } && exec 3> hold
echo >&3; until setsuna status | grep -q keeper; do :; done
seq 200000 | setsuna -stream s -trigger 'column0 = 200000' -eventquery 'select count(*) n from s'
setsuna sql 'select count(*) n from s'
exec 3>&-; wait; ls /dev/shm /var/tmp | grep -c setsuna"""


@pytest.mark.parametrize("size", ["4k", "1m"])
def test_what_does_not_fit_in_shared_memory_goes_to_disk(size):
    result = in_small_machine([("/dev/shm", size), ("/var/tmp", "100m")], OVERFLOW)
    assert (result.events, result.err) == ([[{"N": "200000"}], {"n": 200000}, 0], "")


def test_with_no_room_anywhere_the_writer_goes_on_and_readers_fail_loudly():
    result = in_small_machine([("/dev/shm", "500k"), ("/var/tmp", "100k")], OVERFLOW)
    assert result.events == [[{"N": "200000"}], 0]
    assert "cannot share the next rows" in result.err and "stream s lacks rows" in result.err


def test_another_format_gets_a_clear_message(start):
    start("-stream", "s")
    running(1)
    (database_folders()[0] / "format-2").rename(database_folders()[0] / "format-99")
    result = run("-stream", "t", input="a")
    assert result.status == 2 and "has format-99, and this version" in result.err
    result = run("-column", "a", input="a")
    assert result.column("A") == ["a"] and "going on alone" in result.err


@pytest.fixture
def stream(start):
    writer = start("-stream", "s", "-sep", "|", "-column", "name v", *QUIET)
    writer.send("時刻|5\n=1+1|-10\n\x1b[2J\u009b|a,b\n")
    wait_until(lambda: count("s") == 3)
    return writer


def test_sql_output_forms_keep_text_as_text(stream):
    query = "select name, v from s"
    assert run("sql", query, "--output", "table").out == (
        "NAME               V\n"
        "時刻               5\n"
        "=1+1             -10\n"
        "\\x1b[2J\\xc2\\x9b  a,b\n")
    assert list(csv.reader(run("sql", "--output", "csv", query).out.splitlines())) == [
        ["NAME", "V"], ["時刻", "5"], ["'=1+1", "-10"], ["\\x1b[2J\\xc2\\x9b", "a,b"]]
    assert run("sql", query).out.endswith('{"NAME":"\\u001b[2J\\u009b","V":"a,b"}\n')


def test_sql_refusals(stream):
    for query, code, message in [("select nme from s", 2, "did you mean NAME?"),
                                 ("delete from s", 2, "read-only"),
                                 ("select * from t", 1, "The streams are: s")]:
        result = run("sql", query)
        assert result.status == code and message in result.err


def test_sql_watch_redraws_a_table_on_a_terminal(start, stream):
    leader, follower = pty.openpty()
    start("sql", "--watch", "50ms", "select count(*) as rows from s", stdout=follower)
    screen = b""
    while b"\x1b[2Jrows\r\n   3" not in screen:
        screen += os.read(leader, 1000)
    stream.send("a|1\n")
    while b"\x1b[2Jrows\r\n   4" not in screen:
        screen += os.read(leader, 1000)
    os.close(leader)
    os.close(follower)


def test_status_counts_each_stage(start):
    assert "no setsuna is running" in run("status").out
    process = start("-stream", "s", "-skiperror", "-trigger", "column0 > 1", "-argtype", "CSV",
                    "-query", "select 1 where :column0 < 6", "--event-timeout", "200ms",
                    "-event", script('[ "$1" = 2 ] && sleep 9; [ "$1" != 3 ]'))
    process.send("1\nbad record\n2\n3\n4\n5\n6\n")
    wait_until(lambda: [rule["actions_timed_out"] for rule in status()["rules"]] == [1])
    now = status()
    assert now["rules"] == [{
        "pid": process.pid, "name": "s", "events": 4, "suppressed": 0, "firing": 0,
        "seen": 6, "passed_triggers": 5, "passed_queries": 4, "failed_queries": 0,
        "actions_succeeded": 2, "actions_failed": 1, "actions_timed_out": 1,
        "rule": "column0 > 1; select 1 where :column0 < 6"}]
    [stream] = now["streams"]
    assert (stream["rows"], stream["rejected"], stream["columns"]) == (6, 1, "COLUMN0")
    assert stream["memory_bytes"] > 0 and stream["rows_per_second"] > 0
    assert all(title in run("status").out for title in ["PROCESSES", "STREAMS", "RULES"])


def test_the_two_terminal_example():
    result = shell(f"'{ROOT}/examples/two-terminals.sh'")
    assert result.column("HOST") == ["web2", "web3"]


def test_sql_has_no_record_to_take_a_field_from():
    assert "write host for the column" in run("sql", "select :host").err
