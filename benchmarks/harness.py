"""What the benchmarks share: their inputs, timed commands, and the shape of a result."""

import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import psutil


@dataclass
class Bench:
    data: Path
    baseline: Path
    scratch: Path
    # The Python that has the libraries of encoder_peers.py.
    peers: Path

    @property
    def posts(self) -> Path:
        return self.data / "reddit_posts.jsonl.gz"

    def encoder_peer(self, *arguments: Any) -> "Finished":
        return timed(self.peers, Path(__file__).with_name("encoder_peers.py"), *arguments)

    def workspace(self, name: str, *arguments: Any) -> Path:
        """A workspace with that run's model, which an earlier benchmark may have left."""
        folder = self.scratch / name
        if not folder.exists():
            textmill("run", *arguments, "--workspace", folder)
        return folder


class Finished(NamedTuple):
    seconds: float
    # The highest sum of resident memory over the command's processes.
    gibibytes: float
    output: str


def timed(*command: Any, allowed: tuple[int, ...] = (0,)) -> Finished:
    began, peak = time.perf_counter(), 0
    with psutil.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        while True:
            with suppress(psutil.Error):
                processes = [child, *child.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in processes))
            with suppress(subprocess.TimeoutExpired):
                output, errors = child.communicate(timeout=0.25)
                break
    if child.returncode not in allowed:
        raise RuntimeError(f"{command} failed:\n{errors[-2000:]}")
    return Finished(time.perf_counter() - began, peak / 2**30, output)


def textmill(*arguments: Any) -> Finished:
    return timed(Path(sys.executable).with_name("textmill"), *arguments, allowed=(0, 3))


def isolated(function: Callable[..., Any], *arguments: Any, cores: int | None = None) -> Any:
    """Calls `function` in a fresh process, held to the first `cores` cores."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with ProcessPoolExecutor(1, get_context("spawn"), os.sched_setaffinity, (0, allowed)) as pool:
        return pool.submit(function, *arguments).result()


def best_of(repeats: int, work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


def read_jsonl(path: Path, rows: int | None = None) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rb") as file:
        yield from map(json.loads, islice(file, rows))


def step_seconds(summary: dict[str, Any]) -> dict[str, float]:
    return {name: round(step["seconds"], 1) for name, step in summary["steps"].items()}


def ratio(work: str, against: str, theirs: float, ours: float, more: str = "") -> str:
    line = f"{work}: {against} {theirs:.2f} s, textmill {ours:.2f} s, {theirs / ours:.1f}x"
    return f"{line} ({more})" if more else line
