"""Runs real data on a standalone Flink, kills task managers, and compares with the local run.

The Python workers are processes of their own, which get textmill only from the shipped package.
"""

import argparse
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import chdir, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import flink
import namespace
import outcomes
from etils import epath
from textmill.modules.models.encoder import hub

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RULES = "def label(text):\n    return 'long' if len(text) > 900 else 'short'\n"
INPUT_FILES = 8


class Case(NamedTuple):
    """`config` is for the file's first `rows`. A task manager is killed in the step `victim`."""

    file: str
    rows: int
    config: dict
    victim: str | None
    # How far the confidences of `predict` may be from the local ones.
    rounding: float = 0.0


CASES = {
    "function": Case("reddit_posts", 1000, {"labeler": {"name": "rules.label"}}, None),
    "posts": Case("reddit_posts", 100_000, {}, "Labeler"),
    # It has several labels a row.
    "encoder": Case(
        "goemotions_train",
        6000,
        {
            "data": {"label": "labels"},
            "model": {"name": "encoder", "settings": {"encoder": ENCODER}},
        },
        "Embedder",
        # An encoder's sums round by the other texts in the batch, and a worker's batches differ.
        rounding=2e-5,
    ),
}


def check_workers(cluster, scratch):
    """Asks the workers themselves where their code comes from."""
    from textmill.pipeline.predicting.workers import workers_of

    def describe(_target):
        import importlib.util

        import textmill.modules
        import tfx.version

        files = [textmill.modules.__file__, tfx.version.__file__]
        return os.getpid(), files, importlib.util.find_spec("textmill.cli") is not None

    with workers_of(tuple(cluster.beam), epath.Path(scratch)) as workers:
        answers = workers.write("asking", describe, [(workers.new_file(),) for _ in range(40)])
    processes = {process for process, _, _ in answers}
    assert len(processes) == 2 and os.getpid() not in processes, processes
    for _, files, finds_cli in answers:
        assert all(Path(file).is_relative_to(flink.WORKER) for file in files), files
        # The checkout has this folder, and the package does not.
        assert not finds_cli
    tell(f"Two worker processes import {answers[0][1][0]}, and cannot see the checkout.")


def compare(case, data, cluster):
    """Works in the current folder, which the workers can read but do not import from."""
    here, source = Path.cwd(), split_up(data / f"{case.file}.jsonl.gz", case.rows)
    Path("rules.py").write_text(RULES)
    job = case.config | {
        "force": True,  # `predict` needs a pushed model, however poor.
        "data": {"address": str(source), **case.config.get("data", {})},
        "model": {"tune": False, **case.config.get("model", {})},
    }
    step = here / f"remote/cache/artifacts/{case.victim}/.system"
    with killing(cluster, step, ["*-part-*.parquet", "*.npz"], case.victim):
        remote = outcomes.of_run(job, here / "remote", cluster.beam)
    with killing(cluster, here / "out", ["*.jsonl"], case.victim and "predict"):
        remote |= outcomes.of_predict(source, here / "out/*.jsonl", here / "remote", cluster.beam)
    local = outcomes.of_run(job, here / "local")
    local |= outcomes.of_predict(source, here / "local.jsonl", here / "local")
    return outcomes.are_equal(local, remote, case.rounding)


def split_up(file, rows):
    """Into a folder of several files, as a large corpus comes."""
    with gzip.open(file) as lines:
        records = list(islice(lines, rows))
    (folder := Path("rows")).mkdir()
    size = -(-len(records) // INPUT_FILES)
    for number in range(INPUT_FILES):
        part = records[number * size : (number + 1) * size]
        (folder / f"{number}.jsonl").write_bytes(b"".join(part))
    return folder


@contextmanager
def killing(cluster, folder, patterns, step):
    """Kills a task manager once the workers have begun to write such files under `folder`."""
    if not step:
        yield
        return
    ended, recovered = threading.Event(), cluster.recovered_jobs()

    def watch():
        while not ended.wait(0.05):
            names = (name for _, _, files in os.walk(folder) for name in files)
            if sum(any(map(Path(name).match, patterns)) for name in names) >= 2:
                return cluster.replace_a_task_manager()

    threading.Thread(target=watch).start()
    try:
        yield
    finally:
        ended.set()
    assert cluster.recovered_jobs() == recovered + 1, f"no task was lost in {step}"
    tell(f"A task manager was killed in {step}, and Flink repeated its tasks.")


def tell(line):
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


def empty_the_workers():
    """So that they can have only what this run ships."""
    python = flink.WORKER / "bin/python"
    subprocess.run(
        [os.environ["UV"], "pip", "uninstall", "-q", "-p", python, "textmill"], check=True
    )
    (flink.WORKER / "installed-package").unlink(missing_ok=True)
    found = subprocess.run([python, "-I", "-c", "import textmill.modules"], capture_output=True)
    assert b"No module named 'textmill" in found.stderr, found.stderr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve(), help="the public data")
    parser.add_argument("cases", nargs="*", help=f"default: {' '.join(CASES)}")
    given = parser.parse_args()
    cases = {name: CASES[name] for name in given.cases or CASES}
    if "encoder" in cases:
        hub.find(ENCODER)  # While there is a network.
    namespace.enter()

    empty_the_workers()
    scratch = Path(tempfile.mkdtemp(prefix="textmill-flink-"))
    tell(f"Working in {scratch}, which is kept if anything fails. Logs are in {flink.LOGS}.")
    cluster = flink.Cluster(scratch)
    check_workers(cluster, scratch)
    for name, case in cases.items():
        tell(f"\n{name}: {case.rows:,} rows of {case.file}")
        (scratch / name).mkdir()
        with chdir(scratch / name):
            if not compare(case, given.data, cluster):
                return 1
    shutil.rmtree(scratch, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
