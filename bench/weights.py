#!/usr/bin/env python3
"""Times `nnlens tensors` beside NumPy, with the file in the page cache, and prints a table.

nnlens is timed as a whole process. NumPy is timed from opening the file, without starting Python,
and works in float32, which is its quickest. Each time is the best of several runs. Needs NumPy,
h5py and a C compiler, and room for one input in the temporary folder.
"""

import argparse
import json
import math
import os
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from timing import NNLENS, best, own_megabytes, seconds

Array = np.ndarray[Any, Any]
Arrays = Iterator[tuple[str, Array]]
HERE = Path(__file__).resolve().parent
LARGE_TENSORS = 16
TINY_TENSORS = 100_000


def large(kind: str, size: int) -> Arrays:
    """Tensors of `size` bytes in all. bfloat16 comes as uint16, and int4 as pairs in uint8."""
    width = {"float32": 4, "float16": 2, "bfloat16": 2}.get(kind, 1)
    values = np.random.default_rng(0).standard_normal(size // LARGE_TENSORS // width, np.float32)
    stored: Array
    if kind == "bfloat16":
        stored = (values.view(np.uint32) >> 16).astype(np.uint16)
    elif kind == "int4":
        nibbles = (values * 3).clip(-8, 7).astype(np.int8).view(np.uint8) & 15
        stored = nibbles | nibbles[::-1] << 4
    else:
        stored = (values * 20).clip(-127, 127).astype(kind)
    return ((f"w{i}", np.roll(stored, i)) for i in range(LARGE_TENSORS))


def tiny() -> Arrays:
    rows = np.random.default_rng(0).standard_normal((TINY_TENSORS, 64), np.float32)
    return ((f"w{i}", row) for i, row in enumerate(rows))


def write_hdf5(folder: Path, arrays: Arrays) -> Path:
    with h5py.File(folder / "model.h5", "w") as file:
        for name, array in arrays:
            file[name] = array
    return folder / "model.h5"


def read_hdf5(path: Path) -> Arrays:
    with h5py.File(path) as file:
        for name, dataset in file.items():
            yield name, dataset[()]


def write_safetensors(folder: Path, arrays: Arrays) -> Path:
    named, header, offset = dict(arrays), {}, 0
    for name, array in named.items():
        header[name] = {"dtype": "BF16" if array.dtype == np.uint16 else "F32",
                        "shape": array.shape, "data_offsets": [offset, offset + array.nbytes]}
        offset += array.nbytes
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with open(folder / "model.safetensors", "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        file.writelines(array.tobytes() for array in named.values())
    return folder / "model.safetensors"


def read_safetensors(path: Path) -> Arrays:
    data = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(data[8:start].tobytes()).items():
        stored = data[start + entry["data_offsets"][0]:start + entry["data_offsets"][1]]
        if entry["dtype"] == "BF16":
            stored = stored.view(np.uint16).astype(np.uint32) << 16
        yield name, stored.view(np.float32)


def write_openvino(folder: Path, arrays: Arrays) -> Path:
    layers: list[str] = []
    with open(folder / "model.bin", "wb") as file:
        for name, array in arrays:
            layers.append(f'<layer id="{len(layers)}" name="{name}" type="Const" version="opset1">'
                          f'<data element_type="i4" shape="{2 * array.size}" offset="{file.tell()}"'
                          f' size="{array.size}"/><output><port id="0"/></output></layer>')
            file.write(array.tobytes())
    (folder / "model.xml").write_text(f'<net version="11"><layers>{"".join(layers)}</layers></net>')
    return folder / "model.xml"


def read_openvino(path: Path) -> Arrays:
    data = np.asarray(np.memmap(path.with_suffix(".bin"), np.int8, "r"))
    for i, pairs in enumerate(np.split(data, LARGE_TENSORS)):
        yield f"w{i}", np.concatenate([pairs << 4 >> 4, pairs >> 4])


def numpy_stats(array: Array) -> dict[str, Any]:
    array = array.astype(np.float32) if array.dtype == np.float16 else array
    return {"min": array.min(), "max": array.max(), "mean": array.mean(dtype=np.float32),
            "std": array.std(dtype=np.float32), "zeros": array.size - np.count_nonzero(array),
            "finite": array.dtype.kind != "f" or np.isfinite(array).all()}


def numpy_histogram(array: Array) -> dict[str, Any]:
    edges = np.histogram(array, 20)[1]
    return {"min": edges[0], "max": edges[-1]}


@dataclass
class Case:
    title: str
    arrays: Callable[[], Arrays]
    write: Callable[[Path, Arrays], Path]
    read: Callable[[Path], Arrays]
    option: str = "--stats"


def cases(size: int) -> list[Case]:
    def of(kind: str) -> tuple[str, Callable[[], Arrays]]:
        return f"{size / 1e9:.3g} GB of {kind}", partial(large, kind, size)

    return [Case(*of("float32"), write_hdf5, read_hdf5),
            Case(*of("float16"), write_hdf5, read_hdf5),
            Case(*of("bfloat16"), write_safetensors, read_safetensors),
            Case(*of("int8"), write_hdf5, read_hdf5),
            Case(*of("int4"), write_openvino, read_openvino),
            Case(f"{TINY_TENSORS:,} tiny tensors", tiny, write_safetensors, read_safetensors),
            Case(f"{TINY_TENSORS:,} tiny tensors", tiny, write_hdf5, read_hdf5),
            Case(*of("float32"), write_hdf5, read_hdf5, "--histogram")]


def check_agreement(path: Path, results: dict[str, dict[str, Any]]) -> None:
    listed = json.loads(subprocess.run([NNLENS, "tensors", path, "--stats", "--json"],
                                       capture_output=True, check=True).stdout)
    if len(listed) != len(results) or not all(
            math.isclose(tensor[key], value, rel_tol=1e-3, abs_tol=1e-3)
            for tensor in listed
            for key, value in results[tensor["name"]].items() if key in tensor):
        raise SystemExit(f"nnlens and NumPy disagree on {path.name}")


def measure(case: Case, reader: Path, folder: Path) -> str:
    path = case.write(folder, case.arrays())
    os.sync()
    peer = numpy_stats if case.option == "--stats" else numpy_histogram
    results: dict[str, dict[str, Any]] = {}
    theirs = best(lambda: results.update((n, peer(a)) for n, a in case.read(path)), 2)
    check_agreement(path, results)
    floor = seconds([reader, max(folder.iterdir(), key=lambda file: file.stat().st_size)], 5)
    ours = seconds([NNLENS, "tensors", path, case.option], 5)
    memory = own_megabytes([NNLENS, "tensors", path, case.option])
    return (f"| `{case.option}`, {case.title} | {path.suffix} | {ours:.3f} s | {floor:.3f} s "
            f"| {theirs:.2f} s | {theirs / ours:.1f}× | {memory:.0f} MB |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="size of the large inputs")
    parser.add_argument("--only", default="", help="run the rows whose title has this text")
    arguments = parser.parse_args()
    print("| `nnlens tensors` | File | nnlens | Merely reading | NumPy | Speed-up | Own memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as tools:
        reader = Path(tools) / "read_mapping"
        subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", "-pthread",
                        "-D_GNU_SOURCE", HERE / "read_mapping.c", "-o", reader], check=True)
        for case in cases(arguments.megabytes * 10**6):
            if arguments.only in f"{case.option}, {case.title}":
                with tempfile.TemporaryDirectory() as folder:
                    print(measure(case, reader, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
