import csv
import datetime
import gzip
import json
import random
from pathlib import Path

import pytest
from textmill.modules.errors import InputError
from textmill.modules.sources import DataSettings, open_table, write_table

FORMULAS = ["=1+1", "+1", "-a", "@me", "\t=x", " =x", "\rx"]
AWKWARD = [*FORMULAS, "'=1", "''=1", "'tis", "-1", "'-1", "", " ", 'a "b"\r\n\nc', "a\\", "é😍"]


def opened(path, **options):
    return open_table(str(path), DataSettings(**options))


def test_every_row_and_column_is_kept(save):
    table = opened(save("t.csv", 'id,text,id\n1,"a\nb",x\n,,\n3, ,z\n'))
    assert table.columns == ("id", "text", "id")
    assert list(table) == [(["1", "a\nb", "x"], "a\nb"), (["", "", ""], ""), (["3", " ", "z"], " ")]


def test_a_key_that_appears_late_is_a_column(save):
    table = opened(save("t.jsonl", '{"text": "a"}\n' * 3000 + '{"tags": [1], "text": null}'))
    assert table.columns == ("text", "tags")
    assert list(table)[-2:] == [(["a", None], "a"), ([None, [1]], "")]


def test_files_with_other_columns_are_lined_up(save, tmp_path):
    save("a.csv", "id,text\n1,one\n")
    save("b.csv", "text,more\ntwo,x\n")
    assert [cells for cells, _ in opened(tmp_path)] == [["1", "one", None], [None, "two", "x"]]


def test_a_row_that_cannot_be_kept_is_refused(save):
    with pytest.raises(InputError, match=r"t.csv:3 is malformed"):
        list(opened(save("t.csv", "id,text\n1,a\n2,b,c\n")))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.jsonl", "t.CSV.gz", "t.jsonl.zst"])
@pytest.mark.parametrize("width", [1, 2])
def test_a_round_trip_is_exact(name, width, tmp_path):
    rng = random.Random(0)
    texts = AWKWARD + ["".join(rng.choices("a1 '\"=-,;|\t\r\n\\", k=6)) for _ in range(300)]
    columns, rows = ("text", "=other")[:width], [[text] * width for text in texts]
    assert write_table(tmp_path / name, columns, iter(rows)) == len(rows)
    table = opened(tmp_path / name)
    assert (table.columns, [cells for cells, _ in table]) == (columns, rows)


def test_formulas_are_escaped_and_numbers_are_not(tmp_path):
    write_table(tmp_path / "t.csv", ["cell"], [[cell] for cell in [*FORMULAS, -0.5, "-1", None]])
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["cell", *(f"'{formula}" for formula in FORMULAS), "-0.5", "-1", ""]


def test_json_lines_keep_types_and_repeated_columns(tmp_path):
    row = ["=x", -0.5, None, datetime.date(2024, 3, 1)]
    write_table(tmp_path / "t.jsonl.gz", ["text", "n", "n", "day"], [row])
    written = json.loads(gzip.decompress((tmp_path / "t.jsonl.gz").read_bytes()))
    assert written == {"text": "=x", "n": -0.5, "n_3": None, "day": "2024-03-01"}


def test_a_huge_integer_is_written(tmp_path):
    write_table(tmp_path / "t.jsonl", ["id"], [[2**70]])
    assert json.loads((tmp_path / "t.jsonl").read_text()) == {"id": 2**70}


def test_the_output_can_be_the_input(save):
    path = save("t.csv", "text\n" + "a long enough row\n" * 50_000)
    Path(path).chmod(0o600)
    write_table(path, ["text", "size"], ([*cells, len(text)] for cells, text in opened(path)))
    assert [cells for cells, _ in opened(path)] == [["a long enough row", "17"]] * 50_000
    assert Path(path).stat().st_mode & 0o777 == 0o600


def test_a_failure_leaves_the_old_file_and_no_draft(save, tmp_path):
    def interrupted():
        yield ["new"]
        raise KeyboardInterrupt

    path = save("t.csv", "text\nold\n")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, ["text"], interrupted())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["text\nold\n"]


@pytest.mark.parametrize(
    ("name", "message"), [("t.xlsx", "End the name in .csv"), ("none/t.csv", "no folder")]
)
def test_a_bad_output_is_refused_before_any_row_is_taken(name, message, tmp_path):
    rows = iter([["first"]])
    with pytest.raises(InputError, match=message):
        write_table(tmp_path / name, ["text"], rows)
    assert next(rows) == ["first"]


@pytest.mark.parametrize(
    ("name", "content", "trained_on", "expected"),
    [
        ("t.csv", "Body,text,Title\nb,x,t\n", ["title", "body"], "t\nb"),
        ("t.txt", "title,summary\nt,s\n", ["title", "summary"], "t\ns"),
        ("t.txt", "Well, yes\n", ["title", "body"], "Well, yes"),
        ("t.txt", "Well, yes\n", ["2"], "Well, yes"),
        ("t.csv", "a,Well yes.\n", ["2"], "Well yes."),
        ("t.csv", "id,text\n1,x\n", ["body"], "x"),
        ("t.jsonl", '{"in": {"text": "x"}}', ["in.text"], "x"),
    ],
)
def test_the_text_is_read_as_in_training(name, content, trained_on, expected, save):
    table = open_table(save(name, content), DataSettings(), trained_on=trained_on)
    assert list(table.texts()) == [text for _, text in table] == [expected]


@pytest.mark.parametrize(
    ("header", "trained_on"), [("id,body", ["title", "body"]), ("id,body", ["title"])]
)
def test_a_file_without_the_trained_columns_is_refused(header, trained_on, save):
    with pytest.raises(InputError, match=r"trained on `title`.* no column `title`.*--text"):
        open_table(save("t.csv", f"{header}\n1,x\n"), DataSettings(), trained_on=trained_on)


def test_texts_alone_need_no_other_column(tmp_path):
    import pyarrow.parquet

    beyond_pythons_dates = pyarrow.array([2**62], pyarrow.timestamp("us"))
    table = pyarrow.table({"text": ["x"], "day": beyond_pythons_dates})
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    assert list(opened(tmp_path / "t.parquet").texts()) == ["x"]
    with pytest.raises(InputError, match="Cannot read"):
        list(opened(tmp_path / "t.parquet"))
