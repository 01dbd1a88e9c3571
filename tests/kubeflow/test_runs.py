"""The compiled file itself, run from the built wheel under the stand-in."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml
from made_up import tagged_tickets, tickets, write_csv, write_jsonl
from textmill.pipeline import Config, run
from textmill.serving import Classifier

from .stand_in import Cluster

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[2]
SOURCES = ("cli", "kubeflow", "pipeline", "components", "serving", "modules")
STOCK = "tfx.orchestration.kubeflow.v2.container.kubeflow_v2_run_executor"
# The launcher would fill this in, if it reached a command line as it stands.
TEXT = "body {{$.outputs.artifacts['examples'].path}}"
SETTINGS = {
    "data": {"text": TEXT, "label": "team", "slices": "region", "test": "test.csv"},
    "model": {"name": "logistic", "tune": False},
}


def write_tickets(path, rows):
    return write_csv(path, [{TEXT: row.pop("body"), **row} for row in rows])


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """The variables of a Python that has our libraries, and textmill only from its wheel."""
    folder = tmp_path_factory.mktemp("image")
    source = folder / "source"
    for name in SOURCES:
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    shutil.rmtree(source)

    venv.create(folder / "venv")
    # This very binary, which may have been pointed at a newer C library than the system's.
    (folder / "venv/bin/python").unlink()
    (folder / "venv/bin/python").symlink_to(sys.executable)
    [packages], [wheel] = folder.glob("venv/lib/*/site-packages"), folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(packages)
    # A folder named here is searched, but its own .pth files, as the editable install's, are not.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    kept = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")}
    return kept | {"PATH": f"{folder}/venv/bin:{os.defpath}"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, image):
    volume = tmp_path_factory.mktemp("volume")
    write_tickets(volume / "tickets.csv", tickets(900))
    write_tickets(volume / "noisy.csv", tickets(900, seed=1, noise=0.75))
    write_tickets(volume / "test.csv", tickets(300, seed=2))
    return Cluster(tmp_path_factory.mktemp("node"), {"textmill:1": image}, {"textmill": volume})


@pytest.fixture(scope="module")
def pipeline(compiled, cluster):
    config = cluster.folder / "config.yaml"
    config.write_text(json.dumps(SETTINGS | {"kubeflow": {"folder": f"{cluster.folder}/mount"}}))
    return compiled("tickets.csv", "--config", config)


@pytest.fixture(scope="module")
def first(cluster, pipeline):
    tasks = cluster.run(pipeline)
    for task in tasks.values():
        assert task.status == 0, task.log
    return tasks


@pytest.fixture(scope="module")
def second(cluster, pipeline, first):
    parameters = {"address": "noisy.csv", "limit": 800, "min_accuracy": 0.1}
    return cluster.run(pipeline, parameters, root="s3://bucket/root")


def summary_of(cluster, tasks):
    return json.loads(cluster.store[tasks["Report"].outputs["report"]["uri"] + "/summary.json"])


def test_the_image_has_textmill_from_the_wheel(image, tmp_path):
    command = ["python", "-c", "import textmill.kubeflow as k; print(k.__file__)"]
    found = subprocess.check_output(command, env=image, cwd=tmp_path, text=True)
    assert "site-packages/textmill/kubeflow" in found


def test_the_pushed_model_predicts_as_the_local_runs_does(cluster, first, tmp_path):
    volume = cluster.volumes["textmill"]
    data = SETTINGS["data"] | {"address": f"{volume}/tickets.csv", "test": f"{volume}/test.csv"}
    local = run(Config(data=data, model=SETTINGS["model"], workspace=tmp_path))
    remote = summary_of(cluster, first)
    assert remote["pushed"] and remote["test"]["accuracy"] > 0.95
    assert (remote["rows"], remote["test"]) == (local["rows"], local["test"])
    texts = [row["body"] for row in tickets(100, seed=7)]
    ours, theirs = Classifier(volume / "serving/1"), Classifier(tmp_path / "serving/1")
    assert ours.classes == theirs.classes
    np.testing.assert_allclose(ours.probabilities(texts), theirs.probabilities(texts), atol=1e-6)


def test_the_ui_gets_scores_a_confusion_matrix_and_the_page(cluster, first):
    outputs, test = first["Report"].outputs, summary_of(cluster, first)["test"]
    scores, confusion, page = (outputs[key] for key in ("scores", "confusion", "page"))
    assert scores["type"] == "system.Metrics"
    assert scores["metadata"]["accuracy"] == test["accuracy"]
    assert (scores["metadata"]["verdict"], scores["metadata"]["version"]) == ("pushed", 1)
    assert confusion["type"] == "system.ClassificationMetrics"
    matrix = confusion["metadata"]["confusionMatrix"]["struct"]
    assert [label["displayName"] for label in matrix["annotationSpecs"]] == list(test["classes"])
    assert [sum(r["row"]) for r in matrix["rows"]] == [c["rows"] for c in test["classes"].values()]
    assert page["type"] == "system.HTML"
    assert cluster.store[page["uri"]] == cluster.store[outputs["report"]["uri"] + "/report.html"]


def test_no_verdict_pod_that_could_be_evicted_starts_for_a_pushed_model(first):
    assert "Report" in first and "Verdict" not in first


def test_a_worse_model_is_rejected_against_the_first_and_fails_the_run(cluster, second):
    assert {name: task.status for name, task in second.items() if task.status} == {"Verdict": 3}
    summary = summary_of(cluster, second)
    assert summary["rows"]["read"] == 800 + 300
    assert summary["in_service"]["version"] == 1
    assert summary["in_service"]["accuracy"] > summary["test"]["accuracy"]
    assert "version 1" in summary["reason"]
    assert f"The model was rejected. {summary['reason']}" in second["Verdict"].log
    assert second["Report"].outputs["scores"]["metadata"]["verdict"] == "rejected"
    assert [path.name for path in cluster.volumes["textmill"].glob("serving/[0-9]*")] == ["1"]


def test_several_labels_a_row_are_trained_judged_and_shown(compiled, image, tmp_path_factory):
    volume, node = tmp_path_factory.mktemp("volume"), tmp_path_factory.mktemp("node")
    cluster = Cluster(node, {"textmill:1": image}, {"textmill": volume})
    write_jsonl(volume / "tags.jsonl", tagged_tickets())
    text, teams = "invoice refund charge crash timeout error", ["billing", "outage"]
    settings = {
        "data": {"text": "body", "label": "teams"},
        "model": SETTINGS["model"],
        "gate": {"must_pass": {text: teams}},
        "kubeflow": {"folder": f"{node}/mount"},
    }
    (node / "config.yaml").write_text(json.dumps(settings))
    tasks = cluster.run(compiled("tags.jsonl", "--config", node / "config.yaml"))
    assert [task.log for task in tasks.values() if task.status] == []
    test, scores = summary_of(cluster, tasks)["test"], tasks["Report"].outputs["scores"]["metadata"]
    assert scores["verdict"] == "pushed" and scores["micro_f1"] > 0.9
    assert all(scores[key] == test[key] for key in ("micro_f1", "macro_f1", "exact_match"))
    assert sorted(Classifier(volume / "serving/1").predict(text).labels) == teams


def test_a_bad_run_parameter_stops_the_first_task_with_a_sentence(cluster, pipeline):
    [(name, task)] = cluster.run(pipeline, {"min_recall": 90}).items()
    assert (name, task.status) == ("ExampleGen", 2)
    assert "textmill: Config `gate.min_recall` cannot be 90" in task.log
    assert "Traceback" not in task.log


def test_the_stock_entry_point_fails_where_ours_passes(cluster, pipeline, first, tmp_path):
    spec, platform = yaml.safe_load_all(pipeline.read_text())
    for executor in spec["deploymentSpec"]["executors"].values():
        executor["container"]["command"] = ["python", "-m", STOCK]
    stock = tmp_path / "stock.yaml"
    stock.write_text(yaml.safe_dump_all([spec, platform]))
    assert "No module named 'system'" in cluster.run_task(stock, "ExampleGen", {}).log
    assert "'NoneType' object has no attribute" in cluster.run_task(stock, "SchemaGen", first).log
