"""Picks the reader for a file, by its first bytes and its suffix."""

import re

from ...errors import InputError
from ..files import CSV_SUFFIXES, JSON_SUFFIXES, File
from ..settings import DataSettings, Format
from ..source import Source, no_rows
from .arrow import Arrow, Parquet
from .decoding import HEAD_SIZE, TextFile
from .delimited import Delimited
from .header import HEAD_ROWS, has_columns
from .json_records import open_json, parse_lines
from .lines import FASTTEXT_LABEL, FastText, Lines
from .workbook import Workbook

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARROW_STARTS = (b"ARROW1\0", b"\xff\xff\xff\xff")
# Files that would otherwise be misread, or refused for the wrong reason, by how they start.
_SAVE = "Save the table as CSV, JSON Lines, Parquet or xlsx."
_OTHER_BINARIES = {
    r"(?s).{257}ustar(\0| {2}\0|$)": "a tar archive. Unpack it, and give the folder.",
    r"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it, and give the folder.",
    r"version https://git-lfs": "a pointer of Git LFS, not the data. Run `git lfs pull`.",
    r"SQLite format 3\0": f"an SQLite database. {_SAVE}",
    r"FEA1\0|Obj\x01|\x80[\x02-\x05]": f"Feather 1, Avro or a pickle. {_SAVE}",
    r"%PDF-": f"a PDF document. {_SAVE}",
}
_OR_SET = "If only its first text looks so, set data.format."
_OTHER_TEXTS = {
    r"(?i)\s*(<!doctype html|<html|<table|<meta )": f"HTML, whatever its name. {_SAVE} {_OR_SET}",
    r"\s*<\?xml|\{\\rtf": f"XML or RTF. {_SAVE} {_OR_SET}",
    r"(?i)(\s*%.*\n)*\s*@relation\s": f"in Weka's format, ARFF. {_SAVE} {_OR_SET}",
}


def open_file(file: File, settings: DataSettings) -> list[Source]:
    """One source, except for a JSON file that holds several splits."""
    with file.open() as content:
        head = content.read(HEAD_SIZE)
    if not head:
        raise no_rows(file.name)
    _refuse(_OTHER_BINARIES, file, head[:300].decode("latin-1"))
    if settings.format == "parquet" or head.startswith(b"PAR1\x15") or file.suffix == ".parquet":
        return [Parquet(file)]
    if settings.format == "arrow" or head.startswith(_ARROW_STARTS):
        return [Arrow(file)]
    if settings.format == "xlsx" or head.startswith(_WORKBOOK_STARTS):
        return [Workbook(file, settings)]
    text = TextFile.of(file, head, settings.encoding)
    if not text.head.strip():
        raise no_rows(file.name)
    kind = settings.format or _text_format(text, settings)
    if kind == "json":
        return open_json(text, settings)
    if kind == "fasttext":
        return [FastText(text)]
    return [Lines(text, settings) if kind == "lines" else Delimited(text, settings)]


def _refuse(kinds: dict[str, str], file: File, start: str) -> None:
    for pattern, kind in kinds.items():
        if re.match(pattern, start):
            raise InputError(f"{file.name} is {kind}")


def _text_format(text: TextFile, settings: DataSettings) -> Format:
    _refuse(_OTHER_TEXTS, text.file, text.head[:20_000])
    lines = [line.strip() for line in text.head_lines()[:HEAD_ROWS] if line.strip()]
    first = lines[0] if lines else text.head.strip()
    if text.file.suffix in JSON_SUFFIXES:
        return "json"
    if first[0] == "{" and next(parse_lines([first.encode()]))[1]:
        return "json"
    named = {*settings.text, *settings.label_columns, *settings.slices}
    by_number = any(name.isdecimal() for name in named)
    is_table = text.file.suffix in CSV_SUFFIXES or bool(settings.delimiter)
    if first.lstrip('"').startswith("__label__") and not (is_table and by_number):
        return "fasttext"
    if is_table or first.startswith("sep="):
        return "csv"
    if sum(bool(FASTTEXT_LABEL.search(line)) for line in lines) > len(lines) / 2:
        return "fasttext"
    cells = re.split(r'"?[,;|\t]"?', first.strip('"'))
    has_header = len(cells) > 1 and has_columns([cells], settings)
    # Sentences have commas too, so other suffixes need more to count as a table.
    needs_columns = named - {"text", "1", "file"}
    has_tabs = sum("\t" in line for line in lines) > len(lines) / 2
    return "csv" if needs_columns or has_tabs or has_header else "lines"
