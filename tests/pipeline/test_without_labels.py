"""Whole runs with the other ways to label: class names, a student, and the user's functions."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest
from joblib import cpu_count
from made_up import TOPICS, tickets, write_csv
from textmill.components import labeler, vectors
from textmill.modules.data import shards, split_writer
from textmill.modules.labelers import classes
from textmill.pipeline import artifacts

pytestmark = pytest.mark.slow

RULES = """
import os
from pathlib import Path

def team(text):
    Path(f"asked-{os.getpid()}").touch()
    return "billing" if "refund" in text or "invoice" in text else "other" if "a" in text else None

def teams(texts):
    with open("texts.txt", "a", encoding="utf-8") as file:
        print(*texts, sep="\\n", file=file)
    return list(map(team, texts))
"""


@pytest.fixture
def run(textmill, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "tickets.csv", tickets())
    Path("my_teams.py").write_text(RULES)

    def summary_of(*arguments):
        status, output, errors = textmill("run", *arguments, "--json")
        assert status in (0, 3), errors
        summary = json.loads(output)
        rows = summary["rows"]
        used = rows["train"] + rows["validation"] + rows["test"]
        assert rows["read"] == used + sum(rows["skipped"].values())
        return summary

    return summary_of


def texts_of(split, output="labelled"):
    folder = artifacts.outputs(Path("textmill-workspace/runs/latest"))[output]
    return list(shards.texts(shards.paths(folder / f"Split-{split}"), "text"))


@pytest.mark.slow
def test_class_names_give_a_model_and_each_text_is_embedded_once(run, encoder_folder, monkeypatch):
    embedded, refined_on = Counter(), []
    write_missing, start = vectors.VectorCache.write_missing, classes.Matcher.__init__

    def counting(cache, texts, scratch):
        for path in write_missing(cache, texts, scratch):
            embedded.update(shards.texts([path], "text"))
            yield path

    def watching(matcher, *arguments):
        refined_on.extend(arguments[-1])
        start(matcher, *arguments)

    monkeypatch.setattr(vectors.VectorCache, "write_missing", counting)
    monkeypatch.setattr(classes.Matcher, "__init__", watching)
    gold = [{"body": row["body"], "label": row["team"]} for row in tickets(90, seed=1)]
    summary = run(
        *("tickets.csv", "--text=body", "--gold", write_csv(Path("gold.csv"), gold)),
        *(f"--class={name}={words}" for name, words in TOPICS.items()),
        f"--set=model.settings.encoder={encoder_folder}",
    )
    assert (summary["model"], summary["classes"]) == ("encoder", sorted(TOPICS))
    assert (len(embedded), set(embedded.values())) == (690, {1})
    assert refined_on == texts_of("train", "examples")
    assert 0.05 < summary["rows"]["skipped"]["labeler_abstained"] / 600 < 0.15
    assert summary["anomalies"] == []
    # The encoder's weights are random, so it knows only that a description holds a text's words.
    assert min(summary["gold"]["accuracy"], summary["gold"]["labeler"]["accuracy"]) > 0.45


@pytest.mark.slow
def test_an_encoder_learns_only_from_the_sentences_that_textblob_is_sure_of(run, encoder_folder):
    encoder = ("--model=encoder", f"--set=model.settings.encoder={encoder_folder}")
    summary = run("sample", "--limit=400", *encoder)
    sentences = summary["rows"]["sentences"]
    assert (sentences["alone"], summary["goal"], len(summary["trials"])) == (True, "macro_f1", 1)
    assert texts_of("train", "transformed_examples") == texts_of("sentences")
    assert 0 < len(texts_of("sentences")) == sentences["added"]


@pytest.mark.slow
@pytest.mark.skipif(cpu_count() < 2, reason="one core gets no worker process")
def test_several_processes_give_the_labels_that_one_does(run, monkeypatch):
    job = ("tickets.csv", "--text=body", "--set=labeler.name=my_teams.team")
    job += ("--model=naive_bayes", "--no-tune")
    monkeypatch.setattr(split_writer, "BATCH_ROWS", 16)
    alone = run(*job, "--workspace=alone")
    assert [path.name for path in Path().glob("asked-*")] == [f"asked-{os.getpid()}"]
    Path(f"asked-{os.getpid()}").unlink()

    monkeypatch.setattr(labeler, "sharing_of_cores", lambda *_: "processes")
    shared = run(*job)
    askers = [path.name for path in Path().glob("asked-*")]
    assert askers
    assert f"asked-{os.getpid()}" not in askers
    assert (shared["rows"], shared["fingerprint"]) == (alone["rows"], alone["fingerprint"])


@pytest.mark.slow
def test_a_run_asks_a_function_only_about_texts_that_label_did_not(run, textmill):
    job = ("tickets.csv", "--text=body", "--set=labeler.name=my_teams.teams")
    job += ("--set=labeler.batch_size=64",)
    assert textmill("label", *job, "--limit=200", "--output=labelled.csv")[0] == 0
    assert run(*job, "--model=naive_bayes", "--no-tune")["classes"] == ["billing", "other"]
    asked = Path("texts.txt").read_text("utf-8").splitlines()
    assert sorted(asked) == sorted(row["body"] for row in tickets())
