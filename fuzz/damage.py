#!/usr/bin/env python3
"""Runs nnlens on damaged copies of the models in a folder, and reports each run that ends badly.

A run must give a result, or one line of error with status 2. The same seed gives the same copies.
"""

import argparse
import gzip
import io
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from models import Model, find_models

EDGE_BYTES = (0, 1, 2, 0x7F, 0x80, 0xFF)
EDGE_NUMBERS = (0, 1, -1, -2, 65, 2**31 - 1, 2**32, 2**62, 2**63 - 1, -2**63)
REMARK = re.compile(r"nnlens: .*(: note: |: warning: | more warnings; )")


class BadEnding(Exception):
    pass


def place(size: int, rng: random.Random) -> int:
    """Often near an end: structure lies there, and weights in between."""
    distance = int(size ** rng.random()) - 1
    return rng.choice((distance, size - 1 - distance, rng.randrange(size), rng.randrange(size)))


def damage_bytes(data: bytes, rng: random.Random) -> bytes:
    if not data:
        return data
    changed = bytearray(data)
    at, length = place(len(data), rng), int(4096 ** rng.random())
    kind = rng.choice(("cut", "cut", "bytes", "bytes", "bytes", "number", "zeros", "gap"))
    number = re.compile(rb"\d+").search(data, at)
    if kind == "cut":
        del changed[at:]
    elif kind == "zeros":
        changed[at:at + length] = bytes(len(data[at:at + length]))
    elif kind == "gap":
        del changed[at:at + length]
    elif kind == "number" and number:
        changed[number.start():number.end()] = b"%d" % rng.choice(EDGE_NUMBERS)
    else:
        for _ in range(rng.choice((1, 2, 4, 16))):
            changed[place(len(data), rng)] = rng.choice((rng.randrange(256),
                                                         rng.choice(EDGE_BYTES)))
    return bytes(changed)


def damage_member(data: bytes, rng: random.Random) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = rng.choice(old.infolist())
        for member in old.infolist():
            content = old.read(member)
            new.writestr(member, damage_bytes(content, rng) if member is victim else content)
    return packed.getvalue()


def damage(data: bytes, rng: random.Random) -> bytes:
    """Half the time inside a zip or gzip file, whose checksum would keep it from the readers."""
    if rng.randrange(2):
        if data.startswith(b"PK\3\4") and zipfile.is_zipfile(io.BytesIO(data)):
            return damage_member(data, rng)
        if data.startswith(b"\x1f\x8b"):
            return gzip.compress(damage_bytes(gzip.decompress(data), rng), 1, mtime=0)
    return damage_bytes(data, rng)


def run(command: list[str | Path], seconds: float) -> subprocess.CompletedProcess[str]:
    """Raises BadEnding unless it ends as the manual says."""
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=seconds)
    except subprocess.TimeoutExpired:
        raise BadEnding(f"{command[1]} hangs") from None
    lines = done.stderr.split("\n")[:-1]
    errors = [line for line in lines if not REMARK.match(line)]
    statuses = (0, 1, 2) if command[1] in ("check", "diff") else (0, 2)
    if (done.returncode not in statuses or not all(line.startswith("nnlens: ") for line in lines)
            or (done.returncode == 2 and len(errors) != 1)):
        raise BadEnding(f"{command[1]} ends with status {done.returncode}\n{done.stderr}")
    return done


def try_commands(nnlens: Path, path: Path, original: Path, seconds: float) -> str:
    """How the copy opened. The other commands open it alike, so they skip one that is refused."""
    dump = run([nnlens, "dump", "--stats", path], seconds)
    if dump.returncode == 2:
        return "refused"
    has_warnings = any(": warning: " in line for line in dump.stderr.splitlines())
    json.loads(dump.stdout)
    picture = path.parent.parent / "picture.svg"
    if run([nnlens, "render", path, "--expand", "-o", picture], seconds).returncode == 0:
        ElementTree.parse(picture)
    run([nnlens, "check", path], seconds)
    run([nnlens, "diff", original, path], seconds)
    return "opened with warnings" if has_warnings else "opened"


def try_copy(options: argparse.Namespace, model: Model, number: int) -> str:
    rng = random.Random(f"{options.seed} {number}")
    files = model.read()
    victim = model.name if rng.randrange(3) else rng.choice(list(files))
    files[victim] = damage(files[victim], rng)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        for name, data in files.items():
            (folder / name).write_bytes(data)
        original = model.folder / model.name
        try:
            return try_commands(options.nnlens, folder / model.name, original, options.timeout)
        except (BadEnding, ValueError, ElementTree.ParseError) as fault:
            print(f"copy {number} of {original}, with {victim} damaged: {fault}", flush=True)
            if options.keep:
                shutil.copytree(folder, options.keep / str(number), dirs_exist_ok=True)
            return "FAILED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nnlens", type=Path, help="the program, best built with sanitizers")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one command")
    parser.add_argument("--keep", type=Path, help="a folder for the copies that fail")
    options = parser.parse_args()
    models = find_models(options.folder)
    if not models:
        parser.error(f"{options.folder} holds no files")
    with ThreadPoolExecutor(options.jobs) as pool:
        endings = Counter(pool.map(lambda n: try_copy(options, models[n % len(models)], n),
                                   range(options.copies)))
    print(f"{options.copies} copies of {len(models)} models:",
          ", ".join(f"{count} {ending}" for ending, count in sorted(endings.items())))
    return 1 if endings["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
