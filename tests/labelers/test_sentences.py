from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from etils import epath
from textmill.modules.data import shards
from textmill.modules.data.census import split_files
from textmill.modules.data.manifest import BEYOND_SAMPLE, Manifest, SplitRule
from textmill.modules.data.splitting import key_numbers, text_key
from textmill.modules.errors import InputError
from textmill.modules.labelers import LabelerSettings, labeler_of, sentences, student
from textmill.modules.models.family import Size
from textmill.modules.tuning.held_out import folds_for
from textmill.modules.tuning.settings import ModelSettings

TEXTBLOB = LabelerSettings()


class Examples:
    """As the Labeler has them once every row has its class. Every second row is negative."""

    def __init__(self, folder, **splits):
        self.folder, counts = epath.Path(folder), {}
        for split, texts in ({"validation": ["v"], "test": ["t"]} | splits).items():
            labels = [("positive", "negative")[n % 2] for n in range(len(texts))]
            keys = pa.array(key_numbers(map(text_key, texts)))
            batch = {"text": shards.strings(texts), "label": shards.strings(labels)}
            batch["key"] = shards.lists(keys, np.arange(len(texts) + 1))
            shards.write(shards.split_folder(self.folder, split) / "part.parquet", [batch])
            counts[split] = Counter(labels)
        self.manifest = Manifest.model_construct(
            counts=counts, skipped={}, has_labels=False, split_rule=SplitRule(seed=0, test_share=1)
        )

    def add(self, use="added", settings=TEXTBLOB):
        sentences.add(self.folder, self.manifest, settings, labeler_of(settings), use)
        return list(zip(self.column("sentences"), self.column("sentences", "label"), strict=True))

    def column(self, split, name="text"):
        return list(shards.texts(split_files(self.folder, [split]), name))


def test_a_text_is_cut_at_line_ends_and_closing_marks():
    text = " It cost 3.50! Why? No idea...\r\n\n- a list \nThe end."
    assert sentences.split(text) == ["It cost 3.50!", "Why?", "No idea...", "- a list", "The end."]


def test_only_sentences_of_training_texts_that_repeat_no_held_out_text_are_added(tmp_path):
    examples = Examples(
        tmp_path,
        train=["Not good. A chair. So great! Awful. Nice.", "One fine sentence.", "Sad. Superb."],
        validation=["AWFUL.", "A bad day. A happy end."],
        test=["so  great!", "A sad day. A good end."],
        gold=["Nice."],
    )
    assert examples.add() == [
        ("Not good.", "negative"),
        ("Sad.", "negative"),
        ("Superb.", "positive"),
    ]
    counted = {"rows": 3, "added": 3, "left_out": 4, "alone": False}
    assert examples.manifest.sentences.model_dump() == counted
    size = Size.of(examples.manifest)
    assert (size.rows, folds_for(size, 0.1)) == (3 + 2 + 3, 1)


def test_sentences_take_the_classes_new_names_and_bring_no_class_of_their_own(tmp_path):
    examples = Examples(tmp_path, train=["Good. A chair.", "Bad. A table."])
    assert [text for text, _ in examples.add(settings=LabelerSettings(neutral="flat"))] == [
        "Good.",
        "Bad.",
    ]
    examples.manifest.rename = {"flat": "negative"}
    assert ("A chair.", "negative") in examples.add(settings=LabelerSettings(neutral="flat"))


def test_no_more_sentences_are_added_than_the_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(sentences, "MOST_ADDED", 7)
    assert len(Examples(tmp_path, train=["Good. Bad."] * 6).add()) == 7


def test_a_student_gets_as_many_short_clear_sentences_of_each_class(tmp_path, monkeypatch):
    monkeypatch.setattr(student, "MOST_SENTENCES", 12)
    unfit = ["It is new.", "It is great" + " and so on" * 30, "Great 0.", "Great 0."]
    train = unfit + [f"Great {n}. Awful {n}." if n < 9 else f"Great {n}." for n in range(40)]
    examples = Examples(tmp_path, train=train)
    found = examples.add("alone")
    assert sorted(found) == [
        (f"{word} {n}.", label)
        for word, label in (("Awful", "negative"), ("Great", "positive"))
        for n in range(6)
    ]
    assert examples.manifest.sentences.left_out == 4 + 49 - 12

    size, settings = Size.of(examples.manifest), ModelSettings(name="encoder")
    [only] = settings.candidates(size)
    assert (size.rows, settings.goal_for(size)) == (12 + 1, "macro_f1")
    assert (only.penalty, only.class_weights, only.lean) == (300, "balanced", 0)


def test_a_student_without_clear_sentences_of_two_classes_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"have 9 positive\. .*labeler.sentences=false"):
        Examples(tmp_path, train=[f"Great {n}" for n in range(9)]).add("alone")


def test_a_student_is_scored_on_a_sample_and_the_other_rows_are_counted(tmp_path):
    test = [f"text {n % 2100}" for n in range(4200)]
    examples = Examples(tmp_path, train=["a", "b"], test=test)
    student.bound_held_out(examples.folder, examples.manifest)
    assert Counter(Counter(examples.column("test")).values()) == {2: 2000}
    assert examples.manifest.counts["test"] == Counter(examples.column("test", "label"))
    assert examples.manifest.skipped == {BEYOND_SAMPLE: 200}


@pytest.mark.parametrize(
    ("settings", "model", "use"),
    [
        ({}, "embedding", "added"),
        ({"name": "vader"}, None, "added"),
        ({}, "encoder", "alone"),
        ({}, "cnn", None),
        ({"sentences": True}, "svm", "added"),
        ({"sentences": False}, "encoder", None),
        ({"name": "rules.label"}, "embedding", None),
        ({"name": "rules.label", "sentences": True}, "embedding", "added"),
        ({"classes": ["a", "b"]}, "encoder", None),
    ],
)
def test_who_learns_from_sentences(settings, model, use):
    assert LabelerSettings(**settings).sentence_use(model) == use
