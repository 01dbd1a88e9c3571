"""The main job: unlabelled posts, a labeler, and people's labels to audit it."""

import csv
import json

import pytest
from made_up import tickets, write_csv
from textblob import TextBlob
from textmill.modules.labelers import answers
from textmill.modules.sources import DataSettings, open_rows
from textmill.pipeline import Config, fingerprints


@pytest.mark.slow
def test_the_sample_is_tuned_pushed_and_audited_by_its_own_sample(textmill, tmp_path):
    workspace = ("--workspace", tmp_path / "workspace")
    status, output, _ = textmill("run", "sample", "--json", *workspace)
    summary = json.loads(output)
    rows = summary["rows"]
    assert (status, summary["pushed"], summary["model"]) == (0, True, "embedding")
    assert rows["read"] == rows["train"] + rows["validation"] + rows["test"] + sum(
        rows["skipped"].values()
    )
    assert len(summary["trials"]) == 4
    assert rows["sentences"]["added"] > rows["train"]
    assert "--model encoder" in summary["advice"][0]
    [best] = (trial for trial in summary["trials"] if trial["best"])
    assert summary["settings"] == best["settings"] | best["learned"]
    assert len(summary["training"]["curve"]) == best["settings"]["epochs"]
    assert summary["test"]["accuracy"] > 0.95 > 0.6 > summary["test"]["majority_accuracy"]
    assert summary["test"]["slices"]["subreddit"]
    assert list(tmp_path.glob("workspace/cache/artifacts/Trainer/model_run/*/events.out.tfevents*"))

    texts = ("What a wonderful community", "This update is terrible", "not good", "not bad")
    answers = json.loads(textmill("predict", *texts, "--json", *workspace)[1])
    assert [answer["label"] for answer in answers] == [
        "positive",
        "negative",
        "negative",
        "positive",
    ]

    # Stands in for a person: TextBlob's labels, with every tenth turned over.
    with (tmp_path / "workspace/runs/latest/to_label.csv").open(newline="") as file:
        sample = list(csv.DictReader(file))
    for number, row in enumerate(sample):
        positive = (TextBlob(row["text"]).polarity > 0) != (number % 10 == 0)
        row["label"] = "positive" if positive else "negative"
    gold = write_csv(tmp_path / "workspace/runs/latest/to_label.csv", sample)
    status, shown, _ = textmill("run", "sample", "--gold", gold, "--no-tune", *workspace)
    audited = json.loads((tmp_path / "workspace/runs/latest/summary.json").read_text())
    assert audited["gold"]["labeler"]["accuracy"] == pytest.approx(0.9, abs=0.005)
    assert audited["rows"]["skipped"]["repeats_gold"] >= len(sample) == audited["gold"]["rows"]
    assert audited["gold"]["in_service"]["rows"] == len(sample)
    assert "gold_no_worse_than_in_service" in [check["name"] for check in audited["checks"]]
    assert "agreement with TextBlob" in shown
    assert "on the 100.0% that the labeler answers: labeler 90.0%" in shown
    assert "made-up" in shown


def test_an_edited_labeler_runs_again_and_its_error_is_a_sentence(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ["run", job.data, "--text", "body", "--set", "labeler.name=nightly_rules.team"]
    (tmp_path / "nightly_rules.py").write_text("def team(text):\n    return 'same'\n")
    status, _, errors = job.textmill(*arguments)
    assert (status, "only one class, 'same'" in errors) == (2, True)

    (tmp_path / "nightly_rules.py").write_text("def team(text):\n    return 1 / 0\n")
    status, _, errors = job.textmill(*arguments)
    assert (status, "ZeroDivisionError" in errors.splitlines()[-1]) == (2, True)


def test_fingerprints_follow_the_labeler_the_libraries_and_each_steps_code(tmp_path, monkeypatch):
    config = Config(
        data={"address": str(write_csv(tmp_path / "data.csv", tickets(9))), "text": "body"}
    )
    before = fingerprints.fingerprints(config, {}, has_labels=False)

    def changed_by(target, name, value):
        with monkeypatch.context() as patch:
            patch.setattr(target, name, value)
            after = fingerprints.fingerprints(config, {}, has_labels=False)
        return {step for step in before if before[step] != after[step]} - {"Study"}

    def editing(name):
        digest = fingerprints.file_digest
        return changed_by(
            fingerprints, "file_digest", lambda p: "new" if p.name == name else digest(p)
        )

    assert changed_by(answers, "version", lambda _: "99") == {"Labeler"}
    assert changed_by(fingerprints, "version", lambda _: "99") == {
        "ExampleGen",
        "Embedder",
        "Tuner",
    }
    assert editing("kernel.py") == {"Embedder", "Tuner", "Trainer", "Reviewer"}
    assert "Transform" in editing("tokeniser.py")
    assert "ExampleGen" in editing("splitting.py")
    assert editing("gate.py") == set()


def test_label_writes_textblobs_answer_for_every_row_in_order(textmill, tmp_path):
    texts = ["I love it", "", "=SUM(A1) is awful", "It isn't great", "A chair.\nA table."]
    data = write_csv(tmp_path / "posts.csv", [{"id": n, "content": x} for n, x in enumerate(texts)])
    for name in ("labelled.csv", "labelled.jsonl"):
        assert textmill("label", data, "--output", tmp_path / name)[0] == 0
        read = list(open_rows(DataSettings(address=str(tmp_path / name), label="label"))[1])
        assert [row.text for row in read] == texts
        assert [row.label for row in read] == ["positive", None, "negative", "positive", None]
    assert "'=SUM" in (tmp_path / "labelled.csv").read_text()
    written = map(json.loads, (tmp_path / "labelled.jsonl").read_text().splitlines())
    assert [row["polarity"] for row in written] == [TextBlob(text).polarity for text in texts]
    assert textmill("label", data, "--output", data)[0] == 2
