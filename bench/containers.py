#!/usr/bin/env python3
"""Times opening safetensors, GGUF and HDF5 files, and unpacking chunks and archives.

nnlens is timed as a whole process, and h5py without starting Python. Each time is the best of
several runs, with the file in the page cache. Needs NumPy, h5py and GNU time. The large inputs
are sparse, so they take little room.
"""

import json
import math
import struct
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from timing import NNLENS, best, megabytes, milliseconds, netron_seconds, own_megabytes, seconds

LAYERS = 48
VOCABULARY = 128_000
Shapes = dict[str, tuple[int, ...]]


def transformer(width: int) -> Shapes:
    parts: Shapes = {name: (width, width) for name in ("q", "k", "v", "out")}
    parts |= {"up": (4 * width, width), "down": (width, 4 * width), "norm": (width,)}
    return {f"blk.{layer}.{name}.weight": shape
            for layer in range(LAYERS) for name, shape in parts.items()}


def write_sparse(path: Path, header: bytes, size: int) -> None:
    with open(path, "wb") as file:
        file.write(header)
        file.truncate(len(header) + size)


def write_safetensors(path: Path, shapes: Shapes) -> None:
    table, end = {}, 0
    for name, shape in shapes.items():
        begin, end = end, end + 2 * math.prod(shape)
        table[name] = {"dtype": "F16", "shape": shape, "data_offsets": [begin, end]}
    text = json.dumps(table).encode()
    write_sparse(path, struct.pack("<Q", len(text)) + text, end)


def write_gguf(path: Path, shapes: Shapes) -> None:
    """With a tokenizer of the size of Llama 3's."""
    def text(value: str) -> bytes:
        return struct.pack("<Q", len(value.encode())) + value.encode()

    parts = [b"GGUF", struct.pack("<IQQ", 3, len(shapes), 4)]
    for key, count in ("tokens", VOCABULARY), ("merges", 2 * VOCABULARY):
        parts += [text(f"tokenizer.ggml.{key}"), struct.pack("<IIQ", 9, 8, count)]
        parts += [text(f"Ġw{number}") for number in range(count)]
    for key, kind, code in ("token_type", 5, "<i4"), ("scores", 6, "<f4"):
        parts += [text(f"tokenizer.ggml.{key}"), struct.pack("<IIQ", 9, kind, VOCABULARY)]
        parts.append((np.arange(VOCABULARY) / -7).astype(code).tobytes())
    end = 0
    for name, shape in shapes.items():
        parts += [text(name), struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape[::-1], 1, end)]
        end += 2 * math.prod(shape)
    header = b"".join(parts)
    write_sparse(path, header + bytes(-len(header) % 32), end)


def write_hdf5(path: Path, shapes: Shapes) -> None:
    with h5py.File(path, "w") as file:
        for name, shape in shapes.items():
            file.create_dataset(name.replace(".", "/"), shape, "f2")[(-1,) * len(shape)] = 1


def print_opening(folder: Path) -> None:
    print("| `info` | Size | Time | With tiny weights | Peak memory |\n|---|--:|--:|--:|--:|")
    cases = [("safetensors", write_safetensors, 4224), ("GGUF", write_gguf, 4224),
             ("HDF5", write_hdf5, 960)]
    for title, write, width in cases:
        large, tiny = folder / "large", folder / "tiny"
        write(large, transformer(width))
        write(tiny, transformer(32))
        command = [NNLENS, "info", str(large)]
        print(f"| {title} | {large.stat().st_size / 1e9:.1f} GB | {seconds(command) * 1e3:.1f} ms "
              f"| {seconds([NNLENS, 'info', str(tiny)]) * 1e3:.1f} ms "
              f"| {megabytes(command):.0f} MB |")


def visit_with_h5py(path: Path, use: Callable[[Any], object]) -> None:
    def visit(_: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            use(item)

    with h5py.File(path) as file:
        file.visititems(visit)


def print_row(title: str, ours: float, theirs: float) -> None:
    print(f"| {title} | {ours:.3f} s | {theirs:.3f} s | {theirs / ours:.1f} |")


def print_hdf5(folder: Path) -> None:
    path = folder / "model.h5"
    print("\n| HDF5 | nnlens | h5py | Ratio |\n|---|--:|--:|--:|")
    for title, groups in ("in one group", 1), ("in 10,000 groups", 10_000):
        with h5py.File(path, "w") as file:
            for group in (file.create_group(f"g{number}") for number in range(groups)):
                for number in range(100_000 // groups):
                    group[f"w{number}"] = np.ones(4, "f4")
        print_row(f"List 100,000 datasets {title}", seconds([NNLENS, "info", str(path)], 3),
                  best(partial(visit_with_h5py, path, lambda item: (item.shape, item.dtype)), 1))
    values = np.random.default_rng(0).standard_normal((4096, 4096), np.float32).round(2)
    layouts: dict[str, dict[str, Any]] = {
        "plain chunks": {"chunks": True}, "deflate": {"compression": "gzip"},
        "shuffle and deflate": {"compression": "gzip", "shuffle": True},
        "LZF": {"compression": "lzf"}}
    for title, options in layouts.items():
        with h5py.File(path, "w") as file:
            file.create_dataset("w0", data=values, **options)
            for number in range(1, 4):
                file.copy("w0", f"w{number}")
        print_row(f"268 MB in {title} (nnlens: statistics; h5py: only reading)",
                  seconds([NNLENS, "tensors", "--stats", str(path)], 3),
                  best(partial(visit_with_h5py, path, lambda item: item[()]), 3))


def print_compressed(folder: Path) -> None:
    rng = np.random.default_rng(0)
    arrays: dict[str, Any] = {f"w{number}": rng.standard_normal((1600, 1600), np.float32)
                              for number in range(20)}
    np.savez_compressed(folder / "model.npz", **arrays)
    with h5py.File(folder / "model.h5", "w") as file:
        file.update(arrays)
    with zipfile.ZipFile(folder / "model.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "model.h5", "model.h5")
    with tarfile.open(folder / "model.tar.gz", "w:gz", compresslevel=6) as tar:
        tar.add(folder / "model.h5", "model.h5")
    print("\n| 205 MB, compressed | `info`, ms | Netron's loader, ms | Ratio "
          "| `tensors --stats`, ms | Its own memory |\n|---|--:|--:|--:|--:|--:|")
    for suffix in ".npz", ".zip", ".tar.gz":
        path = folder / f"model{suffix}"
        stats = [NNLENS, "tensors", "--stats", str(path)]
        ours, theirs = seconds([NNLENS, "info", path], 3), netron_seconds(path)
        ratio = f"{theirs / ours:.1f}×" if theirs else ""
        print(f"| {suffix} | {milliseconds(ours)} | {milliseconds(theirs)} | {ratio} "
              f"| {milliseconds(seconds(stats, 3))} | {own_megabytes(stats):.0f} MB |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_opening(Path(folder))
        print_hdf5(Path(folder))
        print_compressed(Path(folder))


if __name__ == "__main__":
    main()
