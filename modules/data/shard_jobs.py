"""Runs one function over shards of examples on Beam, and gathers what it returns.

A runner may do a job twice: again after a worker is lost, or while the first attempt goes on.
"""

import json
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

import apache_beam as beam
import grpc
from etils import epath
from tqdm import tqdm

from ..errors import InputError
from ..terminal import progress
from . import drafts

# The arguments of one call.
Job = tuple[Any, ...]
# A job's number, what it returned, and the message of the InputError that it raised instead.
Outcome = tuple[int, Any, str | None]

# How the jobs share the cores of this machine. None leaves that to the runner.
SideBySide = Literal["processes", "threads"] | None

# A bar cannot travel to a worker. One that runs in this process finds it here, by the run's name.
_bars: dict[str, tqdm] = {}
_drawing = threading.Lock()


def run(
    pipeline: beam.Pipeline,
    work: Callable[..., Any],
    jobs: Sequence[Job],
    scratch: epath.Path,
    *,
    title: str,
    rows: int,
    unit: str = "rows",
    side_by_side: SideBySide = None,
) -> list[Any]:
    """Returns `work(*job)` for each job, in order and by way of JSON.

    `side_by_side` is for the local runner, whose own multi-process mode listens on every interface.
    """
    if not jobs:
        return []
    name = uuid.uuid4().hex
    (scratch / name).mkdir(parents=True)
    numbered = list(enumerate(jobs))
    groups = [[job] for job in numbered] if side_by_side is None else [numbered]
    _bars[name] = progress(title, rows, unit)
    try:
        with pipeline:
            _ = (
                pipeline
                | beam.Create(groups)
                | beam.FlatMap(_work_on, work, side_by_side, name, rows / len(jobs))
                | beam.Map(json.dumps)
                | beam.io.WriteToText(str(scratch / name / "outcomes"))
            )
    except grpc.FutureTimeoutError as error:
        raise InputError(
            "Beam's job server did not answer. Start it, or correct --job_endpoint in `beam`."
        ) from error
    finally:
        _bars.pop(name).close()
    return _results(scratch / name, len(jobs))


def write(
    pipeline: beam.Pipeline,
    work: Callable[..., Any],
    jobs: Sequence[Job],
    scratch: epath.Path,
    **options: Any,
) -> list[Any]:
    """As `run`, where each job ends in the file that it writes.

    Each attempt writes a draft of its own, and only that of the attempt which counted is moved
    into place. So a worker that was given up for lost can never change a finished step's files.
    """
    attempts = run(pipeline, partial(drafts.write, work, scratch), jobs, scratch, **options)
    names = [name for name, _ in attempts]
    drafts.move({scratch / name: job[-1] for name, job in zip(names, jobs, strict=True) if name})
    return [result for _, result in attempts]


def _work_on(
    group: list[tuple[int, Job]],
    work: Callable[..., Any],
    side_by_side: SideBySide,
    name: str,
    rows: float,
) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    # Nested, so that it is sent by value and a worker process need not import Beam.
    def attempt(number: int, job: Job) -> Outcome:
        try:
            return number, work(*job), None
        except InputError as mistake:
            # Beam would retry it, and bury its message in a traceback.
            return number, None, str(mistake)

    calls = (delayed(attempt)(*numbered) for numbered in group)
    # -1 is a worker for each core that the container may use.
    workers = Parallel(
        -1 if side_by_side else 1, prefer=side_by_side, return_as="generator", idle_worker_timeout=1
    )
    for outcome in workers(calls):
        with _drawing:
            if (bar := _bars.get(name)) is not None:
                bar.update(rows)
        yield outcome


def _results(folder: epath.Path, jobs: int) -> list[Any]:
    results, mistakes = {}, {}
    for file in folder.glob("outcomes*"):
        for number, result, mistake in map(json.loads, file.read_text().splitlines()):
            results[number] = result
            if mistake:
                mistakes[number] = mistake
    if mistakes:
        raise InputError(mistakes[min(mistakes)])
    if len(results) != jobs:
        raise RuntimeError(f"Beam returned {len(results)} results for {jobs} shards")
    return [results[number] for number in range(jobs)]
