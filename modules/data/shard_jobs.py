"""Runs one function over shards of examples on Beam, and gathers what it returns."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from etils import epath
from tqdm import tqdm

from ..errors import InputError
from ..terminal import progress

# A bar cannot travel to a worker. One that runs in this process finds it here.
_bars: list[tqdm] = []


def run(
    pipeline: beam.Pipeline,
    work: Callable[..., Any],
    jobs: Sequence[tuple[Any, ...]],
    scratch: epath.Path,
    *,
    title: str,
    rows: int,
    processes: int = 1,
) -> list[Any]:
    """Returns `work(*job)` for each job, in order.

    `processes` is for the local runner, whose own multi-process mode listens on every interface.
    """
    if not jobs:
        return []
    scratch.mkdir(parents=True, exist_ok=True)
    numbered = list(enumerate(jobs))
    size = 1 if processes == 1 else len(jobs)
    groups = [numbered[first : first + size] for first in range(0, len(jobs), size)]
    _bars.append(progress(title, rows))
    try:
        with pipeline:
            _ = (
                pipeline
                | beam.Create(groups)
                | beam.FlatMap(_work_on, work, processes, rows / len(jobs))
                | beam.Map(json.dumps)
                | beam.io.WriteToText(str(scratch / "results"))
            )
    finally:
        _bars.pop().close()
    lines = [line for file in scratch.glob("results*") for line in file.read_text().splitlines()]
    results = sorted(map(json.loads, lines))
    if mistake := next((mistake for _, _, mistake in results if mistake), None):
        raise InputError(mistake)
    if [number for number, _, _ in results] != list(range(len(jobs))):
        raise RuntimeError(f"Beam returned {len(results)} results for {len(jobs)} shards")
    return [result for _, result, _ in results]


def _work_on(
    group: list[tuple[int, tuple[Any, ...]]], work: Callable[..., Any], processes: int, rows: float
) -> Iterator[tuple[int, Any, str | None]]:
    from joblib import Parallel, delayed

    # Nested, so that it is sent by value and a worker process need not import Beam.
    def attempt(number: int, job: tuple[Any, ...]) -> tuple[int, Any, str | None]:
        try:
            return number, work(*job), None
        except InputError as mistake:
            # Beam would retry it, and bury its message in a traceback.
            return number, None, str(mistake)

    calls = (delayed(attempt)(*numbered) for numbered in group)
    for result in Parallel(processes, return_as="generator", idle_worker_timeout=1)(calls):
        for bar in _bars:
            bar.update(rows)
        yield result
