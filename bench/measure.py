"""Side-by-side measurement."""

import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

Command = Sequence[str]


@dataclass
class Setup:
    build: Path
    sar: Path
    records: int
    rounds: int
    java_jar: Path | None
    fluent_bit: Path | None
    duckdb: Path | None

    def setsuna(self, *arguments: str) -> list[str]:
        """With a database of its own, apart from any setsuna that really runs here."""
        return [str(self.build / "setsuna"), "-masterport", "1", *arguments]


@dataclass
class Row:
    workload: str
    ours: str
    peer: str
    ratio: str
    goal: str = ""


def output_of(command: Command, source: Path) -> list[str]:
    with source.open() as stdin:
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def seconds(command: Command, source: Path) -> float:
    with source.open() as stdin:
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Takes the measures in turn, so that a noisy spell falls on all of them."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples)]


def rate(per_second: float) -> str:
    if per_second >= 1e6:
        return f"{per_second / 1e6:.1f} M/s"
    return f"{per_second / 1e3:.1f} k/s"


def require_same(workload: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise SystemExit(f"{workload}: the two sides gave different answers")
