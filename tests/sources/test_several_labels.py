"""A row's several classes, in each form that programs save them in."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from textmill.modules.errors import InputError
from textmill.modules.label_sets import unpacked
from textmill.modules.sources import DataSettings, open_rows, store_frames

TEXTS = ["one", "two", "none", "unlabelled"]
LISTS = [["a"], ["b c", "a"], [], None]
EXPECTED = [["a"], ["a", "b c"], [], None]


@pytest.fixture
def classes(read):
    def classes(address, label="label", **options):
        return [row.label and unpacked(row.label) for row in read(address, label=label, **options)]

    return classes


def as_csv(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def as_lines(labels):
    return "".join(json.dumps({"text": "x", "label": label}) + "\n" for label in labels)


@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet", "feather", "csv", "xlsx"])
@pytest.mark.parametrize("kind", [list, lambda x: np.array(x, object), tuple, set])
def test_lists_as_pandas_saves_them(suffix, kind, tmp_path, classes):
    table = pd.DataFrame({"text": TEXTS, "label": [x if x is None else kind(x) for x in LISTS]})
    path = tmp_path / f"t.{suffix}"
    if suffix.startswith("json"):
        table.to_json(path, orient="records", lines=suffix == "jsonl")
    else:
        getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path)
    assert classes(path) == EXPECTED


@pytest.mark.parametrize("kind", [list, np.array, lambda x: np.array(x, object), tuple, set])
def test_lists_in_a_data_frame(kind, tmp_path):
    table = pd.DataFrame({"text": TEXTS, "label": [*map(kind, LISTS[:-1]), np.nan]})
    _, rows = open_rows(store_frames(DataSettings(address=table, label="label"), tmp_path))
    assert [row.label and unpacked(row.label) for row in rows] == EXPECTED


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("['a 1 2' \"it's\"\n 'b']", ["a 1 2", "b", "it's"]),
        ("[ 3 12]", ["12", "3"]),
        ("[3. 4.]", ["3", "4"]),
        ("[np.str_('a'), np.int64(3)]", ["3", "a"]),
        ("array(['a', 'b'], dtype='<U1')", ["a", "b"]),
        ("['a', nan, None, '']", ["a"]),
        ('{a,"b, \\"c\\"",NULL}', ["a", 'b, "c"']),
        ("{3,14}", ["14", "3"]),
        ("{c++}", ["c++"]),
        ('c("a", "b")', ["a", "b"]),
        ("(3, 4)", ["3", "4"]),
        ("{'a': True, 'b': False, 'c': 1.0}", ["a", "c"]),
        ("[1, 0, 1]", ["0", "2"]),
        ("[0. 0. 1.]", ["2"]),
        ("[0, 1]", ["0", "1"]),
        ("[false, true]", ["1"]),
        *[(cell, []) for cell in ("[]", "[ ]", "{}", "()", "character(0)", "[0, 0, 0]")],
        *[(cell, [cell]) for cell in ("news|sport", "a, b", "[bug]", "(0, 10]", "c(x)", "{a b}")],
    ],
)
def test_a_printed_list(cell, expected, save, classes):
    assert classes(save("t.csv", as_csv(["text", "label"], ["x", cell]))) == [expected]


@pytest.mark.parametrize("label", [[[0, 5, "ORG"]], [1, 1], {"a": 0.7, "b": 0.3}])
def test_what_is_no_set_of_classes_is_refused(label, save, classes):
    with pytest.raises(InputError, match=r"t.jsonl:1 has .* neither a class"):
        classes(save("t.jsonl", as_lines([label])))


@pytest.mark.parametrize(
    ("separator", "cell"),
    [("|", "b | a|"), (",", "[a, b]"), (" ", "a  b"), ("\n", "a\r\nb"), ("::", "a::b::a")],
)
def test_a_named_separator(separator, cell, save, classes):
    rows = [["text", "label"], ["x", cell], ["y", "[]"], ["z", separator], ["w", '["a", "b"]']]
    found = classes(save("t.csv", as_csv(*rows)), label_separator=separator)
    assert found == [["a", "b"], [], None, ["a", "b"]]


def test_a_column_for_each_class(save, classes):
    marks = [("1", "TRUE"), ("1.00", ""), ("0.0", "no"), ("#N/A", "NA"), ("-1", "-1")]
    path = save("t.csv", as_csv(["text", "a|b", "c"], *(["x", *row] for row in marks)))
    found = classes(path, ["a|b", "c"], label_separator="|")
    assert found == [["a|b", "c"], ["a|b"], [], None, None]


def test_spacys_cats_in_json_and_as_parquets_map(save, tmp_path, classes):
    cats = [{"a": 1.0, "b c": 0.0}, {"a": 1.0, "b c": 1.0}, {"a": 0.0}, {}]
    assert classes(save("t.jsonl", as_lines(cats))) == EXPECTED
    pairs = pa.array([list(each.items()) for each in cats], pa.map_(pa.string(), pa.float64()))
    pq.write_table(pa.table({"text": TEXTS, "label": pairs}), tmp_path / "t.parquet")
    assert classes(tmp_path / "t.parquet") == EXPECTED


@pytest.mark.parametrize("describe", [lambda kind: [kind], lambda kind: {"feature": kind}])
def test_hugging_faces_numbers_become_names(describe, tmp_path, classes):
    features = {"label": describe({"_type": "ClassLabel", "names": ["b c", "a"]})}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({"text": TEXTS, "label": [[1], [0, 1], [], None]}, metadata=metadata)
    pq.write_table(table, tmp_path / "t.parquet")
    assert classes(tmp_path / "t.parquet") == EXPECTED


def test_names_inside_a_list_of_objects(save, classes):
    tags = [x and [{"name": name} for name in x] for x in LISTS]
    assert classes(save("t.jsonl", as_lines(tags)), "label.name") == EXPECTED


def test_label_studios_annotators_need_a_majority(save, classes):
    def task(*votes):
        annotations = [{"result": [{"value": {"choices": choices}}]} for choices in votes]
        return {"data": {"text": "x"}, "annotations": annotations}

    tasks = [task(["a"], ["a"], ["b"]), task(["b c", "a"]), task([]), task(["a"], ["b"])]
    assert classes(save("t.json", json.dumps(tasks))) == EXPECTED


def test_a_single_label_task_takes_an_empty_list_as_unlabelled(save, classes):
    assert classes(save("t.jsonl", as_lines([["a"], []])), task="single_label") == [["a"], None]
