"""Rows with several classes: the task, the counts, tidying and the checks, without TFX."""

import json
from collections import Counter
from functools import partial
from itertools import combinations, islice

import pyarrow as pa
import pytest
from etils import epath
from textmill.modules.data import anomalies, baseline, changes, shards
from textmill.modules.data.baseline import Baseline
from textmill.modules.data.census import Census, split_files
from textmill.modules.data.ingest import ingest
from textmill.modules.data.manifest import GOLD, SPLITS, Manifest
from textmill.modules.data.splitting import SplitSettings, key_numbers, text_key
from textmill.modules.data.tidying import tidy
from textmill.modules.data.training_record import TrainingRecord, destination
from textmill.modules.errors import InputError
from textmill.modules.label_sets import NO_CLASS, class_counts, packed
from textmill.modules.sources import DataSettings

USUAL = [["billing"], ["outage"], ["billing", "outage"], []] * 100


@pytest.fixture
def prepare(tmp_path):
    """As ExampleGen and the Labeler do. A row is its label, or a text and its label."""

    def save(name, rows):
        pairs = (row if type(row) is tuple else (f"{name} {n}", row) for n, row in enumerate(rows))
        lines = (json.dumps({"text": text, "label": label}) + "\n" for text, label in pairs)
        (tmp_path / f"{name}.jsonl").write_text("".join(lines))
        return tmp_path / f"{name}.jsonl"

    def labels(split):
        return Counter(shards.texts(split_files(epath.Path(tmp_path), [split]), "label"))

    def prepare(rows, **settings):
        files = {key: save(key, settings[key]) for key in settings.keys() & {"test", "gold"}}
        data = DataSettings(address=save("data", rows), label="label", **settings | files)
        examples = epath.Path(tmp_path)
        manifest = ingest(data, SplitSettings(), partial(shards.split_folder, examples))
        manifest.counts = {split: class_counts(labels(split)) for split in (*SPLITS, GOLD)}
        tidy(examples, manifest)
        for split in (*SPLITS, GOLD):
            assert manifest.rows(split) == labels(split).total()
            assert manifest.class_counts(split) == class_counts(labels(split))
        return manifest

    return prepare


@pytest.mark.parametrize(
    ("last", "settings", "task"),
    [
        (["a"], {}, "single_label"),
        (None, {}, "single_label"),
        ("a|b", {}, "single_label"),
        ([], {"task": "single_label"}, "single_label"),
        (["a", "b"], {}, "multi_label"),
        ([], {}, "multi_label"),
        ("a|b", {"label_separator": "|"}, "multi_label"),
        (["a"], {"task": "multi_label"}, "multi_label"),
        (["a"], {"test": [["a"], ["a", "b"]]}, "multi_label"),
        (["a"], {"gold": [["a", "b"]]}, "multi_label"),
    ],
)
def test_the_task_follows_from_every_row(prepare, last, settings, task):
    assert prepare([*[["a"], ["b"]] * 150, last], **settings).task == task


@pytest.mark.parametrize(
    ("labels", "option"),
    [
        (["news", "sport", "news|sport"], "'|'"),
        (["a|b", "c|d", "e"], "'|'"),
        (["[a]", "[b]", "[a, b]"], ","),
        (["a", "b", "c", "a b", "b c"], "' '"),
        (["Arts, Culture", "Food, Drink", "R/T", "new york"], None),
        (["card", "lost", "lost card", *"defghijk"], None),
    ],
)
def test_labels_that_look_joined_are_pointed_out(prepare, labels, option):
    manifest = prepare(labels * 20)
    assert manifest.task == "single_label"
    assert [note.partition("--label-separator ")[2] for note in manifest.notes] == (
        [option] if option else []
    )


def test_the_limit_counts_classes_and_not_their_combinations(prepare):
    sets = list(map(list, islice(combinations(map(str, range(80)), 2), 2500)))
    manifest = prepare(sets)
    anomalies.check_usable(manifest)
    assert (len(manifest.classes), manifest.rows(*SPLITS)) == (80, 2500)


def test_a_rare_class_is_kept_and_a_misspelt_one_costs_no_row(prepare):
    manifest = prepare([*USUAL, ["rare"], ["biling", "outage"], ["biling"]], test=[["only test"]])
    assert manifest.classes == ["billing", "outage", "rare"]
    assert (manifest.rows("train", "validation"), manifest.skipped) == (403, {})
    assert (manifest.stray_rows, manifest.counts["test"]) == ({"biling": 2}, {"only test": 1})


def test_min_class_rows_takes_a_class_off_its_rows_but_not_off_a_given_test(prepare):
    manifest = prepare([*USUAL, ["rare", "outage"]], test=[["rare", "outage"]], min_class_rows=5)
    assert manifest.class_counts("train", "validation") == {"billing": 200, "outage": 201}
    assert manifest.counts["test"] == {"rare": 1, "outage": 1}


def test_merged_classes_count_once_for_a_row(prepare):
    manifest = prepare(USUAL, rename={"outage": "billing"})
    assert manifest.class_counts(*SPLITS) == {"billing": 300}
    anomalies.check_usable(manifest)


def test_copies_conflict_only_where_their_sets_differ(prepare):
    agreed = [("same", ["billing", "outage"]), ("same", ["outage", "billing"]), *[("nil", [])] * 2]
    differing = [
        ("x", ["billing"]),
        ("x", ["billing", "outage"]),
        ("y", []),
        *[("y", ["outage"])] * 2,
    ]
    conflicts = prepare([*USUAL, *agreed, *differing]).conflicts
    assert (conflicts.texts, conflicts.rows) == (2, 5)


@pytest.mark.parametrize("label", [[], ["a", "b"]])
def test_rows_that_all_have_one_set_are_refused(prepare, label):
    with pytest.raises(InputError, match="only one set of classes"):
        anomalies.check_usable(prepare([label] * 200))


def test_gold_rows_may_have_a_class_that_training_lacks(prepare):
    anomalies.check_usable(prepare(USUAL, gold=[["billing", "new"]]))


@pytest.mark.parametrize(
    ("now", "before", "separator", "option"),
    [
        ("multi_label", "single_label", None, "--set data.task=single_label"),
        ("single_label", "multi_label", None, "--set data.task=multi_label"),
        ("single_label", "multi_label", "|", "--label-separator '|'"),
    ],
)
def test_another_task_than_the_one_in_service_stops_the_run(now, before, separator, option):
    manifest = Manifest.model_construct(task=now)
    [stop] = changes.other_task(manifest, before, separator)
    assert stop["grave"]
    assert option in stop["message"]
    assert list(changes.other_task(manifest, now, separator)) == []


def test_a_share_is_one_of_the_rows():
    def of(classes):
        return Baseline.of_profile({"classes": classes, "labelled": 100, "mean_text_bytes": 9})

    found = baseline.compare(of({"a": 90, "b": 90}), of({"a": 90, "b": 50}))
    assert [each["message"] for each in found] == ["The share of 'b' went from 50% to 90%."]


def test_a_record_follows_each_class_of_a_text():
    def census(labels):
        keys = key_numbers(text_key(str(n)) for n in range(len(labels)))
        return Census.of([(keys, pa.array(list(map(packed, labels))))], "abc")

    record = TrainingRecord.of(census(["ab", "ab", "ab", "", "c"]))
    assert record.unseen(map(str, range(6))).tolist() == [False] * 5 + [True]
    moves = record.moves(census(["ac", "ac", "a", "b", ""]), {})
    assert moves == {("a", "a"): 3, ("b", "c"): 2, ("b", NO_CLASS): 1, ("c", NO_CLASS): 1}
    assert [destination(moves, name) for name in "abc"] == [None, ("c", 2, 3), None]
