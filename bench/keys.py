"""Rules that look at one key of many."""

import json
import random
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Iterator

from inputs import SEED
from measure import Row, Setup, medians, output_of, rate, require_same, seconds
from pipe import window_size_row

SEC_RECORDS = 400_000
SEC_RULE = r"""type=SingleWithThreshold
ptype=RegExp
pattern=^\{"ip":"([\d.]+)".*"status":401,
desc=$1
action=write - $1
window=60
thresh=%d
"""
FAILURES = ("select count(*) n from pipe where ip = :ip and status = 401 and C_TIME > ago('60s')"
            " having n >= {}")

# Of the columns ip, type, status and value. {s} is the length of the window.
OWN_KEY = "from pipe where column0 = :column0"
SHAPES = {
    "a key's count": f"select count(*) n {OWN_KEY} and column2 = 401 and C_TIME > ago({{s}})"
                     " having n > 1e6",
    "GROUP BY, HAVING": "select column0 from pipe group by column0 having count(*) > 1e6",
    "count(distinct)": f"select count(distinct column1) n {OWN_KEY} having n > 100",
    "median": f"select median(column3) n {OWN_KEY} having n > 1000",
    "percentile": f"select percentile(column3, 95) n {OWN_KEY} having n > 1000",
    "first, last": f"select first(column3) - last(column3) n {OWN_KEY} having n > 1000",
    "FILTER": f"select count(*) filter (where column2 = 401) / count(*) n {OWN_KEY} having n > 1",
    "rate": f"select rate(column3) n {OWN_KEY} having n < 0",
    "slope": f"select slope(column3) n {OWN_KEY} having n > 1e9",
    "EXISTS": f"select 1 where not exists (select 1 {OWN_KEY})",
    "IN": "select 1 where :column0 not in (select column0 from pipe)",
    "LIMIT 1": f"select 1 where (select column3 {OWN_KEY} limit 1) > 1000",
    "the previous row": f"select 1 where (select column3 {OWN_KEY} and PKEYIDX < :PKEYIDX"
                        " order by PKEYIDX desc limit 1) > 1000",
    "a join": "select 1 from pipe a join pipe b on a.column0 = b.column0"
              " where a.PKEYIDX = :PKEYIDX and b.column3 > 500",
}


def requests(count: int, keys: int) -> Iterator[tuple[str, str, int, int]]:
    """Half of them fail."""
    rng = random.Random(SEED)
    for _ in range(count):
        key = rng.randrange(keys)
        yield (f"10.{key >> 16}.{key >> 8 & 255}.{key & 255}", f"t{rng.randrange(100)}",
               rng.choice((200, 401)), rng.randrange(1000))


def write_json(path: Path, count: int, keys: int) -> Path:
    with path.open("w") as out:
        out.writelines(
            f'{{"ip":"{ip}","type":"{kind}","path":"/item/{value}","status":{status},'
            f'"value":{value}}}\n' for ip, kind, status, value in requests(count, keys))
    return path


def threshold(count: int, keys: int) -> int:
    """The number of failures that 1% of the records find their ip to have reached."""
    failed: Counter[str] = Counter()
    found = []
    for ip, _, status, _ in requests(count, keys):
        failed[ip] += status == 401
        found.append(failed[ip])
    return sorted(found)[count * 99 // 100]


def failures(setup: Setup) -> Iterator[Row]:
    """SEC reads only the start of the input, which it can finish within the rule's minute."""
    def ours(times: int) -> list[str]:
        return setup.setsuna("--format", "json", "-query", FAILURES.format(times), "--per", "ip",
                             "--cooldown", "60s")

    rule = setup.sar.with_name("rule")
    sec = ["sec", f"--conf={rule}", "--input=/dev/stdin", "--notail", "--debug=1"]
    for keys in 250, 500_000:
        source = write_json(setup.sar.with_name("json"), setup.records, keys)
        sample = write_json(setup.sar.with_name("sample"), SEC_RECORDS, keys)
        times = threshold(SEC_RECORDS, keys)
        rule.write_text(SEC_RULE % times)
        require_same("B5", [json.loads(line)["key"] for line in output_of(ours(times), sample)],
                     output_of(sec, sample))
        own, peer = medians(setup.rounds,
                            partial(seconds, ours(threshold(setup.records, keys)), source),
                            partial(seconds, sec, sample))
        own, peer = setup.records / own, SEC_RECORDS / peer
        yield Row(f"B5 failures of one of {keys:,} ips", rate(own), f"SEC {rate(peer)}",
                  f"{own / peer:.0f}×", "20×")


def shapes(setup: Setup) -> Iterator[Row]:
    source = setup.sar.with_name("keys")
    for keys in 10, 500_000:
        with source.open("w") as out:
            for request in requests(setup.records, keys):
                print(*request, file=out)
        for name, query in SHAPES.items():
            yield window_size_row(setup, f"{name}, {keys:,} keys", "-query", query, source)
