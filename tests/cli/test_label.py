import json
import os
from pathlib import Path

import pytest

TICKETS = "id,text,label\n1,refund,billing\n2,crash,outage\n"


@pytest.fixture(autouse=True)
def exports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exports").mkdir()
    for name in ("exports/a.csv", "other.csv"):
        Path(name).write_text(TICKETS)


@pytest.fixture
def label(textmill):
    return lambda data, output, *more: textmill(
        "label", data, "--label", "label", "--output", output, *more
    )


@pytest.mark.parametrize(
    "reading",
    [
        ["own.csv"],
        ["."],
        ["o*n.csv"],
        ["soft.csv"],
        ["hard.csv"],
        ["other.csv", "--set", "data.test=own.csv"],
        ["other.csv", "--set", "data.gold=own.csv"],
    ],
)
def test_an_input_is_never_the_output_even_if_textmill_wrote_it(reading, label):
    assert label("other.csv", "own.csv")[0] == 0
    Path("soft.csv").symlink_to("own.csv")
    os.link("own.csv", "hard.csv")
    before = Path("own.csv").stat()
    status, _, errors = label(reading[0], "own.csv", *reading[1:])
    assert (status, Path("own.csv").stat().st_ino) == (2, before.st_ino)
    assert "input" in errors


@pytest.mark.parametrize(
    "content", [TICKETS, "text,label\nby a person,a\n", "text,label,polarity,note\nx,a,1,n\n", "\0"]
)
def test_a_persons_own_file_is_not_replaced(content, label):
    Path("mine.csv").write_text(content)
    status, _, errors = label("exports", "mine.csv")
    assert (status, Path("mine.csv").read_text()) == (2, content)
    assert "textmill did not write it" in errors
    assert sorted(os.listdir()) == ["exports", "mine.csv", "other.csv"]  # noqa: PTH208


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="this system has no extended attributes")
def test_its_own_output_is_replaced_until_a_person_corrects_it(label):
    assert label("exports", "out.csv")[0] == 0
    Path("exports/b.csv").write_text(TICKETS)
    assert "Wrote 4 rows" in label("exports", "out.csv")[1]
    Path("out.csv").write_text(Path("out.csv").read_text().replace("outage", "bug"))
    assert label("exports", "out.csv")[0] == 2
    assert "bug" in Path("out.csv").read_text()


def test_an_output_without_a_stamp_is_known_by_its_columns_or_its_content(label):
    Path("old.csv").write_text("text,label,polarity\ngood,positive,0.7\n")
    assert label("exports", "old.csv")[0] == 0
    Path("copy.csv").write_bytes(Path("old.csv").read_bytes())
    assert label("exports", "copy.csv")[0] == 0


def test_only_the_datas_rows_are_written_and_skipped_ones_are_named(label):
    Path("t.jsonl").write_text('{"text": "x", "label": "a"}\n{"text": "y",}\n')
    held_out = ("--set", "data.test=other.csv", "--set", "data.gold=other.csv")
    _, output, _ = label("t.jsonl", "out.jsonl", *held_out)
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert rows == [{"text": "x", "label": "a"}, {"text": "", "label": None}]
    assert "1 malformed, first at t.jsonl:2" in output


def test_every_label_option_counts(textmill):
    Path("t.csv").write_text("text,a,b\nx,1,0\ny,0,1\n")
    options = ("--label", "a", "--label", "b", "--output", "out.csv")
    assert "1 a, 1 b" in textmill("label", "t.csv", *options)[1]
