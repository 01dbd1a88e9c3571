"""Labelling from a cold start: a loop over `TextBlob(text)` against textmill, on one core each.

python benchmarks/labelling.py POSTS.jsonl.gz [ROWS]

Each side's time has its imports and its lexicon in it, and not the reading of the posts. textmill
starts with an empty numba cache, so it also pays for compiling, as only a first run does.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

_BATCH = 1000

Labelled = tuple[list[str | None], list[float | None]]


def measure(posts: Path, rows: int) -> dict[str, float]:
    """Both sides' seconds on the first `rows` posts, and how far their answers differ."""
    theirs, ours = (_in_fresh_process(side, posts, rows) for side in ("baseline", "textmill"))
    scores = zip(theirs["scores"], ours["scores"], strict=True)
    labels = zip(theirs["labels"], ours["labels"], strict=True)
    return {
        "rows": len(ours["labels"]),
        "baseline": theirs["seconds"],
        "textmill": ours["seconds"],
        "largest_difference": max((abs(a - b) for a, b in scores), default=0.0),
        "differing_labels": sum(a != b for a, b in labels),
    }


def _in_fresh_process(side: str, posts: Path, rows: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as numba_cache:
        done = subprocess.run(
            # -P keeps the other benchmarks' names from hiding modules.
            [sys.executable, "-P", __file__, "--side", side, str(posts), str(rows)],
            env=os.environ | {"NUMBA_CACHE_DIR": numba_cache, "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            check=True,
        )
    return json.loads(done.stdout)


def _time_side(side: str, posts: Path, rows: int) -> dict[str, Any]:
    with (gzip.open if posts.suffix == ".gz" else open)(posts, "rb") as lines:
        texts = [json.loads(line)["content"] for line in islice(lines, rows)]
    start = time.perf_counter()
    labels, scores = {"baseline": _baseline, "textmill": _textmill}[side](texts)
    return {"seconds": time.perf_counter() - start, "labels": labels, "scores": scores}


def _baseline(texts: list[str]) -> Labelled:
    from textblob import TextBlob

    scores = [TextBlob(text).sentiment.polarity for text in texts]
    return ["positive" if s > 0 else "negative" if s < 0 else None for s in scores], scores


def _textmill(texts: list[str]) -> Labelled:
    from textmill.modules.labelers import LabelerSettings, label_texts

    settings = LabelerSettings()
    batches = [label_texts(settings, texts[i : i + _BATCH]) for i in range(0, len(texts), _BATCH)]
    return (
        [label for labels, _ in batches for label in labels],
        [score for _, scores in batches for score in scores],
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--side", side, posts, rows]:
            print(json.dumps(_time_side(side, Path(posts), int(rows))))
        case [posts, *limit]:
            print(json.dumps(measure(Path(posts), int(limit[0]) if limit else 200_000), indent=2))
        case _:
            sys.exit(__doc__)
