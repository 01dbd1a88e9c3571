"""Time, memory and disk as the rows grow to the size of the paper's corpus."""

import json
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import orjson
from textmill.modules.data.manifest import Manifest
from textmill.pipeline import artifacts
from xopen import xopen

from .harness import Bench, read_jsonl, step_seconds, textmill
from .interfaces import TITLES

SIZES = (100_000, 500_000, 3_848_330)


def growth(bench: Bench) -> Iterator[str]:
    corpus = bench.scratch / "recombined.jsonl.gz"
    _recombine(bench.posts, corpus, max(SIZES))
    for rows in SIZES:
        workspace = bench.scratch / "scale"
        run = textmill(
            "run", corpus, "--limit", rows, "--no-tune", "--json", "--workspace", workspace
        )
        summary = json.loads(run.output)
        disk = sum(path.stat().st_size for path in workspace.rglob("*") if path.is_file())
        steps = step_seconds(summary)
        yield (
            f"{rows:,} recombined posts: {run.seconds:.0f} s, {run.gibibytes:.2f} GiB, "
            f"{disk / 2**30:.1f} GiB of disk, agreement {summary['test']['accuracy']:.2%}; {steps}"
        )
        shutil.rmtree(workspace)


def limits(bench: Bench) -> Iterator[str]:
    """`auto` on nearly as much text as it will give each kind of feature."""
    cases = {
        "titles": (*TITLES, "--set", "split.test=0.02"),
        "few posts": ("--limit", 14_000),
        "posts": ("--limit", 156_000),
    }
    for name, options in cases.items():
        workspace = bench.scratch / "limits"
        more = ("--model", "auto", "--json", "--workspace", workspace)
        run = textmill("run", bench.posts, *options, *more)
        data = Manifest.load(artifacts.outputs(workspace / "runs/latest")["transformed_examples"])
        summary = json.loads(run.output)
        yield (
            f"{name}, {data.text_bytes:,} bytes and {data.words:,} words, "
            f"{summary['trials'][0]['settings'].get('features')}: "
            f"{run.seconds:.0f} s, {run.gibibytes:.2f} GiB; {step_seconds(summary)}"
        )
        shutil.rmtree(workspace)


def _recombine(posts: Path, target: Path, rows: int) -> None:
    """Each new post has as many sentences as a real one, drawn from all of them."""
    real = [
        (re.split(r"(?<=[.!?])\s+", post["content"]), post["subreddit"])
        for post in read_jsonl(posts)
    ]
    sentences = [sentence for parts, _ in real for sentence in parts]
    draw = random.Random(0)
    with xopen(target, "wb", compresslevel=1) as file:
        for row in range(rows):
            parts, subreddit = real[row % len(real)]
            post = {
                "content": " ".join(draw.choices(sentences, k=len(parts))),
                "subreddit": subreddit,
            }
            file.write(orjson.dumps(post, option=orjson.OPT_APPEND_NEWLINE))
