"""Picks the reader for a file, by its first bytes and its suffix."""

from ..errors import InputError
from .decoding import HEAD_SIZE, TextFile
from .delimited import Delimited, find_dialect
from .files import File
from .json_records import JsonRecords, parse_lines
from .lines import FASTTEXT_LABEL, FastText, Lines
from .settings import DataSettings
from .source import Source, no_rows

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
    text = TextFile.of(file, head, settings.encoding)
    if not text.head.strip():
        raise no_rows(file.name)
    return _open_text(text, settings)


def _open_text(text: TextFile, settings: DataSettings) -> Source:
    kind = settings.format or _text_format(text)
    if kind == "json":
        return JsonRecords(text)
    if kind == "fasttext":
        return FastText(text)
    if kind == "lines":
        return Lines(text, settings)
    return Delimited(text, find_dialect(text, settings), settings)


def _text_format(text: TextFile) -> str | None:
    start = text.head.lstrip()
    first = start.partition("\n")[0]
    if text.file.suffix in JSON_SUFFIXES:
        return "json"
    if start[0] == "{" and next(parse_lines([first.encode()]))[1]:
        return "json"
    if text.file.suffix in CSV_SUFFIXES:
        return "csv"
    return "fasttext" if FASTTEXT_LABEL.search(first) else None
