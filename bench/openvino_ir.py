#!/usr/bin/env python3
"""Times `nnlens info` on large OpenVINO graphs beside Netron's loader, and prints a table.

Both are timed as whole processes, and each time is the best of several runs. NETRON_DIR names a
copy of Netron; without it that column is left out. Needs GNU time.
"""

import argparse
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from containers import best, megabytes

SIZES = (1_000, 10_000, 30_000, 100_000)
LARGEST_FOR_NETRON = 30_000


def seconds(command: list[str], runs: int) -> float:
    """Without the warning that there is no .bin."""
    return best(partial(subprocess.run, command, stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL, check=True), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nnlens", nargs="?", default="build/nnlens")
    parser.add_argument("--tools", type=Path, default=Path("../shared/tools"),
                        help="the folder of make-llm-ir and netron-dump.mjs")
    arguments = parser.parse_args()
    print("| Operations | XML | nnlens | Memory | For 1,000 operations | Netron | Ratio |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.xml"
        for size in SIZES:
            subprocess.run([arguments.tools / "make-llm-ir", str(size), path], check=True,
                           stdout=subprocess.DEVNULL)
            info = [arguments.nnlens, "info", str(path)]
            ours, memory = seconds(info, 10), megabytes(info)
            peer = "| | |"
            if "NETRON_DIR" in os.environ and size <= LARGEST_FOR_NETRON:
                theirs = seconds([str(arguments.tools / "netron-dump.mjs"), "open", str(path)], 3)
                peer = f"| {theirs * 1e3:,.0f} ms | {theirs / ours:.0f} |"
            print(f"| {size:,} | {path.stat().st_size / 1e6:.1f} MB | {ours * 1e3:.1f} ms "
                  f"| {memory:.0f} MB | {ours * 1e6 / size:.1f} ms, {memory * 1e3 / size:.1f} MB "
                  f"{peer}")


if __name__ == "__main__":
    main()
