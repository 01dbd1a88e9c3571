"""What a cell means as a text, and how it stays text in a spreadsheet."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from ..errors import InputError
from .source import MAX_TEXT_LENGTH, too_long

# Leading apostrophes are included so that escaping can be undone without doubt.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?([eE][-+]?\d+)?\Z)'*(\s*[=+\-@]|[\t\r])")
_JSON_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
# What Reddit leaves of a post that is gone, and a spreadsheet of a formula that failed.
PLACEHOLDERS = frozenset({
    "[deleted]", "[removed]", "[ Removed by Reddit ]",
    "#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
    "#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#NOM?", "#VALEUR!", "#N/D",
})  # fmt: skip
# With room for spaces around it.
_LONGEST_PLACEHOLDER = 29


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
        return as_json_line(cell)[:-1].decode()
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    # Spreadsheets, and pandas in a column with gaps, store the class 1 as 1.0.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return str(cell)


def as_json_line(value: Any) -> bytes:
    try:
        return orjson.dumps(value, _as_json_value, _JSON_OPTIONS)
    except orjson.JSONEncodeError:  # It refuses integers of more than 64 bits, and deep nesting.
        try:
            line = json.dumps(value, default=_as_json_value, separators=(",", ":"))
            return line.encode() + b"\n"
        except RecursionError:
            raise InputError("A value is nested too deeply to be written. Remove it.") from None


def _as_json_value(value: Any) -> Any:
    """For what JSON has no form of. pandas reads Parquet's lists as arrays."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if getattr(value, "ndim", 0) else as_string(value)


def join_cells(cells: Iterable[Any]) -> str:
    """The one text that a model sees for a row's text cells. Blank ones add no line."""
    texts = map(as_string, cells)
    return "\n".join(text for text in texts if text and not _is_placeholder(text))


def _is_placeholder(text: str) -> bool:
    # Looking up a long text would hash all of it.
    return len(text) <= _LONGEST_PLACEHOLDER and text.strip() in PLACEHOLDERS


def as_text(cells: Sequence[Any], where: str) -> str | None:
    """The cells joined by line breaks, or None if one holds a list or an object."""
    if len(cells) == 1 and type(cells[0]) is str:
        text = cells[0]
        if _LONGEST_PLACEHOLDER < len(text) <= MAX_TEXT_LENGTH:
            return text  # Nearly every row.
        text = "" if _is_placeholder(text) else text
    elif any(isinstance(cell, list | dict) for cell in cells):
        return None
    else:
        text = join_cells(cells)
    if len(text) > MAX_TEXT_LENGTH:
        raise too_long(where)
    return text
