"""Writes tables as JSON Lines, CSV or TSV."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import orjson

from ..errors import InputError
from .cells import as_string, escape_formula
from .files import COMPRESSIONS, format_suffix

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_BATCH_SIZE = 1 << 18

Encoder = Callable[[Sequence[Any]], bytes]


def check_output(path: str | Path) -> None:
    """Raises InputError if `write_table` could not write to `path`."""
    path = Path(path)
    if format_suffix(path.name) not in (".jsonl", *_DELIMITERS):
        raise InputError(
            f"Cannot tell from its name how to write {path}. End the name in .csv, .tsv or .jsonl, "
            f"and add one of {', '.join(COMPRESSIONS)} to compress it."
        )
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in. Create it.")


def write_table(path: str | Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """Replaces `path` only once every row is written, and returns their number."""
    from xopen import xopen

    check_output(path)
    target = Path(path).resolve()
    delimiter = _DELIMITERS.get(format_suffix(Path(path).name))
    encode = _csv_encoder(delimiter) if delimiter else _json_encoder(columns)
    # The draft ends in the same suffix, which tells xopen how to compress.
    suffix = Path(path).suffix.lower()
    draft = target.with_name(f".{uuid.uuid4().hex}{suffix}")
    count = 0
    try:
        with xopen(draft, "wb", compresslevel=1 if suffix == ".gz" else None, threads=0) as file:
            batch = bytearray(encode(columns) if delimiter else b"")
            for row in rows:
                batch += encode(row)
                count += 1
                if len(batch) > _BATCH_SIZE:
                    file.write(batch)
                    batch.clear()
            file.write(batch)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place for it."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
    return count


def _json_encoder(columns: Sequence[str]) -> Encoder:
    # An object holds each key once, so a repeated name gets its position added.
    keys = [f"{name}_{at + 1}" if name in columns[:at] else name for at, name in enumerate(columns)]
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY

    def encode(row: Sequence[Any]) -> bytes:
        record = dict(zip(keys, row, strict=True))
        try:
            return orjson.dumps(record, as_string, options)
        except orjson.JSONEncodeError:  # It refuses integers of more than 64 bits.
            return json.dumps(record, default=as_string).encode() + b"\n"

    return encode


def _csv_encoder(delimiter: str) -> Encoder:
    """Several times faster on long texts than `csv.writer`, which copies letter by letter."""
    # Any likely delimiter is quoted, since a spreadsheet may split at its locale's own.
    needs_quotes = re.compile("[\"',;\t|\r\n\\\\]").search

    def field(cell: Any) -> str:
        if isinstance(cell, float) and cell == cell:
            return str(cell)
        text = escape_formula(as_string(cell))
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    def encode(row: Sequence[Any]) -> bytes:
        return ((delimiter.join(map(field, row)) or '""') + "\r\n").encode(errors="replace")

    return encode
