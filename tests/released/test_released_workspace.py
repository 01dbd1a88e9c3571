"""What release 0.1.0 stored still opens. Never edit `workspace/` or `answers.json`.

That release wrote them: an `embedding` from `tickets(400, noise=0.1)`, then a `naive_bayes` from
`tickets(600, noise=0.1)`. The cache and the logs were removed, and the folder's path replaced.
"""

import json
import shutil
from pathlib import Path

import pytest
from made_up import tickets, write_csv
from textmill.pipeline import Config
from textmill.serving import Classifier

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def workspace(tmp_path):
    return shutil.copytree(HERE / "workspace", tmp_path / "workspace", symlinks=True)


def assert_answers_as(version, folder):
    expected = ANSWERS[version]
    for text, label, confidence in Classifier(folder).predict(list(expected)):
        assert [label, confidence] == pytest.approx(expected[text], abs=1e-5)


def test_its_runs_versions_and_configs_open(workspace, textmill):
    status, listed, _ = textmill("runs", "--json", "--workspace", workspace)
    assert status == 0
    found = json.loads(listed)
    assert [run["version"] for run in found["runs"]] == [1, 2]
    assert [card["model"] for card in found["versions"]] == ["embedding", "naive_bayes"]
    assert "in service" in textmill("runs", "--workspace", workspace)[1]
    assert "Pushed as version 1" in textmill("report", 1, "--workspace", workspace)[1]
    assert Config.load(workspace / "runs/0001/config.yaml").model.name == "embedding"


@pytest.mark.parametrize("version", ANSWERS)
def test_each_version_predicts_as_it_did(workspace, version):
    assert_answers_as(version, workspace / "serving" / version)


def test_it_rolls_back(workspace, textmill):
    assert textmill("rollback", "--workspace", workspace)[0] == 0
    assert (workspace / "serving/3").is_dir()
    assert_answers_as("1", workspace)


@pytest.mark.slow
def test_a_new_model_is_compared_with_its_version(workspace, textmill, tmp_path):
    data = write_csv(tmp_path / "tickets.csv", tickets(900, noise=0.1))
    options = ["--text", "body", "--label", "team", "--model", "naive_bayes", "--no-tune"]
    status, output, errors = textmill("run", data, *options, "--json", "--workspace", workspace)
    assert status == 0, errors
    summary = json.loads(output)
    assert (summary["run"], summary["version"]) == ("0003", 3)
    assert summary["in_service"]["version"] == 2
    assert summary["in_service"]["rows"] == summary["test"]["rows"]
