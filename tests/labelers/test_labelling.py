import gzip
import json
import pickle
import runpy
from functools import partial
from pathlib import Path

import pytest
from pydantic import ValidationError
from textmill.modules.labelers import LabelerSettings, answers, fingerprint, label_texts

TEXTS = ["I love it, it is great", "This is terrible", "The table has four legs"]


@pytest.mark.parametrize("name", ["textblob", "vader"])
@pytest.mark.parametrize("neutral", [None, "negative", "neutral"])
def test_a_score_of_zero_gets_the_neutral_class(name, neutral):
    labels, scores = label_texts(LabelerSettings(name=name, neutral=neutral), TEXTS)
    assert labels == ["positive", "negative", neutral]
    assert scores[0] > scores[2] == 0 > scores[1]


@pytest.mark.parametrize("name", ["textblob", "vader"])
def test_an_empty_batch_has_no_labels(name):
    assert label_texts(LabelerSettings(name=name), []) == ([], [])


def test_a_score_on_a_threshold_is_neutral():
    settings = LabelerSettings(positive_above=0.7, negative_below=-0.5, neutral="mixed")
    labels, scores = label_texts(settings, ["great", "good", "sad", "terrible"])
    assert scores == [0.8, 0.7, -0.5, -1.0]
    assert labels == ["positive", "mixed", "mixed", "negative"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "textblb"}, "'textblb' is not a labeler. Use textblob, vader"),
        ({"name": "rules.py"}, "rules.label for the function `label` in rules.py"),
        ({"name": "my/rules:label"}, "is not a labeler"),
        ({"name": "__main__.label"}, "Move the function to a file of its own"),
        ({"negative_below": 0.1}, r"negative_below \(0.1\) is more than positive_above \(0.0\)"),
        ({"positive_above": float("nan")}, "finite"),
        ({"neutral": " "}, "a class needs a name"),
    ],
)
def test_wrong_settings_are_explained(settings, message):
    with pytest.raises(ValidationError, match=message):
        LabelerSettings(**settings)


def test_the_call_can_be_sent_to_a_worker():
    call = partial(label_texts, LabelerSettings(neutral="neutral"))
    assert pickle.loads(pickle.dumps(call))(TEXTS) == call(TEXTS)


@pytest.mark.parametrize("name", ["textblob", "vader"])
def test_an_upgrade_changes_the_fingerprint(name, monkeypatch):
    before = fingerprint(LabelerSettings(name=name))
    monkeypatch.setattr(answers, "version", lambda distribution: "99.0")
    assert fingerprint(LabelerSettings(name=name)) != before


@pytest.mark.parametrize(("name", "accuracy"), [("textblob", 0.755), ("vader", 0.826)])
def test_accuracy_against_people_on_goemotions(name, accuracy, real_data):
    with gzip.open(real_data / "goemotions_polar_test.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    settings = LabelerSettings(name=name, neutral="negative")
    labels, _ = label_texts(settings, [row["text"] for row in rows])
    right = sum(label == row["label"] for label, row in zip(labels, rows, strict=True))
    assert right / len(rows) == pytest.approx(accuracy, abs=0.0005)


def test_the_benchmark_compares_both_sides_on_the_first_rows(tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text("".join(json.dumps({"content": text}) + "\n" for text in TEXTS * 2))
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "labelling.py"))
    result = benchmark["measure"](posts, 4)
    assert (result["rows"], result["largest_difference"], result["differing_labels"]) == (4, 0, 0)
    assert {"baseline", "textmill"} <= set(result)
