"""Each format beside Miller, or awk where Miller has no such format, on the same job."""

import json
import random
from functools import partial
from typing import Callable, Iterator

from inputs import SEED
from measure import Row, Setup, medians, output_of, rate, require_same, seconds

RECORDS = 500_000
KEYS = ["ip", "type", "path", "status", "value"]
FAILED = ["--ojsonl", "filter", "$status >= 500"]
SUMMARY = """top - 10:00:01 up 3 days,  1:02,  2 users,  load average: {}, 0.77, 0.62
Tasks: 112 total,   1 running, 111 sleeping,   0 stopped,   0 zombie
%Cpu(s):  5.9 us,  5.9 sy,  0.0 ni, 88.2 id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st
MiB Mem :  24102.7 total,  23826.9 free,    328.7 used,    160.3 buff/cache
MiB Swap:      0.0 total,      0.0 free,      0.0 used.  23774.1 avail Mem

  PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND
""" + "21307 root      20   0    8612   1748   1636 S   0.0   0.0   0:00.00 sleep\n" * 100

Fields = list[str | int]


def requests(count: int) -> Iterator[Fields]:
    rng = random.Random(SEED)
    for _ in range(count):
        yield [f"192.0.2.{rng.randrange(250)}", f"t{rng.randrange(100)}",
               f"/item/{rng.randrange(10_000)}", 500 if rng.random() < 0.01 else 200,
               rng.randrange(1000)]


def joined(separator: str, mark: str = "") -> Callable[[Fields], str]:
    return lambda fields: separator.join(
        f"{key}{mark}{field}" if mark else str(field) for key, field in zip(KEYS, fields))


def access(fields: Fields) -> str:
    return ('{0} - - [02/Jan/2027:10:00:01 +0000] "GET {2} HTTP/1.1" {3} {4} "-" "Mozilla/5.0 {1}"'
            .format(*fields))


def syslog(fields: Fields) -> str:
    return "Jan  2 10:00:01 {1} app[{3}]: served {2} to {0} in {4} ms".format(*fields)


def miller(*arguments: str) -> list[str]:
    return ["mlr", *arguments]


# Our options, the header, a line, the trigger and the peer.
JOBS: list[tuple[list[str], str, Callable[[Fields], str], str, list[str]]] = [
    (["--format", "table"], " ".join(KEYS), joined("   "), "status", miller("--ipprint", *FAILED)),
    (["--format", "csv"], ",".join(KEYS), joined(","), "status", miller("--icsv", *FAILED)),
    (["--format", "tsv"], "\t".join(KEYS), joined("\t"), "status", miller("--itsv", *FAILED)),
    (["--format", "json"], "", lambda fields: json.dumps(dict(zip(KEYS, fields))), "status",
     miller("--ijsonl", *FAILED)),
    (["--format", "logfmt"], "", joined(" ", "="), "status", miller("--ifs", " ", *FAILED)),
    (["--format", "ltsv"], "", joined("\t", ":"), "status",
     miller("--ifs", "tab", "--ips", ":", *FAILED)),
    (["--format", "access"], "", access, "status",
     miller("--inidx", "--ifs", " ", "--ojsonl", "filter", "$9 >= 500")),
    (["--format", "syslog"], "", syslog, "pid",
     miller("--inidx", "--ifs", " ", "--repifs", "--ojsonl", "filter", '$5 == "app[500]:"')),
    (["--regex", r"app\[(?P<pid>\d+)\]: served (?P<path>\S+)"], "", syslog, "pid",
     miller("--inidx", "--ifs", "\t", "--ojsonl", "filter",
            r'$1 =~ "app\[(\d+)\]: served (\S+)" && int("\1") >= 500')),
]


def compare(setup: Setup, name: str, text: str, ours: list[str], peer: list[str]) -> Row:
    source = setup.sar.with_name("format")
    source.write_text(text)
    require_same(name, len(output_of(ours, source)), len(output_of(peer, source)))
    own, theirs = medians(setup.rounds, partial(seconds, ours, source),
                          partial(seconds, peer, source))
    lines = text.count("\n")
    is_miller = peer[0] == "mlr"
    return Row(f"Format {name}", rate(lines / own),
               f"{'Miller' if is_miller else peer[0]} {rate(lines / theirs)}",
               f"{theirs / own:.1f}×", "2×" if is_miller else "")


def formats(setup: Setup) -> Iterator[Row]:
    for options, header, line, column, peer in JOBS:
        text = "\n".join(filter(None, [header, *map(line, requests(RECORDS))])) + "\n"
        yield compare(setup, "regex" if options[0] == "--regex" else options[1], text,
                      setup.setsuna(*options, "-trigger", f"{column} >= 500"), peer)

    text = "\n".join(SUMMARY.format("9.00" if n % 100 == 0 else "0.23") for n in range(10_000))
    yield compare(setup, "top", text, setup.setsuna("--format", "top", "-trigger", "load1 > 4"),
                  ["mawk", "/^top - / && $(NF - 2) + 0 > 4"])
