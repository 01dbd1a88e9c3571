"""Picks the reader for a file, by its first bytes and its suffix."""

import re

from ...errors import InputError
from ..files import File
from ..settings import DataSettings, Format
from ..source import Source, no_rows
from .decoding import HEAD_SIZE, TextFile
from .delimited import Delimited
from .header import HEAD_ROWS, has_columns
from .json_records import JsonRecords, parse_lines
from .lines import FASTTEXT_LABEL, FastText, Lines
from .parquet import Parquet
from .workbook import Workbook

CSV_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (*CSV_SUFFIXES, *JSON_SUFFIXES, *WORKBOOK_SUFFIXES, ".parquet", ".pq")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_file(file: File, settings: DataSettings) -> Source:
    with file.open() as content:
        head = content.read(HEAD_SIZE)
    if head[257:262] == b"ustar":
        raise InputError(f"{file.name} is a tar archive. Unpack it, and give the folder.")
    if not head:
        raise no_rows(file.name)
    if settings.format == "parquet" or head.startswith(b"PAR1\x15") or file.suffix == ".parquet":
        return Parquet(file)
    if settings.format == "xlsx" or head.startswith(_WORKBOOK_STARTS):
        return Workbook(file, settings)
    text = TextFile.of(file, head, settings.encoding)
    if not text.head.strip():
        raise no_rows(file.name)
    return _open_text(text, settings)


def _open_text(text: TextFile, settings: DataSettings) -> Source:
    kind = settings.format or _text_format(text, settings)
    if kind == "json":
        return JsonRecords(text)
    if kind == "fasttext":
        return FastText(text)
    if kind == "lines":
        return Lines(text, settings)
    return Delimited(text, settings)


def _text_format(text: TextFile, settings: DataSettings) -> Format:
    first = text.head.lstrip().partition("\n")[0]
    if text.file.suffix in JSON_SUFFIXES:
        return "json"
    if first[0] == "{" and next(parse_lines([first.encode()]))[1]:
        return "json"
    if text.file.suffix in CSV_SUFFIXES or settings.delimiter:
        return "csv"
    lines = [line for line in text.head_lines()[:HEAD_ROWS] if line.strip()]
    if sum(bool(FASTTEXT_LABEL.search(line)) for line in lines) > len(lines) / 2:
        return "fasttext"
    # Sentences have commas too, so other suffixes need more to count as a table.
    needs_columns = settings.label or settings.slices or {*settings.text} - {"text", "1"}
    has_tabs = sum("\t" in line.strip() for line in lines) > len(lines) / 2
    cells = re.split(r'"?[,;|\t]"?', first.strip().strip('"'))
    has_header = len(cells) > 1 and has_columns([cells], settings)
    return "csv" if needs_columns or has_tabs or has_header else "lines"
