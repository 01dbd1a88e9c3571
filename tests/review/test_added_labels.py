"""Files that a person filled in, laid over the data."""

import csv

import pytest
from etils import epath
from made_up import write_csv
from textmill.modules.data import added_labels
from textmill.modules.errors import InputError
from textmill.modules.label_sets import packed
from textmill.modules.review import sheets
from textmill.modules.sources import DataSettings

AWKWARD = ["=1+1", "-2 stars", "007", "1/2", "école 宕机", 'a "b",\nc', "long " * 9000]


def sheet(path, texts, suggested="a"):
    rows = [sheets.next_row(text, "data.csv:2", suggested, 0.5, "unsure") for text in texts]
    sheets.write(epath.Path(path), sheets.NextRow, rows, "single_label")
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def labels(folder, rows, *files, **more):
    data = write_csv(folder / "data.csv", [{"body": text, "team": team} for text, team in rows])
    settings = {"address": data, "text": "body", "label": "team", "add_labels": files} | more
    description, read = added_labels.open_rows(DataSettings(**settings))
    assert description.labelled
    return sorted((row.text, row.skip or row.label) for row in read)


def test_texts_stay_text_and_find_their_rows_whatever_a_spreadsheet_saves(tmp_path):
    rows = sheet(tmp_path / "next.csv", AWKWARD)
    assert [row["text"] for row in rows[:2]] == ["'=1+1", "'-2 stars"]
    assert max(len(row["text"]) for row in rows) < 32_767
    saved = ["2", "-2 stars", "7", "02-Jan", "école ??", "a b c", "long"]
    with (tmp_path / "saved.csv").open("w", newline="", encoding="cp1252") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(r | {"text": x, "label": "b"} for r, x in zip(rows, saved, strict=True))
    found = labels(tmp_path, [(text, "") for text in AWKWARD], tmp_path / "saved.csv")
    assert found == sorted((text, "b") for text in AWKWARD)


def test_rounds_add_up_the_later_wins_and_a_bare_suggestion_is_no_label(tmp_path):
    one, two, three = sheet(tmp_path / "next.csv", ["one", "two", "three"])
    first = write_csv(tmp_path / "1.csv", [one | {"label": "a"}, two | {"label": "a"}, three])
    second = write_csv(tmp_path / "2.csv", [two | {"label": "b"}, one, three])
    rows = [("one", ""), ("ONE", ""), ("two", ""), ("three", ""), ("four", "a")]
    expected = [("ONE", "a"), ("four", "a"), ("one", "a"), ("three", "blank_label"), ("two", "b")]
    assert labels(tmp_path, rows, first, second) == expected
    with pytest.raises(InputError, match=r"No row of .*next.csv is filled in.* column `label`"):
        labels(tmp_path, rows, first, tmp_path / "next.csv")


def test_only_the_column_corrected_changes_a_suspect(tmp_path):
    rows = [sheets.suspect(text, "data.csv:2", "a", "b", 0.1) for text in ("one", "two")]
    rows[0]["corrected"] = "c"
    sheets.write(epath.Path(tmp_path / "suspects.csv"), sheets.Suspect, rows, "single_label")
    found = labels(tmp_path, [("one", "a"), ("two", "d")], tmp_path / "suspects.csv")
    assert found == [("one", "c"), ("two", "d")]


@pytest.mark.parametrize(("known", "saved"), [("true", "TRUE"), ("01", "1"), ("spam", "Spam")])
def test_a_class_keeps_the_spelling_of_the_data(tmp_path, known, saved):
    added = write_csv(tmp_path / "1.csv", [{"text": "one", "label": saved}])
    assert labels(tmp_path, [("one", ""), ("two", known)], added) == [
        ("one", known),
        ("two", known),
    ]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('["Spam","b"]', ["b", "spam"]),
        ("Spam, new", ["new", "spam"]),
        ("b;spam;", ["b", "spam"]),
        ("x, y", ["x, y"]),
        ("[]", []),
    ],
)
def test_several_classes_are_typed_as_a_list_or_with_commas(tmp_path, typed, expected):
    added = write_csv(tmp_path / "1.csv", [{"text": "one", "label": typed}])
    found = labels(tmp_path, [("one", ""), ("two", "['b', 'spam', 'x', 'x, y']")], added)
    assert found[0] == ("one", packed(expected))


def test_a_comma_does_not_split_a_new_class_where_rows_have_one(tmp_path):
    added = write_csv(tmp_path / "1.csv", [{"text": "one", "label": "a, urgent"}])
    assert labels(tmp_path, [("one", ""), ("two", "a")], added)[0] == ("one", "a, urgent")


@pytest.mark.parametrize("classes", [[], ["=a"], ["a", 'b, "c"']])
def test_a_suggested_set_can_be_copied_as_it_stands(tmp_path, classes):
    suspect = sheets.suspect("one", "data.csv:2", "a", packed(classes), 0.1)
    sheets.write(epath.Path(tmp_path / "out.csv"), sheets.Suspect, [suspect], "multi_label")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["label"] == '["a"]'
    filled = write_csv(tmp_path / "1.csv", [row | {"corrected": row["suggested"]}])
    assert labels(tmp_path, [("one", "a")], filled) == [("one", packed(classes))]


def test_a_label_outlives_its_row_unless_its_text_was_spoilt(tmp_path):
    gone, spoilt = sheet(tmp_path / "next.csv", ["gone", "007"])
    filled = [gone | {"label": "a"}, spoilt | {"label": "a", "text": "7"}]
    found = labels(tmp_path, [("new", "b")], write_csv(tmp_path / "1.csv", filled))
    assert found == [("7", "added_label_without_its_text"), ("gone", "a"), ("new", "b")]


def test_data_with_no_column_of_labels_takes_them_all_from_the_files(tmp_path):
    added = write_csv(tmp_path / "1.csv", [{"text": "one", "label": "a"}])
    test = write_csv(tmp_path / "held.csv", [{"text": "three", "label": "b"}])
    found = labels(tmp_path, [("one", "x"), ("two", "x")], added, label=None, test=test)
    assert found == [("one", "a"), ("three", "b"), ("two", "blank_label")]
