"""More records, or more state, than memory holds."""

import re
import subprocess
import threading
from pathlib import Path

import pytest

from driver import (config, container_of, count, database_folders, in_namespace, row_of, sql,
                    wait_until)

ROWS = 200_000
TOTALS = "select count(*) n, sum(column0) total, count(distinct substr(column1, 1, 9)) texts from"
SHARING = pytest.mark.parametrize("sharing", [[], ["--standalone"]])


@pytest.fixture(scope="module")
def hundred_megabytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "rows"
    path.write_text("".join(f"{n} {n % 7:<09}{'x' * 500}\n" for n in range(ROWS)))
    return path


def size_of(folders):
    return sum(path.stat().st_size for folder in folders for path in folder.iterdir())


def disk_of(size):
    return in_namespace(f"mount -t tmpfs -o size={size} none /var/tmp")


@SHARING
def test_rows_past_the_limit_lie_on_disk_and_are_still_queried(start, hundred_megabytes, sharing):
    process = start(*sharing, "--max-memory", "8m", "-trigger", f"column0 >= {ROWS - 1}",
                    "-eventquery", "select count(*) n, sum(column0) total from pipe")
    process.send(hundred_megabytes.read_text())
    assert process.row() == {"n": ROWS, "total": sum(range(ROWS))}
    assert process.peak_memory() < 60 << 20
    if not sharing:
        assert size_of(database_folders()) < 9 << 20
        assert sql(f"{TOTALS} pipe") == [{"n": ROWS, "total": sum(range(ROWS)), "texts": 7}]
    assert process.finish().status == 0
    assert not database_folders("/var/tmp") and not list(Path("/var/tmp").glob("setsuna-segment*"))


def test_the_default_is_a_quarter_of_the_container(start, hundred_megabytes):
    process = start("-trigger", "column0 < 0", inside=container_of(128 << 20))
    process.send(hundred_megabytes.read_text())
    wait_until(lambda: count("pipe") == ROWS)
    assert 16 << 20 < size_of(database_folders()) < 33 << 20


@SHARING
def test_with_a_full_disk_a_one_liner_stops_after_whole_answers(start, hundred_megabytes, sharing):
    with hundred_megabytes.open() as rows:
        result = start(*sharing, "--max-memory", "8m", "-trigger", "column0 ~ 000$", "-eventquery",
                       "select count(*) - :column0 n from pipe", stdin=rows,
                       inside=disk_of("24m")).finish()
    assert result.status == 1
    assert "more than --max-memory" in result.err and "/var/tmp: No space left" in result.err
    assert 20 < len(result.events) < 100
    assert all(row_of(event) == {"n": 1} for event in result.events)


@SHARING
def test_with_a_full_disk_a_daemon_waits_for_rows_to_expire(start, hundred_megabytes, sharing):
    daemon = start("run", *sharing, config(
        "max_memory 40m | <source> | type stdin | tag t | </source> | <stream s> | "
        "atime 1s | <rule> | trigger column0 ~ 0000$ | </rule> | </stream> | "
        "<match alert.**> | type stdout | </match>"), inside=disk_of("1m"))
    sender = threading.Thread(target=daemon.send, args=[hundred_megabytes.read_text()])
    sender.start()
    assert "/var/tmp: No space left" in daemon.said("all sources wait")
    daemon.said("there is room for records again")
    assert len(daemon.events(19)) == 19
    sender.join()
    assert daemon.peak_memory() < 90 << 20


def test_the_least_limit_and_no_disk_still_let_a_daemon_go_on(start):
    daemon = start("run", config("max_memory 1 | <source> | type stdin | </source> | "
                                 "<stream s> | atime 1s | </stream>"), inside=disk_of("4k"))
    daemon.send(f"{'x' * 999}\n" * 400)
    daemon.said("all sources wait")
    daemon.said("there is room for records again")


@pytest.mark.parametrize("options", [
    ["--rollup", "select dist(column1) from pipe"],
    ["--time", "column0", "--reorder", "0", "--per", "column1", "--for", "1h"]])
def test_state_that_would_exhaust_the_container_ends_the_run_with_its_cause(start, options):
    with subprocess.Popen(["seq", "-f", "1800000000 %.0f", "30000000"],
                          stdout=subprocess.PIPE) as keys:
        result = start(*options, stdin=keys.stdout, inside=container_of(64 << 20)).finish()
    assert result.status == 1
    assert re.search(r"it stops, as it takes .* of the 64(\.0)? MiB", result.err)
