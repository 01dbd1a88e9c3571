"""Whole commands against the stock pipeline."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from . import labelling as labeller
from .harness import Bench, Finished, ratio, step_seconds, textmill, timed

FEW, MANY = 2000, 100_000
# The stock pipeline's search, in place of our default one.
PAPERS_GRID = {
    "labeler.sentences": "false",
    "model.grid": "{epochs: [10, 20, 30], batch_size: [32, 64, 128]}",
    "model.settings": "{vocabulary: 5000, dimension: 128, length: 512, negations: false, "
    "learning_rate: 0.001, anneal: false}",
}


def job(bench: Bench, rows: int) -> list[object]:
    """The stock pipeline counts a polarity of 0 as negative, so we label the same rows."""
    return [bench.posts, "--text", "content", "--limit", rows, "--set", "labeler.neutral=negative"]


def stock(bench: Bench, folder: Path, rows: int, *flags: str) -> Finished:
    shutil.rmtree(folder, ignore_errors=True)
    return timed(
        sys.executable, bench.baseline / "stock_tfx.py", bench.posts, folder, "--rows", rows, *flags
    )


def without_tuning(bench: Bench) -> Iterator[str]:
    seconds = []
    for rows in (FEW, MANY):
        shutil.rmtree(workspace := bench.scratch / "posts", ignore_errors=True)
        command = ("run", *job(bench, rows), "--no-tune", "--json", "--workspace", workspace)
        theirs, ours = stock(bench, bench.scratch / "stock", rows), textmill(*command)
        seconds.append((theirs.seconds, ours.seconds))
        yield from _compared(f"run --no-tune, {rows:,} posts", theirs, ours)
    further = ((many - few) * 1000 / (MANY - FEW) for few, many in zip(*seconds, strict=True))
    yield ratio("each further 1,000 posts", "stock", *further)
    yield f"the same run again: {textmill(*command).seconds:.1f} s"


def with_the_grid(bench: Bench) -> Iterator[str]:
    shutil.rmtree(bench.scratch / "grid", ignore_errors=True)
    theirs = stock(bench, bench.scratch / "stock-grid", 20_000, "--grid")
    paper = [f"--set={key}={value}" for key, value in PAPERS_GRID.items()]
    ours = textmill(
        "run", *job(bench, 20_000), *paper, "--json", "--workspace", bench.scratch / "grid"
    )
    yield from _compared("run with the grid, 20,000 posts", theirs, ours)


def labelling(bench: Bench) -> Iterator[str]:
    found = labeller.measure(bench.posts, 200_000)
    agreement = "largest difference {largest_difference}, {differing_labels} labels differ".format(
        **found
    )
    yield ratio(
        "labelling 200,000 posts", "TextBlob", found["baseline"], found["textmill"], agreement
    )


def _compared(work: str, theirs: Finished, ours: Finished) -> Iterator[str]:
    summary, printed = json.loads(ours.output), theirs.output.splitlines()
    memory = f"{theirs.gibibytes:.1f} GiB against {ours.gibibytes:.1f}"
    yield ratio(work, "stock", theirs.seconds, ours.seconds, memory)
    yield f"  stock: {printed[-2]}; {json.loads(printed[-1])['steps']}"
    yield f"  textmill: agreement {summary['test']['accuracy']:.4f}; {step_seconds(summary)}"
