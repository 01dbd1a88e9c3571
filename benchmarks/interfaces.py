"""Each family through each way of calling it, on the usual number of rows and on ten times that."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from textmill.modules.models import FAMILIES

from . import server_load
from .harness import Bench, best_of, isolated, read_jsonl, step_seconds, textmill
from .whole_runs import job

SIZES, SIZES_OF_THE_ENCODER = (20_000, 200_000), (2_000, 20_000)
TITLES = ("--text", "title", "--set", "labeler.neutral=neutral")


def sizes(bench: Bench) -> Iterator[str]:
    """`--no-tune` on the posts' titles, in TextBlob's three classes."""
    for family in FAMILIES:
        workspace, runs = bench.scratch / f"sizes-{family}", []
        for rows in SIZES_OF_THE_ENCODER if family == "encoder" else SIZES:
            shutil.rmtree(workspace, ignore_errors=True)
            options = ("--limit", rows, "--model", family, "--no-tune", "--workspace", workspace)
            run = textmill("run", bench.posts, *TITLES, *options)
            runs.append(f"{rows:,} rows {run.seconds:.0f} s, {run.gibibytes:.1f} GiB")
        yield f"{family}: {'; '.join(runs)}; {_predicting(bench, workspace, rows)}"


def _predicting(bench: Bench, workspace: Path, rows: int) -> str:
    """On as many titles as it was trained on."""
    posts = bench.scratch / "some-posts.jsonl"
    posts.write_text("".join(json.dumps(post) + "\n" for post in read_jsonl(bench.posts, rows)))
    files = ("--input", posts, "--text", "title", "--output", bench.scratch / "titles.jsonl")
    whole = textmill("predict", *files, "--workspace", workspace)
    single = min(textmill("predict", "I love it", "--workspace", workspace) for _ in range(3))
    one, rate = isolated(_classifier, workspace, bench.posts, rows // 10)
    load = server_load.measure(workspace, seconds=10)
    return (
        f'predict "text" {single.seconds:.1f} s, --input {whole.seconds:.1f} s; '
        f"Classifier {one:.2f} ms for one, {rate:,.0f} a second for many; "
        f"HTTP {load['rate']:,.0f} a second, {load['failed']} failed"
    )


def _classifier(workspace: Path, posts: Path, rows: int) -> tuple[float, float]:
    from textmill.serving import Classifier

    model, texts = Classifier(workspace), [post["title"] for post in read_jsonl(posts, rows)]
    milliseconds = best_of(3, lambda: [model.predict(text) for text in texts[:1000]])
    return milliseconds, len(texts) / best_of(3, lambda: model.predict(texts))


def kubeflow(bench: Bench) -> Iterator[str]:
    """Under the tests' stand-in for the launcher, so without the time that a pod takes to start."""
    from tests.kubeflow.stand_in import Cluster

    for rows in (10_000, 100_000):
        folder = bench.scratch / "kubeflow"
        shutil.rmtree(folder, ignore_errors=True)
        (volume := folder / "volume").mkdir(parents=True)
        work, file = (*job(bench, rows), "--no-tune"), folder / "pipeline.yaml"
        local = textmill("run", *work, "--json", "--workspace", folder / "local")
        mount = ("--set", f"kubeflow.folder={folder}/mount")
        textmill("kubeflow", "compile", *work, *mount, "--image", "textmill:1", "--output", file)

        image = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
        cluster = Cluster(folder, {"textmill:1": image}, {"textmill": volume})
        tasks = cluster.run(file)
        for name, task in tasks.items():
            if task.status:
                raise RuntimeError(f"{name} failed:\n{task.log[-2000:]}")
        seconds = {name: round(task.seconds, 1) for name, task in tasks.items()}
        yield f"{rows:,} posts as tasks: {sum(seconds.values()):.0f} s; {seconds}"
        yield f"  in one process: {local.seconds:.0f} s; {step_seconds(json.loads(local.output))}"
