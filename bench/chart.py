"""Draws docs/performance.svg from the first table of docs/performance.md."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
WIDTH, LINE, TOP, AXIS, PER_DOUBLING = 900, 24, 56, 470, 66


def ratios() -> list[tuple[str, str, float]]:
    """The workload, the peer and the ratio of each row."""
    table = re.findall(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.M)[0]
    rows = [[cell.strip().replace("`", "") for cell in line.split("|")]
            for line in table.splitlines()[2:]]
    return [(row[2], re.sub(r",? [\d.]+ (M|k|ms)$", "", row[4]), float(row[5].rstrip("×")))
            for row in rows]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(rows: list[tuple[str, str, float]]) -> str:
    height = TOP + LINE * len(rows) + 12
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
             'font-family="sans-serif" font-size="13" fill="#222">',
             '<rect width="100%" height="100%" fill="#fff"/>',
             text(AXIS, 20, "Times as fast as the peer, on a logarithmic scale")]
    for power in range(-1, 6):
        x = AXIS + power * PER_DOUBLING
        parts += [f'<path d="M{x} {TOP - 6}V{height - 8}" stroke="{"#ddd" if power else "#666"}"/>',
                  text(x, TOP - 12, f"{2.0 ** power:g}×", "middle")]
    for place, (workload, peer, ratio) in enumerate(rows):
        y, length = TOP + place * LINE, math.log2(ratio) * PER_DOUBLING
        parts += [text(AXIS - 1.4 * PER_DOUBLING, y + 13, f"{workload}, beside {peer}", "end"),
                  f'<path d="M{AXIS} {y}h{length:.0f}v17H{AXIS}z" fill="#3b6fd4"/>',
                  text(AXIS + max(length, 0) + 6, y + 13, f"{ratio:g}×")]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(draw(ratios()))
