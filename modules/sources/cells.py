"""What a cell means as a text or a class, and how it stays text in a spreadsheet."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import orjson

from ..errors import InputError
from .source import MAX_TEXT_LENGTH, too_long

# Leading apostrophes are included so that escaping can be undone without doubt.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?([eE][-+]?\d+)?\Z)'*(\s*[=+\-@]|[\t\r])")
_PRINTED_LIST = re.compile(r"""\[\s*(['"]).*\1\s*,\s*['"].*['"]\s*\]|\[\d+(,\s*\d+)+\]""")


def escape_formula(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell


def as_string(cell: Any) -> str:
    """A cell as a person would type it. Null and NaN are blank."""
    if isinstance(cell, str):
        return cell
    # pandas' NA refuses to be compared.
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return ""
    if isinstance(cell, bool | list | dict):
        return orjson.dumps(cell, default=as_string).decode()
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    # Spreadsheets, and pandas in a column with gaps, store the class 1 as 1.0.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return str(cell)


def join_cells(cells: Iterable[Any]) -> str:
    """The one text that a model sees for a row's text cells. Blank ones add no line."""
    return "\n".join(filter(None, map(as_string, cells)))


def as_text(cells: Sequence[Any], where: str) -> str | None:
    """The cells joined by line breaks, or None if one holds a list or an object."""
    if len(cells) == 1 and type(cells[0]) is str:
        text = cells[0]
    elif any(isinstance(cell, list | dict) for cell in cells):
        return None
    else:
        text = join_cells(cells)
    if len(text) > MAX_TEXT_LENGTH:
        raise too_long(where)
    return text


def as_label(cell: Any, where: str) -> str:
    if isinstance(cell, list) and len(cell) <= 1:
        cell = cell[0] if cell else None
    label = None if isinstance(cell, list | dict) else _tidy_label(as_string(cell))
    if label is None:
        raise InputError(
            f"{where} has several labels, {as_string(cell)[:100]}, and textmill gives each text "
            "one class. Keep one label in each row, or train one model for each label."
        )
    return label


@lru_cache(maxsize=4096)
def _tidy_label(label: str) -> str | None:
    label = unicodedata.normalize("NFC", " ".join(label.replace("\u200b", "").split()))
    return None if _PRINTED_LIST.fullmatch(label) else label
