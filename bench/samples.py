"""Records that no numbered workload has, in many spellings, and a row that compares two sizes."""

import json
import random
import time
from collections.abc import Callable
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from inputs import SEED
from measure import Row, Setup

GROWTH = 10
WORDS = "timeout refused user cache miss slow GET order 42 ms retry 支払い naïve a=1 ok".split()

Record = dict[str, Any]
Spell = Callable[[Record], str]


@cache
def records() -> list[Record]:
    rng = random.Random(SEED)
    return [{"host": f"web-{rng.randrange(300)}", "user": f"u{int(rng.paretovariate(.3)) % 10**6}",
             "level": rng.choice(["info"] * 8 + ["warn", "error"]),
             "ms": round(rng.lognormvariate(3, 1), 2), "code": rng.randrange(600),
             "message": " ".join(rng.choices(WORDS, k=rng.randrange(3, 14)))} for _ in range(50021)]


def dump(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False)


def stamp(record: Record) -> str:
    """Ten to a second, and up to a second out of order."""
    second = 1800000000 + record["n"] // 10 + record["code"] % 2
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def varied(record: Record) -> str:
    return dump({key: value for place, (key, value) in enumerate(record.items())
                 if record["code"] >> place & 1} | {f"k{record['code'] % 40}": 1})


def nested(record: Record) -> str:
    return json.dumps({"pod": {"labels": record, "ports": [80, 443]}, "log": dump(record) + "\n"})


def pod(record: Record) -> str:
    return json.dumps({"msg": record["message"], "level": record["level"],
                       "http": {"method": "GET", "status": record["code"], "ms": record["ms"]},
                       "pod": {"name": record["host"], "namespace": "shop", "ports": [80, 443],
                               "labels": {"app": "web", "tier": "front"}}},
                      ensure_ascii=False, separators=(",", ":"))


def container(record: Record) -> str:
    """As Docker writes it."""
    line = f'{record["host"]} "{record["message"]}" {record["code"]} {record["ms"]}\n'
    return json.dumps({"log": line, "stream": "stdout", "time": "2027-01-02T03:04:05.678901234Z"},
                      ensure_ascii=False, separators=(",", ":"))


def wide(record: Record) -> str:
    return dump({f"{key}{n}": record[key] for n in range(50) for key in ("ms", "code")})


def syslog(record: Record) -> str:
    return f"<{record['code'] % 24}>Jan  2 03:04:05 {record['host']} app[7]: {record['message']}"


def quoted(record: Record) -> str:
    return f'{record["host"]},"{record["ms"]:,}","{record["message"]}, ""{record["user"]}"""'


def trace(record: Record) -> str:
    return f"2027 {record['message']}" + "\n\tat a.b.C.run(C.java:42)" * int(record["code"] % 8)


def timed(record: Record) -> str:
    return dump(record | {"time": stamp(record)})


def long_line(record: Record) -> str:
    return str(record["message"] * 80)


def sizes(setup: Setup, slowness: int = 1) -> tuple[int, int]:
    """A small and a large number of records."""
    large = setup.records // 2 // slowness
    return large // GROWTH, large


@cache
def write(folder: Path, spell: Spell, count: int) -> Path:
    """The lines repeat, unless they have times."""
    path = folder / f"{id(spell)}-{count}"
    different = islice(cycle(records()), count if spell is timed else len(records()))
    lines = (spell(record | {"n": n}) + "\n" for n, record in enumerate(different))
    with path.open("w") as out:
        out.writelines(islice(cycle(lines), count))
    return path


def growth(name: str, small: float, large: float, unit: str = "ns") -> Row:
    """Of the seconds at each of the `sizes`."""
    scale, digits = {"ns": (1e9, 0), "ms": (1e3, 2)}[unit]
    return Row(name, f"{large * scale:,.{digits}f} {unit}",
               f"with a tenth of the records {small * scale:,.{digits}f} {unit}",
               f"{large / small:.2f}×")
