import json
import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pytest
import tiny_encoder
from made_up import SECRET, tagged_tickets, tickets, write_csv, write_jsonl

os.environ["TF_USE_LEGACY_KERAS"] = "1"
# No test finds a pretrained encoder unless it asks `real_encoder` for one.
_NO_HUB = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": os.devnull}
# Kept in the environment, since each of pytest's workers inherits the changed one.
_OWN_HUB = json.dumps({key: os.environ[key] for key in _NO_HUB if key in os.environ})
_OWN_HUB = os.environ.setdefault("TEXTMILL_TESTS_OWN_HUB", _OWN_HUB)
os.environ |= _NO_HUB


# Each starts a pipeline, of TFX or of Beam, or loads a real encoder.
_SLOW_FIXTURES = {"pushed", "job", "score", "real_encoder"}


def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def only_slow_tests_start_a_pipeline(request, monkeypatch):
    """Keeps `make test-fast` fast."""
    if not request.node.get_closest_marker("slow"):
        failure = partial(pytest.fail, "this test starts a pipeline: mark it as slow")
        monkeypatch.setattr("textmill.pipeline.execution._load_tfx", failure)


@pytest.fixture(scope="session")
def real_encoder():
    """`real_encoder(name)` is the folder of that model, downloaded as a user's would be."""
    from textmill.modules.models.encoder import hub

    @cache
    def folder_of(name):
        program = f"from {hub.__name__} import find; print(find({name!r}).folder)"
        command = [sys.executable, "-c", program]
        others = {key: value for key, value in os.environ.items() if key not in _NO_HUB}
        done = subprocess.run(
            command, env=others | json.loads(_OWN_HUB), capture_output=True, text=True
        )
        if "Unavailable" in done.stderr:
            pytest.skip(f"{name} cannot be downloaded")
        assert done.returncode == 0, done.stderr
        return Path(done.stdout.strip())

    return folder_of


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    return tiny_encoder.save(tmp_path_factory.mktemp("encoders") / "tiny-bert")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the checkout, in ../shared/data")
    return folder


class Pushed(NamedTuple):
    folder: Path
    summary: dict
    # The Evaluator's table of predictions, with each test row's text.
    predictions: Any


@pytest.fixture(scope="session")
def pushed(tmp_path_factory, encoder_folder):
    """`pushed(family)` is that family's model from a real run on made-up tickets. Copy it to
    change it. The runs share a workspace, and so the steps before the Tuner.
    `pushed("svm/tags")` has several labels a row."""
    from textmill.modules.data import shards
    from textmill.modules.evaluation import predictions
    from textmill.pipeline import Config, artifacts, run

    root = tmp_path_factory.mktemp("pushed")
    rows = tickets(900)
    for row in rows[:2]:
        row["body"] += f" {SECRET}"
    data = write_csv(root / "tickets.csv", rows)
    tagged = write_jsonl(root / "tagged.jsonl", tagged_tickets(900, noise=0.005))
    workspace = root / "workspace"
    settings = {
        "embedding": {"bigrams": 500, "learning_rate": 0.01},
        "embedding/keras": {"optimizer": "rmsprop", "learning_rate": 0.01},
        "bag_of_words": {"units": 32, "epochs": 5, "learning_rate": 0.01},
        "cnn": {"filters": 16, "dimension": 16, "learning_rate": 0.01, "stems": "english"},
        "encoder": {"encoder": str(encoder_folder)},
        "svm": {"features": "char_tfidf", "evidence": 0.5},
    }

    @cache
    def push(family):
        model = {
            "name": family.partition("/")[0],
            "tune": False,
            "settings": settings.get(family, {}),
        }
        columns = {"address": str(data), "text": "body", "label": "team", "slices": "region"}
        if family.endswith("/tags"):
            columns |= {"address": str(tagged), "label": "teams"}
        summary = run(Config(data=columns, model=model, workspace=workspace))
        folder = root / family.replace("/", "-") / "1"
        folder.parent.mkdir()
        # Taken out of service, so that the next family has no rival.
        (workspace / "serving" / "1").rename(folder)
        outputs = artifacts.outputs(workspace / "runs/latest")
        table = predictions.load(outputs["evaluation"])
        batches = shards.read(shards.paths(outputs["labelled"] / "Split-test"))
        table["text"] = [text for batch in batches for text in shards.as_text(batch["text"])]
        return Pushed(folder, summary, table)

    return push


@pytest.fixture
def textmill(capfd):
    """Runs the command line in this process. Returns its exit status, output and errors."""
    from textmill.cli.main import execute

    def call(*arguments):
        capfd.readouterr()
        status = execute([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return call
