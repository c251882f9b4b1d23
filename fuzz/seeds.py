"""Writes each target's first inputs, from the docs, the examples and the tests.

Usage: seeds.py FOLDER
"""

import gzip
import json
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import msgpack  # type: ignore[import]

ROOT = Path(__file__).resolve().parent.parent
RECORD = {"time": "2027-01-02T03:04:05.678+01:00", "a": -1.5, "b": [1, {"c": None}], "é": True}
JSON = json.dumps(RECORD)
# In the order of formats.cpp, from csv on.
LINES = ['time,a\n1800000000,"x ""y"""\r\n', "time\ta\n03:04:05\tx\\ty\n", JSON + "\n",
         'time="2 Jan 2027 3:04 PM" a="x\\"y" b\n', "time:2027/01/02 03:04:05\ta:x\n",
         '<13>1 2027-01-02T03:04:05Z h a 1 - [i k="v"] m\n<13>Jan  2 03:04:05 h a[1]: m\n',
         '192.0.2.1 - u [02/Jan/2027:03:04:05 +0000] "GET /?q HTTP/1.1" 200 5 "-" "a"\n',
         "1 a\n b\n", "2027-01-02 1 x\n", "a  b\tc\n", "1800000000::b::c\n"]


def texts(*patterns: str) -> str:
    return "".join(path.read_text() for each in patterns for path in sorted(ROOT.glob(each)))


def formats() -> Iterator[bytes]:
    for piece in 6, 7, 8:
        for path in sorted(ROOT.glob("tests/samples/*.txt")):
            yield bytes([path.name.startswith("top"), piece]) + path.read_bytes()[:2000]
        for kind, line in enumerate(LINES, 2):
            yield bytes([kind, piece]) + line.encode() * 3


def bodies() -> Iterator[bytes]:
    yield f"\0[{JSON}, {JSON}] {JSON}".encode()
    yield b"\1" + msgpack.packb([RECORD, RECORD, {"bytes": b"\xff", 7: 2**63}])
    yield b"\2" + json.dumps({"appId": "a", "logs": [{"logTime": 1}, RECORD]}).encode()
    yield b"\3a=1&b=x+%41"
    yield b'\4--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--b--\r\n'


def rpc() -> Iterator[bytes]:
    yield b"\3" + msgpack.packb([0, 1, "next", [["a", 1.5, True]]]) * 2
    yield b"\3" + msgpack.packb([2, "next_batch", [[["a", None], ["b", 2]]]])


def forward() -> Iterator[bytes]:
    entry = [msgpack.ExtType(0, bytes(8)), RECORD]
    entries = msgpack.packb(entry) + msgpack.packb([[1.5, {}], {"a": 1}]) * 2
    for message in (["t", *entry], ["t", [entry, entry], {"chunk": "c"}], ["t", entries],
                    ["t", gzip.compress(entries), {"compressed": "gzip"}]):
        yield b"\0" + msgpack.packb(message)
    yield f'\1["t", [[1, {JSON}]], {{"chunk": "c"}}] ["t", 1, {JSON}]'.encode()
    yield b"\2" + msgpack.packb(["PING", "host", "salt", "digest", "", ""])


def rules() -> Iterator[bytes]:
    for trigger in "v > 1", "w not like a", "w.x ~ ^a", "C_TIME <= 2027-01-02":
        yield b"\0" + trigger.encode()
    for name in set(re.findall(r"`(\w+)\(…", texts("docs/sql.md"))):
        yield from (f"\1{name}(pipe, v{', 2' * count})".encode() for count in range(1, 5))
    for name in set(re.findall(r"`(\w+)\(", texts("docs/sql.md", "docs/rollups.md"))):
        for call in f"{name}(v)", f"{name}(w, 2)":
            yield f"\2select {call} as n from pipe where v group by k group time 1m, none".encode()
            yield f"\3select {call} from pipe where k = :k and C_TIME > ago('3s')".encode()
    joined = re.sub(r'"\s+"', "", texts("tests/sql/*.cpp"))
    for query in re.findall(r'"((?:select|with) [^"]+)"', joined):
        yield from (kind + query.encode() for kind in (b"\3", b"\5"))


def config() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in sorted(ROOT.glob("examples/*.conf")))
    for block in re.findall(r"```apache\n(.*?)```", texts("docs/*.md"), re.S):
        yield block.encode()


def stored() -> Iterator[bytes]:
    for path in sorted(ROOT.glob("tests/samples/state-1/state/*/*/*")):
        if path.is_file() and len(frames := path.read_bytes()) > 24:
            tag, names, batch, times = struct.unpack_from("<4I", frames, 8)
            yield b"\0" + frames[24 + tag:][:names + batch]
            yield b"\1" + frames[8:24 + tag + names + batch + times]


if __name__ == "__main__":
    for target in formats, bodies, rpc, forward, rules, config, stored:
        folder = Path(sys.argv[1]) / target.__name__
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(target()):
            (folder / f"seed-{number}").write_bytes(seed)
