"""What the benchmarks share. Each time is the best of several runs."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NNLENS = os.environ.get("NNLENS", str(ROOT / "build" / "nnlens"))
# Beside the checkout: corpus/ with real models, and tools/ with make-llm-ir and Netron's drivers.
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared"))

Command = Sequence[str | Path]


def best(work: Callable[[], object], runs: int = 15, patience: float = 3) -> float:
    """In seconds. It makes no more runs once `patience` seconds are spent."""
    times: list[float] = []
    while len(times) < runs and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(command: Command, statuses: Sequence[int] = (0,)) -> None:
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode not in statuses:
        raise subprocess.CalledProcessError(done.returncode, command, stderr=done.stderr)


def seconds(command: Command, runs: int = 15, statuses: Sequence[int] = (0,)) -> float:
    return best(partial(run, command, statuses), runs)


def megabytes(command: Command) -> float:
    """Peak resident memory, by GNU time."""
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(done.stderr.splitlines()[-1]) * 1024 / 1e6


def own_megabytes(command: Command) -> float:
    """The most memory that the process is seen to hold, apart from mapped files."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))))
    return peak * 1024 / 1e6


def netron_seconds(model: Path, runs: int = 3) -> float | None:
    """Netron's loader as a whole process. None if it fails, or NETRON_DIR names no copy of it."""
    if "NETRON_DIR" not in os.environ:
        return None
    try:
        return seconds([SHARED / "tools" / "netron-dump.mjs", "open", model], runs)
    except subprocess.CalledProcessError:
        return None


def milliseconds(time_in_seconds: float | None) -> str:
    if time_in_seconds is None:
        return "–"
    return f"{time_in_seconds * 1e3:,.{1 if time_in_seconds < 0.01 else 0}f}"


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(titles: Sequence[str]) -> None:
    print()
    print_row(titles)
    print("|---|" + "--:|" * (len(titles) - 1))
