"""What a run and its predictions give, in a form that can be compared between Beam's runners."""

import hashlib
import json
import sys

import pytest
from textmill.cli.main import execute
from textmill.modules.evaluation import predictions
from textmill.pipeline import Config, artifacts, run

CONFIDENCES = "their confidences"


def of_run(job, workspace, beam=()):
    """`job` holds the config's other keys."""
    summary = run(Config(**job, beam=beam, workspace=workspace))
    outputs = artifacts.outputs(workspace / "runs/latest")
    answers = predictions.load(outputs["evaluation"])
    return {
        "rows": summary["rows"],
        "labels": _digests_of_shards(outputs["labelled"]),
        "vocabulary": (outputs["transform_graph"] / "words.txt").read_text(),
        "word ids": _digests_of_shards(outputs["transformed_examples"]),
        "weights": summary["fingerprint"],
        "answers on the test rows": answers.to_json(double_precision=15),
        "scores": summary["test"],
    }


def of_predict(source, output, workspace, beam=()):
    """`output` is JSON Lines, whose shards join up into the one file."""
    options = ["--input", source, "--output", output, "--workspace", workspace]
    assert execute(["predict", *map(str, options), "--set", f"beam={json.dumps(beam)}"]) == 0
    return of_output(output)


def of_output(output):
    rows, confidences = hashlib.sha256(), []
    for file in sorted(output.parent.glob(output.name)):
        for row in map(json.loads, file.read_bytes().splitlines()):
            confidences.append(row.pop("confidence"))
            rows.update(json.dumps(row).encode())
    assert confidences
    return {"predictions": rows.hexdigest(), CONFIDENCES: confidences}


def are_equal(local, remote, rounding=0.0):
    """Prints a line for each part. The predictions' confidences may differ by `rounding`."""
    expected = local | {CONFIDENCES: pytest.approx(local[CONFIDENCES], rel=0, abs=rounding)}
    equal = {name: remote[name] == value for name, value in expected.items()}
    for name, is_equal in equal.items():
        sys.stdout.write(f"{name}: {'equal' if is_equal else 'DIFFERENT'}\n")
    sys.stdout.flush()
    return all(equal.values())


def _digests_of_shards(examples):
    """Of every file, so that a draft left among them would show."""
    files = list(examples.glob("Split-*/*"))
    assert files
    return {str(file.relative_to(examples)): _digest(file.read_bytes()) for file in files}


def _digest(content):
    return hashlib.sha256(content).hexdigest()
