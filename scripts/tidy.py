"""Runs clang-tidy on the given sources, except those that have passed with the same input before.

Usage: tidy.py BUILD_FOLDER SOURCE...
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "setsuna" / "tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def fingerprint(build: Path, entry: dict[str, str], version: str) -> str:
    """Covers the tool, its settings, the flags and every file that the compiler read."""
    words = entry["command"].split()
    target = words[words.index("-o") + 1]
    listed = output_of("ninja", "-C", str(build), "-t", "deps", target).splitlines()[1:]
    # In an order that does not depend on where the checkout is.
    read = sorted(((build / line.strip()).resolve() for line in listed if line.strip()),
                  key=lambda path: (path.is_relative_to(ROOT), path))
    if not read:
        sys.exit(f"{entry['file']} has not been built with Ninja; run scripts/test")
    digest = hashlib.sha256((version + entry["command"].replace(str(ROOT), "")).encode())
    settings = [folder / ".clang-tidy" for folder in Path(entry["file"]).parents]
    for path in [path for path in settings if path.exists()] + read:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    commands = json.loads((build / "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in commands}
    version = output_of("clang-tidy", "--version")
    PASSED.mkdir(parents=True, exist_ok=True)

    def passes(source: str) -> bool:
        stamp = PASSED / fingerprint(build, entries[Path(source).resolve()], version)
        if not stamp.exists():
            result = subprocess.run(["clang-tidy", "-p", str(build), "--quiet", source],
                                    capture_output=True, text=True)
            if result.returncode != 0:
                print(result.stdout or result.stderr, flush=True)
                return False
            stamp.touch()
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, sys.argv[2:]))) else 1


if __name__ == "__main__":
    sys.exit(main())
