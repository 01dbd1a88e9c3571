"""What a run and its predictions give, in a form that can be compared between Beam's runners."""

import hashlib
import json
import sys

from textmill.cli.main import execute
from textmill.modules.evaluation import predictions
from textmill.pipeline import Config, artifacts, run


def of_run(job, workspace, beam=()):
    """`job` holds the config's other keys."""
    summary = run(Config(**job, beam=beam, workspace=workspace))
    outputs = artifacts.outputs(workspace / "runs/latest")
    return {
        "rows": summary["rows"],
        "labels": _digests_of_shards(outputs["labelled"]),
        "vocabulary": (outputs["transform_graph"] / "words.txt").read_text(),
        "word ids": _digests_of_shards(outputs["transformed_examples"]),
        "weights": summary["fingerprint"],
        "answers on the test rows": predictions.load(outputs["evaluation"]).to_json(
            double_precision=15
        ),
        "scores": summary["test"],
    }


def of_predict(source, output, workspace, beam=()):
    """`output` is JSON Lines, whose shards join up into the one file."""
    options = ["--input", source, "--output", output, "--workspace", workspace]
    assert execute(["predict", *map(str, options), "--set", f"beam={json.dumps(beam)}"]) == 0
    written = b"".join(file.read_bytes() for file in sorted(output.parent.glob(output.name)))
    return {"predicted rows": written.count(b"\n"), "predictions": _digest(written)}


def are_equal(local, remote):
    """Prints a line for each part."""
    for name in local:
        sys.stdout.write(f"{name}: {'equal' if local[name] == remote[name] else 'DIFFERENT'}\n")
    sys.stdout.flush()
    return local == remote


def _digests_of_shards(examples):
    """Of every file, so that a draft left among them would show."""
    files = list(examples.glob("Split-*/*"))
    assert files
    return {str(file.relative_to(examples)): _digest(file.read_bytes()) for file in files}


def _digest(content):
    return hashlib.sha256(content).hexdigest()
