"""Runs the benchmarks and prints one table. docs/performance.md gives the method."""

import argparse
import tempfile
from dataclasses import astuple
from pathlib import Path

import archive
import cluster
import features
import formats
import keys
import neighbours
import outputs
import pipe
import questions
import rollups
import routing
import servers
from inputs import write_sar
from measure import Setup

WORKLOADS = {
    "B1": pipe.trigger,
    "B2": pipe.average,
    "B3": pipe.window_size,
    "shapes": keys.shapes,
    "B4": pipe.last_five,
    "B5": keys.failures,
    "B6": rollups.forwarded,
    "B7": rollups.posted,
    "B8": rollups.piped,
    "rollups": rollups.sizes,
    "B9": servers.http,
    "B10": servers.rpc,
    "B11": servers.shared,
    "B12": pipe.latency,
    "B13": pipe.memory,
    "B14": archive.archive,
    "routing": routing.routing,
    "outputs": outputs.outputs,
    "cluster": cluster.cluster,
    "formats": formats.formats,
    "features": features.features,
    "neighbours": neighbours.neighbours,
    "questions": questions.questions,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {' '.join(WORKLOADS)}; default: all")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--records", type=int, default=2_000_000)
    parser.add_argument("--java-jar", type=Path, help="setsuna.jar, to time Java Setsuna too")
    parser.add_argument("--fluent-bit", type=Path, help="its binary, to time Fluent Bit too")
    parser.add_argument("--duckdb", type=Path, help="its shell, to time DuckDB too")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {' '.join(unknown)}")

    with tempfile.TemporaryDirectory() as folder:
        build = Path(__file__).resolve().parent.parent / "build"
        sar = write_sar(Path(folder) / "sar", options.records)
        setup = Setup(build, sar, options.records, options.rounds, options.java_jar,
                      options.fluent_bit, options.duckdb)
        print("| Workload | setsuna | Beside | Ratio | Goal |\n|---|---|---|---|---|")
        for name in options.workloads or WORKLOADS:
            for row in WORKLOADS[name](setup):
                print(f"| {' | '.join(astuple(row))} |", flush=True)


if __name__ == "__main__":
    main()
