import json

import pytest
from textmill.modules.sources import DataSettings, fingerprint


@pytest.fixture
def parts(save, read, tmp_path):
    """Saves each file with its own name for a text, and gives the part that each ends up in."""

    def parts(labels, **options):
        for name, label in labels.items():
            save(f"test_data/{name}", f"text,label\n{name},{label}\n" if label else "text\nx y\n")
        rows = read(tmp_path / "test_data", label="label", **options)
        return {row.text: row.part for row in rows}

    return parts


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train.csv", "test.csv"),
        ("data.csv", "newsTest.csv"),
        ("train/part-0.csv", "test/part-0.csv"),
        ("train-00000-of-00001.csv", "test-00000-of-00001.csv"),
    ],
)
def test_a_test_file_beside_the_data_is_the_test_set(train, test, parts):
    assert parts({train: "a", test: "a"}) == {train: "data", test: "test"}


@pytest.mark.parametrize("names", [("latest.csv", "dev.csv"), ("test_1.csv", "test_2.csv")])
def test_other_names_are_all_data(names, parts):
    assert parts(dict.fromkeys(names, "a")) == dict.fromkeys(names, "data")


def test_validation_rows_are_data_unless_the_test_labels_are_secret(parts):
    files = {"train.csv": "0", "dev.csv": "1"}
    assert parts(files | {"test.csv": "1"})["dev.csv"] == "data"
    for secret in ("-1", None):
        assert parts(files | {"test.csv": secret}) == {"train.csv": "data", "dev.csv": "test"}


def test_a_test_file_is_not_trained_on_when_another_is_given(parts, save):
    found = parts({"train.csv": "a", "test.csv": "a"}, test=save("t.csv", "text,label\nmine,a\n"))
    assert found == {"train.csv": "data", "mine": "test"}


def test_splits_inside_one_json_file(save, read):
    splits = {name: [{"text": name, "label": "a"}] for name in ("test", "train")}
    rows = read(save("t.json", json.dumps(splits)), label="label")
    assert [(row.text, row.part) for row in rows] == [("test", "test"), ("train", "data")]


def test_the_fingerprint_covers_which_file_is_the_test_set(save, tmp_path):
    save("a.csv", "text\nx\n")
    save("b.csv", "text\ny\n")
    before = fingerprint(DataSettings(address=str(tmp_path)))
    (tmp_path / "b.csv").rename(tmp_path / "test.csv")
    assert fingerprint(DataSettings(address=str(tmp_path))) != before
