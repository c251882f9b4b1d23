"""Workloads that feed standard input."""

import heapq
import json
import os
import re
import statistics
import subprocess
import time
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Iterator

from measure import Command, Row, Setup, medians, output_of, rate, require_same, seconds

TRIGGER = ("-trigger", "COLUMN5 > 30")
AWK_TRIGGER = "$6 > 30"
AVERAGE = "select * from (select avg(to_number(column5)) as a from pipe) where a > {}"
LAST_FIVE = ("select * from (select avg(to_number(column5)) as avgio from (select column5 from pipe"
             " order by column0 desc limit 5) as t1) where avgio > 10")
# {s} is the length of the window, and {half} half of it. The limits are seldom reached.
EASY_QUERIES = [
    "avg_over(pipe, column5, 7)",
    "avg_below(pipe, column5, 5)",
    "over_value(pipe, column5, 37)",
    "below_value(pipe, column5, -1)",
    "avg_more_over(pipe, column5, 7)",
    "last_time_avg_more_over(pipe, column5, {s}, 7)",
    "count_last_time_avg_more_over(pipe, column5, {s}, 7, 3)",
    "time_range_in_avg_over(pipe, column5, {s}, 7)",
    "time_range_in_avg_below(pipe, column5, {s}, 5)",
    "time_range_in_value_multi_exist(pipe, column5, {s}, 5000)",
    "last_range_avg_over(pipe, column5, {half}, {half}, 2)",
]


def matched_lines(command: Command, source: Path) -> list[str]:
    return [" ".join(json.loads(line).values()) for line in output_of(command, source)]


def race(setup: Setup, *commands: Command) -> list[float]:
    """Records per second."""
    times = medians(setup.rounds, *(partial(seconds, command, setup.sar) for command in commands))
    return [setup.records / each for each in times]


def trigger(setup: Setup) -> Iterator[Row]:
    ours = setup.setsuna(*TRIGGER)
    awks = [[awk, AWK_TRIGGER] for awk in ("mawk", "gawk")]
    for awk in awks:
        require_same("B1", matched_lines(ours, setup.sar), output_of(awk, setup.sar))
    own, *peers = race(setup, ours, *awks)
    best, name = max(zip(peers, ("mawk", "gawk")))
    yield Row("B1 one trigger", rate(own), f"{name} {rate(best)}", f"{own / best:.1f}×", "2×")
    yield java_trigger(setup, own)


def java_trigger(setup: Setup, own: float) -> Row:
    """From its first match to its last, as it may lose the first records and fails at the end."""
    if setup.java_jar is None:
        return Row("B1 one trigger", rate(own), "Java Setsuna", "not run")
    sample = setup.sar.with_name("sample")
    with setup.sar.open() as lines:
        sample.write_text("".join(islice(lines, 80_000)))
    clocks = [line.split()[0] for line in sample.read_text().splitlines()]
    expected = [line.split()[0] for line in matched_lines(setup.setsuna(*TRIGGER), sample)]
    seen: dict[str, float] = {}
    with sample.open() as stdin, subprocess.Popen(
            ["java", "-jar", str(setup.java_jar), *TRIGGER], stdin=stdin, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, text=True) as java:
        for line in java.stdout or []:
            seen[json.loads(line)["COLUMN0"]] = time.perf_counter()
            if expected[-10] in seen:
                break
        java.kill()
    require_same("B1", set(seen) - set(expected), set())
    first, last = min(seen, key=seen.__getitem__), max(seen, key=seen.__getitem__)
    theirs = (clocks.index(last) - clocks.index(first)) / (seen[last] - seen[first])
    return Row("B1 one trigger", rate(own), f"Java Setsuna {rate(theirs)}", f"{own / theirs:.0f}×")


def average(setup: Setup) -> Iterator[Row]:
    with setup.sar.open() as lines:
        sums = accumulate(float(line.split()[5]) for line in lines)
        averages = sorted(total / count for count, total in enumerate(sums, 1))
    limit = f"{averages[len(averages) * 99 // 100]:.7f}"
    ours = setup.setsuna("-query", AVERAGE.format(limit))
    awk = ["mawk", f"{{ sum += $6 }} sum / NR > {limit}"]
    require_same("B2", matched_lines(ours, setup.sar), output_of(awk, setup.sar))
    own, peer = race(setup, ours, awk)
    yield Row("B2 the window's average", rate(own), f"mawk {rate(peer)}", f"{own / peer:.2f}×",
              "1×")


def window_size_row(setup: Setup, name: str, option: str, query: str, source: Path) -> Row:
    def nanoseconds(rows: int) -> float:
        length = rows / 10_000
        command = [str(setup.build / "bench/window_size"), str(rows), option,
                   query.format(s=length, half=length / 2)]
        return float(output_of(command, source)[0])

    small, large = medians(setup.rounds, partial(nanoseconds, 1000),
                           partial(nanoseconds, 1_000_000))
    return Row(f"B3 {name}", f"{large:.0f} ns at 1,000,000 rows", f"{small:.0f} ns at 1,000",
               f"{large / small:.2f}×", "≤ 1.5×")


def window_size(setup: Setup) -> Iterator[Row]:
    yield window_size_row(setup, "the window's average", "-query", AVERAGE.format(7), setup.sar)
    for call in EASY_QUERIES:
        yield window_size_row(setup, call.split("(")[0], "-easyquery", call, setup.sar)


def last_five(setup: Setup) -> Iterator[Row]:
    expected = []
    five: list[tuple[str, int, int]] = []
    for number, line in enumerate(setup.sar.read_text().splitlines()):
        fields = line.split()
        entry = (fields[0], number, round(float(fields[5]) * 100))
        (heapq.heappush if len(five) < 5 else heapq.heappushpop)(five, entry)
        if sum(wait for _, _, wait in five) > 1000 * len(five):
            expected.append(line)
    ours = setup.setsuna("-query", LAST_FIVE)
    require_same("B4", matched_lines(ours, setup.sar), expected)
    own, peer = race(setup, ours, ["mawk", AWK_TRIGGER])
    yield Row("B4 average of the last five", rate(own), f"mawk's B1 {rate(peer)}",
              f"{own / peer:.2f}×", "0.15×")


def latency(setup: Setup) -> Iterator[Row]:
    def slowest_percent(command: Command) -> float:
        delays = []
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              bufsize=0) as process:
            assert process.stdin and process.stdout
            for _ in range(501):
                time.sleep(0.002)
                start = time.perf_counter()
                process.stdin.write(b"10:00:01 all 8.06 0.00 6.87 40.17 0.00 42.77\n")
                os.read(process.stdout.fileno(), 4096)
                delays.append((time.perf_counter() - start) * 1000)
        return statistics.quantiles(delays[1:], n=100)[-1]

    own, peer = medians(setup.rounds, partial(slowest_percent, setup.setsuna(*TRIGGER)),
                        partial(slowest_percent, ["grep", "--line-buffered", "all"]))
    yield Row("B12 line to output, 99th percentile", f"{own:.2f} ms", f"grep {peer:.2f} ms",
              f"{own - peer:+.2f} ms", "≤ +1 ms")


def memory(setup: Setup) -> Iterator[Row]:
    def megabytes_holding(data: bytes) -> float:
        with subprocess.Popen(setup.setsuna("-trigger", "COLUMN0 = end"), stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            process.stdin.write(data + b"end all 0 0 0 0 0 0\n")
            process.stdin.flush()
            process.stdout.readline()
            status = Path(f"/proc/{process.pid}/status").read_text()
            own = sum(map(int, re.findall(r"Rss(?:Anon|File):\s+(\d+)", status)))
            shared = Path("/dev/shm").glob(f"setsuna-{os.geteuid()}-1-*/*")
            return (own * 1024 + sum(path.stat().st_blocks * 512 for path in shared)) / 1e6

    data = setup.sar.read_bytes()
    full, size = megabytes_holding(data), len(data) / 1e6
    yield Row("B13 memory, holding all", f"{full:.0f} MB", f"input {size:.0f} MB",
              f"{full / size:.2f}×", "≤ 2×")
    yield Row("B13 memory, idle", f"{megabytes_holding(b''):.0f} MB", "", "", "≤ 25 MB")
