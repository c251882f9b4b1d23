"""Logs that are rotated while setsuna does not look."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from driver import append, config, json_lines, lines_of, numbers_in, wait_until


def write(numbers, path="app.log"):
    append(path, json_lines(*({"n": n, "alike": "x" * 80} for n in numbers)))


def rotate(how):
    for number in range(5, 0, -1):
        if Path(f"app.log.{number}").exists():
            os.rename(f"app.log.{number}", f"app.log.{number + 1}")
    # Files are born at the ticks of a coarse clock.
    time.sleep(0.02)
    how("app.log", "app.log.1")
    Path("app.log").write_text("")


def tail(pattern, output="path out"):
    return config(f"<source> | type tail | path {pattern} | format json | read_from_head | "
                  f"</source> | <match tail> | type file | {output} | flush_interval 0 | "
                  "</match>")


def read_until(start, pattern, count):
    process = start("run", tail(pattern))
    wait_until(lambda: len(lines_of("out")) >= count)
    time.sleep(0.3)
    process.stop()
    return numbers_in("out")


@pytest.fixture
def births():
    if subprocess.getoutput("stat -c %W .") == "0":
        pytest.skip("this file system keeps no times of birth")


@pytest.mark.parametrize("pattern", ["app.log", "app.log*"])
@pytest.mark.parametrize("how", [os.rename, shutil.copy])
def test_several_rotations_between_two_runs(start, births, how, pattern):
    write([0])
    assert read_until(start, pattern, 1) == [0]
    for first in 1, 10:
        for n in range(first, first + 9, 3):
            write([n, n + 1])
            rotate(how)
            write([n + 2])
        assert sorted(read_until(start, pattern, first + 9)) == list(range(first + 9))
    assert read_until(start, pattern, 0) == list(range(19))


def test_rotations_while_a_buffer_is_full(start, births):
    Path("closed").touch()
    write(range(100_000))
    process = start("run", tail("app.log", "path closed/out | buffer_limit 1m"))
    process.said("is full at")
    time.sleep(0.5)
    for n in range(100_000, 100_003):
        rotate(os.rename)
        write([n])
    os.remove("closed")
    wait_until(lambda: len(lines_of("closed/out")) >= 100_003)
    assert numbers_in("closed/out") == list(range(100_003))


def test_old_generations_and_other_logs_are_left_alone(start):
    write([-1], "app.log.1")
    time.sleep(0.02)
    write([0])
    read_until(start, "app.log", 1)
    for name in "app-2.log", "app.log.bak", "app.log.7.gz":
        write([-1], name)
    rotate(os.rename)
    write([1])
    assert read_until(start, "app.log", 2) == [0, 1]


def test_a_truncation_shows_though_all_lines_end_alike(start):
    write([1])
    read_until(start, "app.log", 1)
    os.truncate("app.log", 0)
    write([2, 3])
    assert read_until(start, "app.log", 2) == [1, 2, 3]


def test_a_file_that_turns_up_after_the_start_is_read_on(start):
    os.mkdir("logs")
    write([0], "logs/app.log")
    read_until(start, "logs/app.log", 1)
    write([1], "logs/app.log")
    os.rename("logs", "away")
    start("run", tail("logs/app.log")).said("0 files")
    os.rename("away", "logs")
    wait_until(lambda: len(lines_of("out")) >= 2)
    assert numbers_in("out") == [0, 1]
