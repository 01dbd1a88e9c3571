"""The file compiled for Vertex AI, run in this process with its artifacts in a stand-in bucket."""

import errno
import json
import os
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import bucket
import pytest
import tensorflow as tf
from etils import epath
from made_up import TOPICS, tickets, write_csv
from textmill.kubeflow import entry_point
from textmill.serving import Classifier

from .stand_in import load

pytestmark = pytest.mark.slow


class Vertex:
    """Gives each task its artifacts' addresses, as Vertex AI does, and mounts a folder."""

    def __init__(self, folder, compiled, monkeypatch):
        self.mount, self._root = folder / "mount", f"file://bucket{folder}/root"
        self._compiled, self._monkeypatch, self.made = compiled, monkeypatch, {}
        self.mount.mkdir()
        blank = [row | {"team": ""} for row in tickets(50, seed=1)]
        write_csv(self.mount / "tickets.csv", tickets() + blank)

    def compile(self, *options, labels=("--label=team",)):
        data = ("tickets.csv", "--text=body", *labels, "--target=vertex")
        file = self._compiled(*data, "--set=kubeflow.folder=/gcs/bucket", *options)
        text = file.read_text().replace("/gcs/bucket", str(self.mount))
        file.write_text(text.replace("/tmp/textmill-trials", str(self.mount / "trials")))
        self.spec, _ = load(file)
        self.tasks = self.spec["root"]["dag"]["tasks"]

    def run(self, name):
        declared = self.spec["components"][name]["outputDefinitions"]["artifacts"]
        outputs = {
            key: {"name": key, "uri": f"{self._root}/{name}/{key}", "type": output["artifactType"]}
            for key, output in declared.items()
        }
        answer = f"{self._root}/{name}/executor_output.json"
        listed = {key: {"artifacts": [artifact]} for key, artifact in outputs.items()}
        given = {
            "inputs": self._inputs(name),
            "outputs": {"artifacts": listed, "outputFile": answer},
        }
        # In a bucket, a file can be written where no folder was made.
        for key in declared.keys() - {"page"}:
            tf.io.gfile.makedirs(outputs[key]["uri"])
        container = self.spec["deploymentSpec"]["executors"][f"{name}_executor"]["container"]
        words = [word.replace("{{$}}", json.dumps(given)) for word in container["args"]]
        self._monkeypatch.setattr(sys, "argv", ["entry_point", *words])
        if status := entry_point.main():
            return status
        for key, found in json.loads(epath.Path(answer).read_text())["artifacts"].items():
            self.made[name, key] = outputs[key] | found["artifacts"][0]
        return 0

    def _inputs(self, name):
        defaults = self.spec["root"]["inputDefinitions"]["parameters"]
        values, artifacts = {}, {}
        for key, source in self.tasks[name]["inputs"].get("parameters", {}).items():
            chosen = defaults.get(source.get("componentInputParameter"))
            values[key] = chosen["defaultValue"] if chosen else source["runtimeValue"]["constant"]
        for key, source in self.tasks[name]["inputs"].get("artifacts", {}).items():
            producer = source["taskOutputArtifact"]
            made = self.made.get((producer["producerTask"], producer["outputArtifactKey"]))
            artifacts[key] = {"artifacts": [made]}
        return {"parameterValues": values, "artifacts": artifacts}


@pytest.fixture
def vertex(tmp_path, compiled, monkeypatch):
    bucket.teach_etils(monkeypatch)
    monkeypatch.chdir(tmp_path)
    # Set first, so that it is restored whatever the entry point does.
    monkeypatch.setenv("HF_HOME", "")
    monkeypatch.delenv("HF_HOME")
    return Vertex(tmp_path, compiled, monkeypatch)


def test_every_task_works_on_addresses_in_a_bucket(vertex):
    vertex.compile("--model=embedding", "--set=model.settings.learning_rate=0.03")
    needs = {name: task.get("dependentTasks", []) for name, task in vertex.tasks.items()}
    *steps, _verdict = TopologicalSorter(needs).static_order()
    assert {name: vertex.run(name) for name in steps} == dict.fromkeys(steps, 0)
    assert vertex.made["Report", "scores"]["metadata"]["verdict"] == "pushed"
    assert "Pushed as version 1" in epath.Path(vertex.made["Report", "page"]["uri"]).read_text()
    report = epath.Path(vertex.made["Report", "report"]["uri"])
    assert len((report / "label_next.csv").read_bytes().splitlines()) == 51
    assert b"text,label,suggested" in (report / "suspect_labels.csv").read_bytes()
    assert Classifier(vertex.mount).predict("refund my invoice").label == "billing"
    assert not (vertex.mount / "file:").exists(), "an address was taken for a local path"
    assert os.environ["HF_HOME"] == str(vertex.mount / "cache/huggingface")


@pytest.mark.slow
@pytest.mark.parametrize("by_names", [True, False], ids=["class names", "student"])
def test_a_labeler_and_the_embedder_work_in_a_bucket(vertex, encoder_folder, by_names):
    moods = ("Great", "Awful")
    rows = [{"body": f"{moods[n % 2]} {n}. {row['body']}"} for n, row in enumerate(tickets(200))]
    write_csv(vertex.mount / "tickets.csv", rows)
    labels = [f"--class={name}" for name in TOPICS] if by_names else ["--model=encoder"]
    vertex.compile(f"--set=model.settings.encoder={encoder_folder}", labels=labels)
    needs = {name: task.get("dependentTasks", []) for name, task in vertex.tasks.items()}
    steps = list(TopologicalSorter(needs).static_order())
    kept = {}
    for name in steps[: steps.index("Trainer") + 1]:
        assert vertex.run(name) == 0
        kept[name] = sorted(vertex.mount.glob("cache/vectors/*/*"))
    assert kept["Embedder"]
    assert kept["Labeler"] == (kept["Embedder"] if by_names else [])


def test_a_bucket_that_cannot_rename_a_folder_stops_the_first_task(vertex, monkeypatch, capfd):
    def refuse(*_):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))  # As gcsfuse does.

    vertex.compile()
    monkeypatch.setattr(Path, "rename", refuse)
    monkeypatch.setenv("HF_HOME", "the user's")
    assert vertex.run("ExampleGen") == 2
    assert "hierarchical namespace" in capfd.readouterr().err
    assert not any((vertex.mount / "serving").iterdir())
    assert os.environ["HF_HOME"] == "the user's"


def test_a_gpu_that_was_asked_for_and_not_found_stops_the_task(vertex, monkeypatch, capfd):
    vertex.compile("--set=kubeflow.training.gpus=1")
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda _kind: [])
    assert vertex.run("Trainer") == 2
    assert "TensorFlow finds none" in capfd.readouterr().err
