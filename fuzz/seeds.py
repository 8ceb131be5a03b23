#!/usr/bin/env python3
"""Lays out what each fuzzer starts from: seeds made of the fixtures, and a dictionary.

Usage: seeds.py BUILD. Each fuzzer gets BUILD/runs/NAME, with `target`, `seeds` and `words`.
"""

import gzip
import io
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from models import Files, Model, find_models

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
MAX_SEED_BYTES = 100_000
HDF5 = b"\x89HDF"

# Each fuzzer's target, and the sources whose string literals are its dictionary.
FUZZERS = {
    "openvino": ("model", "format/openvino/*"),
    "cntk": ("model", "format/cntk/*"),
    "cntk_v1": ("model", "format/cntk/*v1*"),
    "uff": ("model", "format/uff/*"),
    "onnx": ("model", "format/onnx/*"),
    "keras": ("model", "format/keras/*"),
    "hickle": ("model", "format/hickle/*"),
    "hdf5": ("model", "format/hdf5/*"),
    "hdf5_index": ("model", "format/hdf5/*"),
    "gguf": ("model", "format/gguf/*"),
    "safetensors": ("model", "**/safetensors*.c"),
    "numpy": ("model", "container/pickle/*"),
    "archive": ("model", "format/foreign.c"),
    "protobuf": ("protobuf", "container/protobuf.c"),
    "protobuf_text": ("protobuf_text", "container/protobuf*.c"),
    "pickle": ("pickle", "container/pickle/*"),
    "npy": ("npy", "container/npy.c"),
    "query": ("query", "analysis/query*"),
}


def bundle(files: Files) -> bytes:
    return b"".join(b"\n--file %s\n%s" % (name.encode(), data) for name, data in files.items())


def with_index(build: Path, files: Files) -> Files:
    """The files after the index of the first that is HDF5, if there is one."""
    for data in files.values():
        if data.startswith(HDF5):
            index = subprocess.run([build / "fuzz" / "hdf5_index"], input=data, check=True,
                                   stdout=subprocess.PIPE).stdout
            return {**files, "index": index}
    return files


def unzipped(data: bytes) -> Files:
    """As a folder, because a change inside a zip would only break its checksum."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {".": b"", **{name: archive.read(name) for name in archive.namelist()}}


def configs(data: bytes) -> Iterator[bytes]:
    """The architectures in a tar file of Keras models."""
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        for member in tar:
            if member.name.endswith("/model.json") and (config := tar.extractfile(member)):
                yield config.read()


def archives(files: Files) -> Iterator[bytes]:
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(f"model/{name}"), data, method)
        yield packed.getvalue()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, next(iter(files))
        tar.addfile(link)
        end = packed.tell()
    yield packed.getvalue()[:end + 1024]
    yield gzip.compress(packed.getvalue(), mtime=0)


def seeds_of(build: Path, model: Model) -> Iterator[tuple[str, bytes]]:
    """Each seed that a fixture gives, with the name of its fuzzer."""
    kind, suffix = model.folder.relative_to(FIXTURES).parts[0], Path(model.name).suffix
    files = model.read()
    first = files[model.name]
    if kind == "cntk" and ".dnn" in model.name:
        kind = "cntk_v1"
    # Whatever needs the real HDF5 child is slow, and is left to one fuzzer.
    if HDF5 in first:
        yield "hdf5", first
    if kind in FUZZERS and (first.startswith(HDF5) or HDF5 not in first):
        yield "hdf5_index" if kind == "hdf5" else kind, bundle(with_index(build, files))
    if first.startswith(b"PK") and kind == "keras":
        yield kind, bundle(with_index(build, unzipped(first)))
    elif suffix == ".xz":
        yield from ((kind, config) for config in configs(first))
    elif suffix in (".onnx", ".uff", ".model"):
        yield "protobuf", first
    elif suffix in (".pbtxt", ".textproto"):
        yield "protobuf_text", first
    elif suffix in (".pkl", ".joblib"):
        yield "pickle", first
    elif suffix == ".npy":
        yield "npy", first
    if sum(map(len, files.values())) < 2000:
        yield from (("archive", packed) for packed in archives(files))


def queries() -> list[str]:
    """The examples in the manual's table of terms."""
    section = (ROOT / "docs" / "cli.md").read_text().split("## find")[1].split("\n## ")[0]
    return re.findall(r"`([^`\n]+)`", section)


def words(sources: str) -> str:
    literals = (literal for path in ROOT.glob(f"src/{sources}")
                for literal in re.findall(r'"([^"\n]*)"', path.read_text()))
    found = {word for literal in literals if len(literal) < 60
             for word in re.findall(r"[A-Za-z_][\w.]*", literal, re.ASCII)}
    return "".join(f'"{word}"\n' for word in sorted(found))


def main(build: Path) -> None:
    seeds = [seed for model in find_models(FIXTURES) for seed in seeds_of(build, model)]
    seeds += [("query", query.encode()) for query in queries()]
    for name, (target, sources) in FUZZERS.items():
        home = build / "runs" / name
        shutil.rmtree(home / "seeds", ignore_errors=True)
        (home / "seeds").mkdir(parents=True)
        (home / "corpus").mkdir(exist_ok=True)
        (home / "target").write_text(target)
        (home / "words").write_text(words(sources))
        for number, (fuzzer, data) in enumerate(seeds):
            if fuzzer == name and len(data) <= MAX_SEED_BYTES:
                (home / "seeds" / str(number)).write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
