"""Writes tables as JSON Lines, CSV or TSV."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from .. import atomic
from ..errors import InputError
from .cells import as_json_line, as_string, escape_formula
from .files import COMPRESSIONS, format_suffix
from .overwriting import refuse_inputs, replacing_own

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_BATCH_SIZE = 1 << 18

Encoder = Callable[[Sequence[Any]], bytes]


def check_output(path: str | Path, inputs: Iterable[str | None] = ()) -> None:
    """Raises InputError if `write_table` could not write to `path`, or it is among `inputs`."""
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
    refuse_inputs(str(path), inputs)


def write_table(
    path: str | Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    named_by_user: bool = False,
) -> int:
    """Replaces `path` only once every row is written, and returns their number.

    A path that is `named_by_user` may hold that person's own file, which is never replaced.
    """
    from xopen import xopen

    check_output(path)
    path = Path(path)
    delimiter = _DELIMITERS.get(format_suffix(path.name))
    encode = _csv_encoder(delimiter) if delimiter else _json_encoder(columns)
    level = 1 if path.suffix.lower() == ".gz" else None
    count = 0
    try:
        with (
            replacing_own(path, columns) if named_by_user else atomic.replacing(path) as draft,
            xopen(draft, "wb", compresslevel=level, threads=0) as file,
        ):
            batch = bytearray(encode(columns) if delimiter else b"")
            for row in rows:
                batch += encode(row)
                count += 1
                if len(batch) > _BATCH_SIZE:
                    file.write(batch)
                    batch.clear()
            file.write(batch)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose another place for it."
        ) from error
    return count


def csv_bytes(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """A small table, for a path that may be in a bucket."""
    return b"".join(map(_csv_encoder(","), [columns, *rows]))


def _json_encoder(columns: Sequence[str]) -> Encoder:
    # An object holds each key once, so a repeated name gets its position added.
    keys = [f"{name}_{at + 1}" if name in columns[:at] else name for at, name in enumerate(columns)]
    return lambda row: as_json_line(dict(zip(keys, row, strict=True)))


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
