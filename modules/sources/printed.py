"""The list or object that a program printed into a cell of a CSV file or a spreadsheet."""

import ast
import csv
import re
from contextlib import suppress
from typing import Any

import orjson

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_STARTS = re.compile(r"""[\[{]|\(\s*(['"]|\d+,|\))""")
# NumPy's `array([...], dtype=object)` and R's `c(...)`.
_CALL = re.compile(r"array\((\[.*\])(?:,\s*dtype=[^)]+)?\)|c\((\".*\"|\d+(?:, \d+)+)\)", re.DOTALL)
_EMPTY = ("{}", "set()", "character(0)")
# One value, perhaps in NumPy's `np.str_(...)`, and the space that NumPy prints for a comma.
_VALUE = re.compile(rf"""(?:np\.\w+\(({_QUOTED}|[-\w.]+)\)|({_QUOTED}|[\w.]+))(\s+(?=[-\w'"]))?""")
_POSTGRES_ITEM = r"""(?:"(?:[^"\\]|\\.)*"|[^\s"{},]+)"""
_POSTGRES_ARRAY = re.compile(rf"\{{{_POSTGRES_ITEM}(,{_POSTGRES_ITEM})*\}}")


def collection_in(cell: str) -> Any:
    """None if it holds no such thing, as with a name like `[bug]`."""
    if cell in _EMPTY:
        return []
    if call := _CALL.fullmatch(cell):
        cell = call[1] or f"[{call[2]}]"
    if not _STARTS.match(cell):
        return None
    with suppress(ValueError):
        return orjson.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, MemoryError):
        return ast.literal_eval(_VALUE.sub(_as_python, cell))
    if _POSTGRES_ARRAY.fullmatch(cell):
        items = next(csv.reader([cell[1:-1]], escapechar="\\"))
        return [None if item == "NULL" else item for item in items]
    return None


def _as_python(value: re.Match[str]) -> str:
    literal = value[1] or value[2]
    return ("None" if literal == "nan" else literal) + ("," if value[3] else "")
