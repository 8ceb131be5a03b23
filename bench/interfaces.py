#!/usr/bin/env python3
"""Times every command and HTTP route on a small and a large model of each format, and `info` on
every model of the corpus, beside Netron's loader. Prints tables of milliseconds.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from large_models import write_all
from timing import (NNLENS, SHARED, best, milliseconds, netron_seconds, print_head, print_row,
                    seconds)

BLOCKS = 10_000
DIRECT = build_opener(ProxyHandler({}))
Times = dict[str, float | None]


def corpus() -> dict[str, list[Path]]:
    models: dict[str, list[Path]] = {}
    for facts in sorted((SHARED / "corpus").glob("*/*/facts.json")):
        model = facts.parent / json.loads(facts.read_text(encoding="utf-8"))["open"]
        models.setdefault(facts.parent.parent.name, []).append(model)
    return models


def tensors_of(model: Path) -> list[dict[str, Any]]:
    dump = subprocess.run([NNLENS, "dump", model], capture_output=True, check=True).stdout
    return list(json.loads(dump)["tensors"])


def stored_bytes(model: Path) -> int:
    return sum(tensor["bytes"] for tensor in tensors_of(model) if "absent" not in tensor)


def print_info(groups: dict[str, list[Path]]) -> None:
    print_head(["`info`", "Models that Netron opens", "nnlens, median", "Netron, median",
                "Median ratio", "Worst ratio"])
    for name, models in groups.items():
        pairs = [(seconds([NNLENS, "info", model], 5), theirs)
                 for model in models if (theirs := netron_seconds(model, 2))]
        ratios = [theirs / ours for ours, theirs in pairs]
        if pairs:
            print_row([name, f"{len(pairs)} of {len(models)}",
                       *(milliseconds(statistics.median(side)) for side in zip(*pairs)),
                       f"{statistics.median(ratios):.1f}×", f"{min(ratios):.1f}×"])


def time_commands(model: Path, folder: Path) -> Times:
    def command(*words: str | Path) -> float:
        return seconds([NNLENS, words[0], model, *words[1:]], 3, statuses=(0, 1))

    times: Times = {"Netron's loader": netron_seconds(model, 2)}
    for words in ["info", "dump --stats", "find shape:16", "tensors --histogram", "check"]:
        times[f"`{words}`"] = command(*words.split())
    times["`diff` with itself"] = command("diff", model)
    for verb, extensions in [("extract", "npz safetensors"), ("render", "svg png pdf html")]:
        for extension in extensions.split():
            times[f"`{verb}` .{extension}"] = command(verb, "-o", folder / f"out.{extension}")
    times["`render --expand` .svg"] = command("render", "--expand", "-o", folder / "out.svg")
    return times


def fetch(url: str, method: str = "GET", body: bytes | None = None) -> bytes:
    with DIRECT.open(Request(url, body, method=method)) as reply:
        return bytes(reply.read())


def routes_of(model: Path) -> Iterator[tuple[str, str, str]]:
    """Method, route and query."""
    for route in ["summary", "outline", "scene", "layers", "topology", "tensors"]:
        yield "GET", route, ""
    yield "GET", "details", "&graph=0&node=0"
    yield "GET", "search", "&query=shape:16"
    yield "POST", "outline", ""
    yield "POST", "scene", "&expand=1"
    yield "POST", "picture", "&format=svg"
    stored = [(tensor["bytes"], index, tensor["shape"])
              for index, tensor in enumerate(tensors_of(model))
              if "absent" not in tensor and tensor["shape"]]
    if stored:
        _, index, shape = max(stored)
        window = f"&tensor={index}&first=0&sizes=1,{min(shape[-1], 512)}&strides=1,1"
        yield "GET", "survey", "&from=0"
        yield from (("GET", route, f"&tensor={index}") for route in ["profile", "npy"])
        yield from (("GET", route, window) for route in ["texts", "numbers"])
        yield "GET", "blocks", f"{window}&height=1&width=2"


def time_routes(model: Path) -> Times:
    """Each route's first reply, since later ones may be kept."""
    start = time.perf_counter()
    with subprocess.Popen([NNLENS, "view", model, "--port", "0", "--no-browser"], encoding="utf-8",
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = next(server.stdout or iter([])).strip()
            state = json.loads(fetch(url + "files"))
            while (number := state["files"][0]["model"]) is None:
                state = json.loads(fetch(f"{url}files?known={state['revision']}"))
            times: Times = {"`view` until the model is ready": time.perf_counter() - start,
                            "GET the page": best(partial(fetch, url), 1)}
            for method, route, query in list(routes_of(model)):
                ask = partial(fetch, f"{url}{route}?model={number}{query}", method)
                times[f"{method} {route}"] = best(ask, 1)
            if model.is_file():
                times["POST files"] = best(
                    partial(fetch, url + "files?name=upload", "POST", model.read_bytes()), 1)
            times["DELETE files"] = best(partial(fetch, url + "files?file=0", "DELETE"), 1)
            return times
        finally:
            server.terminate()


def print_matrix(title: str, models: dict[str, Path], folder: Path) -> None:
    columns = [time_commands(model, folder) | time_routes(model) for model in models.values()]
    print_head([title, *models])
    for name in max(columns, key=len):
        print_row([name, *(milliseconds(column.get(name)) for column in columns)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="more models for the table of `info`")
    parser.add_argument("--only", choices=["info", "real", "large"], help="print one table")
    arguments = parser.parse_args()
    real = corpus()
    if arguments.only in (None, "info"):
        print_info(real | {model.name: [model] for model in arguments.models})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.only in (None, "real"):
            largest = {kind: max(models, key=stored_bytes)
                       for kind, models in real.items()}
            print_matrix("Most weights in the corpus", largest, folder)
        if arguments.only in (None, "large"):
            print_matrix(f"{3 * BLOCKS:,} layers, {BLOCKS:,} tensors", write_all(folder, BLOCKS),
                         folder)


if __name__ == "__main__":
    main()
