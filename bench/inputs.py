"""Seeded inputs for the benchmarks."""

import random
from pathlib import Path

SEED = 2027


def sar_line(second: int, rng: random.Random) -> str:
    """A line of `sar -u`. One in a hundred has under 20% idle, and a high I/O wait."""
    busy = rng.random() < 0.01
    user = rng.uniform(45, 55) if busy else rng.uniform(0, 20)
    system = rng.uniform(0, 9)
    iowait = rng.uniform(35.1, 36) if busy else rng.uniform(0, 12)
    idle = 100 - user - system - iowait
    clock = f"{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}"
    return f"{clock} all {user:.2f} 0.00 {system:.2f} {iowait:.2f} 0.00 {idle:.2f}\n"


def write_sar(path: Path, records: int) -> Path:
    rng = random.Random(SEED)
    with path.open("w") as out:
        out.writelines(sar_line(36001 + n, rng) for n in range(records))
    return path
