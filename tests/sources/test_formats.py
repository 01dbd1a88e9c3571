import bz2
import gzip
import json
import lzma
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
import zstandard
from textmill.modules.errors import InputError
from textmill.modules.label_sets import packed
from textmill.modules.sources.formats import json_records

ROWS = [("I love it 😍", "pos"), ('A "bad" [one], {really}', "neg"), ("Très bien", "pos")]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
FILES = {
    "t.jsonl": LINES,
    "lines.json": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "utf16.jsonl": LINES.encode("utf-16"),
    "no_suffix": LINES,
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "from_jq.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "pandas.json": json.dumps(
        {key: {at: record[key] for at, record in enumerate(RECORDS)} for key in RECORDS[0]}
    ),
    "filtered.json": json.dumps(
        {key: {at: record[key] for at, record in enumerate(RECORDS, 5)} for key in RECORDS[0]}
    ),
    "index.json": json.dumps({f"id{at}": record for at, record in enumerate(RECORDS)}, indent=1),
    "split.json": json.dumps({"columns": ["text", "label"], "index": [0, 1, 2], "data": ROWS}),
    "children.json": json.dumps([record | {"items": RECORDS[:1]} for record in RECORDS]),
    "columns.json": json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
    "t.jsonl.gz": gzip.compress(LINES.encode()),
    "t.jsonl.bz2": bz2.compress(LINES.encode()),
    "t.jsonl.xz": lzma.compress(LINES.encode()),
    "t.jsonl.zst": zstandard.compress(LINES.encode()),
    "already_unpacked.jsonl.gz": LINES,
    "t.train": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "label_last.txt": "".join(f"{text}\t__label__{label}\n" for text, label in ROWS),
    "commas.txt": 'text,label\nI love it 😍,pos\n"A ""bad"" [one], {really}",neg\nTrès bien,pos',
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(name, save, pairs):
    assert pairs(save(name, FILES[name]), label="label") == ROWS


def test_an_array_is_read_across_blocks(save, read, monkeypatch):
    monkeypatch.setattr(json_records, "_BLOCK_SIZE", 7)
    rows = read(save("t.json", json.dumps(RECORDS, indent=2)))
    assert [(row.text, row.where.rpartition(":")[2]) for row in rows] == [
        (text, line) for (text, _), line in zip(ROWS, ["2", "6", "10"], strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", json.dumps(RECORDS, indent=2)[:-30], "t.json:11 is not valid JSON"),
        ("t.json", json.dumps(RECORDS)[:-1], "cut short"),
        ("t.json", json.dumps(ROWS), "arrays, which have no column names"),
        ("t.jsonl", "text,label\nhello,a\n", "t.jsonl:1 is not valid JSON"),
        ("t.jsonl.gz", gzip.compress(LINES.encode() * 50)[:-20], "Cannot read .* cut short"),
        ("t.parquet", "text,label\n", "Cannot read"),
        ("t.xlsx", b"PK\x03\x04 and no more", "Cannot read"),
        ("t.zip", "not a zip", "Cannot read"),
        ("t.xls", "<html><body><table>", "is HTML"),
        ("t.arff", "% Tickets\n@RELATION tickets\n", "ARFF"),
        ("t.parquet", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("t.feather", b"ARROW1\0\0 and no more", "Cannot read"),
        ("t.json", '[{"text": "x"},\n{"n": ' + "9" * 5000 + "}]", "t.json:2 holds a number"),
        ("t.json", '[{"text": "x"},\n{"n": ' + "[" * 5000, "t.json:2 .* nested"),
        ("t.tar", b"\0" * 257 + b"ustar", "Unpack it"),
        ("t.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "neither text nor"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_damaged_file_is_refused(name, content, message, save, read):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_odd_json_values_are_used_or_counted(save, pairs):
    lines = [
        '{"text": 42, "label": 1}',
        '{"text": "half \\ud83d", "label": 1.0}',
        '{"text": "fine", "label": true, "score": NaN}',
        '{"text": "listed", "label": ["a"]}',
        '{"text": null, "label": "a"}',
        '{"label": "a"}',
        '{"text": "x", "label": NaN}',
        '{"text": {"en": "x"}, "label": "a"}',
        '{"text": "cut',
    ]
    assert pairs(save("t.jsonl", "\n".join(lines)), label="label") == [
        ("42", "1"),
        ("half \ufffd", "1"),
        ("fine", "true"),
        ("listed", "a"),
        *["blank_text", "blank_text", "blank_label", "malformed", "malformed"],
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "__label__a one\n__label__a __label__b two\n"),
        ("t.jsonl", '{"text": "one", "label": "a"}\n{"text": "two", "label": ["a", "b"]}'),
        ("t.csv", "text,label\ntwo,\"['a', 'b']\"\n"),
    ],
)
def test_several_labels_may_come_after_rows_with_one(name, content, save, pairs):
    assert pairs(save(name, content), label="label")[-1] == ("two", packed("ab"))


def test_fasttext_lines_are_labelled_without_a_setting(save, pairs):
    assert pairs(save("t.txt", FILES["t.train"] + "no label\n")) == [*ROWS, "blank_label"]


def test_a_text_file_has_one_text_on_each_line(save, pairs):
    path = save("t.txt", 'Well, yes\n\n"No, never\x85"\n')
    assert pairs(path) == [("Well, yes", None), "blank_text", ('"No, never\x85"', None)]


@pytest.mark.parametrize("packing", ["", ".gz", ".zip"])
def test_parquet(packing, tmp_path, pairs):
    path = tmp_path / "t.parquet"
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), path, row_group_size=2)
    if packing == ".gz":
        (tmp_path / "t.parquet.gz").write_bytes(gzip.compress(path.read_bytes()))
    elif packing:
        with zipfile.ZipFile(tmp_path / "t.parquet.zip", "w") as archive:
            archive.write(path, path.name)
    assert pairs(f"{path}{packing}", label="label") == ROWS


def test_parquet_from_hugging_face_has_its_class_names(tmp_path, pairs):
    features = {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table({"text": ["a", "b"], "label": [1, -1]}, metadata=metadata)
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    assert pairs(tmp_path / "t.parquet", label="label") == [("a", "pos"), "blank_label"]


@pytest.mark.parametrize("writer", [pyarrow.ipc.new_file, pyarrow.ipc.new_stream])
def test_a_folder_that_hugging_face_saved(writer, save, tmp_path, pairs):
    features = {"label": {"_type": "ClassLabel", "names": ["neg", "pos"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table({"text": ["a", "b"], "label": [1, 0]}, metadata=metadata)
    with writer(str(tmp_path / "data-00000-of-00001.arrow"), table.schema) as file:
        file.write_table(table, max_chunksize=1)
    for name in ("state.json", "dataset_info.json"):
        save(name, '{"features": {}}')
    assert pairs(tmp_path, label="label") == [("a", "pos"), ("b", "neg")]


def test_a_lone_record_is_not_replaced_by_its_items(save, pairs):
    path = save("t.json", json.dumps({"text": "order", "label": "a", "items": RECORDS}))
    assert pairs(path, label="label") == [("order", "a")]


def test_a_merged_cell_covers_its_rows(tmp_path, pairs):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:C2", "Survey")
        sheet.write_column("B3", ["text", "one", "two", "three"])
        sheet.write("C3", "label")
        sheet.merge_range("C4:C5", "a")
    assert pairs(tmp_path / "t.xlsx", label="label") == [("one", "a"), ("two", "a"), "blank_label"]


@pytest.mark.parametrize("has_value", [True, False])
def test_a_far_cell_is_named_unless_it_only_has_a_style(has_value, tmp_path, pairs):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "one"])
        sheet.write("Z1048576", "x" if has_value else "", book.add_format({"bold": True}))
    if has_value:
        with pytest.raises(InputError, match=r"stray cell .* at Z1048576"):
            pairs(tmp_path / "t.xlsx")
    else:
        assert pairs(tmp_path / "t.xlsx") == [("one", None)]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return path


def test_a_workbook_is_read_from_the_sheet_with_the_columns(tmp_path, read):
    rows = [["Survey"], [], ["Text", "Stars"], ["Good", 5], [42, 1]]
    path = workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Answers=rows, Empty=[])
    assert [(row.text, row.label, row.where) for row in read(path, label="stars")] == [
        ("Good", "5", f"{path}:5"),
        ("42", "1", f"{path}:6"),
    ]


def test_two_fitting_sheets_need_a_choice(tmp_path, pairs):
    path = workbook(tmp_path / "t.xlsx", May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(InputError, match=r"`May`, `June`.*data.sheet"):
        pairs(path)
    assert pairs(path, sheet="june") == [("b", None)]
