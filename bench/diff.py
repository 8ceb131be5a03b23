#!/usr/bin/env python3
"""Times `nnlens diff` on two 1 GB checkpoints beside a NumPy script, and prints a table.

nnlens is timed as a whole process, and the script without starting Python. The script works in
float32, which is its quickest, and stops at the first test for a tensor that is identical.
"""

import json
import math
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import NNLENS, best, own_megabytes, print_head, print_row, seconds
from weights import large, read_hdf5, write_hdf5

SIZE = 10**9


def numpy_diff(before: Path, after: Path) -> dict[str, tuple[float, float, float]]:
    results = {}
    for (name, a), (_, b) in zip(read_hdf5(before), read_hdf5(after)):
        if not np.array_equal(a, b):
            b = b.astype(np.float32, copy=False)
            gap, norm = b - a, np.linalg.norm(a)
            results[name] = (float(np.abs(gap).max()), float(np.linalg.norm(gap) / norm),
                             float(np.dot(a, b) / norm / np.linalg.norm(b)))
    return results


def check_agreement(before: Path, after: Path) -> None:
    output = subprocess.run([NNLENS, "diff", before, after, "--json"], capture_output=True,
                            check=False).stdout
    ours = {pair["after"]["name"]: (pair["max_difference"], pair["relative_l2"], pair["cosine"])
            for pair in json.loads(output)["tensors"] if pair["result"] == "different"}
    theirs = numpy_diff(before, after)
    if ours.keys() != theirs.keys() or not all(math.isclose(x, y, rel_tol=1e-2) for name in ours
                                               for x, y in zip(ours[name], theirs[name])):
        raise SystemExit("nnlens and NumPy disagree")


def main() -> None:
    print_head(["`diff`, 1 GB of float32", "nnlens", "h5py and NumPy", "Speed-up", "Own memory"])
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        before = write_hdf5(Path(first), large("float32", SIZE))
        for title, factor, kind in [("after a training step", 1.001, "f4"),
                                    ("against float16", 1, "f2"), ("against a copy", 1, "f4")]:
            after = write_hdf5(Path(second), ((name, (array * factor).astype(kind))
                                              for name, array in read_hdf5(before)))
            os.sync()
            check_agreement(before, after)
            ours = seconds([NNLENS, "diff", before, after], 5, statuses=(0, 1))
            theirs = best(partial(numpy_diff, before, after), 2)
            print_row([title, f"{ours:.3f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×",
                       f"{own_megabytes([NNLENS, 'diff', before, after]):.0f} MB"])


if __name__ == "__main__":
    main()
