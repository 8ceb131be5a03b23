#!/usr/bin/env python3
"""Times `nnlens info` on large OpenVINO graphs beside Netron's loader, and prints a table.

Both are timed as whole processes, and each time is the best of several runs. Needs GNU time.
"""

import tempfile
from pathlib import Path

from timing import (NNLENS, SHARED, megabytes, milliseconds, netron_seconds, print_head, print_row,
                    run, seconds)

SIZES = (1_000, 10_000, 100_000)


def main() -> None:
    print_head(["`info`, operations", "XML", "nnlens, ms", "Memory", "Netron, ms", "Ratio"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.xml"
        for size in SIZES:
            run([SHARED / "tools" / "make-llm-ir", str(size), path])
            info = [NNLENS, "info", str(path)]
            ours, theirs = seconds(info), netron_seconds(path)
            print_row([f"{size:,}", f"{path.stat().st_size / 1e6:.1f} MB", milliseconds(ours),
                       f"{megabytes(info):.0f} MB", milliseconds(theirs),
                       f"{theirs / ours:.0f}×" if theirs else ""])


if __name__ == "__main__":
    main()
