"""What a cell means as a class, however the program that wrote it spells one."""

import ast
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson

from ..errors import InputError
from .cells import PLACEHOLDERS, as_string

# pandas writes the class 1 as 1.0 in a column that has a gap.
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9]\d*)\.0+")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")
# NumPy prints a list without commas.
_MISSING_COMMA = re.compile(r"""(?<=['"])\s+(?=['"])|(?<=\d)\s+(?=\d)""")
_TICKED, _UNTICKED = {"1", "true", "yes", "x"}, {"0", "false", "no", ""}


def as_label(cell: Any, where: str) -> str:
    """The row's one class, or "" if it has none."""
    try:
        labels = _labels_in(cell)
    except (ValueError, RecursionError):
        raise InputError(
            f"{where} has {as_string(cell)[:100]} for its label, which is neither a class nor a 0 "
            "or 1 for each class. Give --label one column of classes, or the path to a nested "
            "value, such as `label.name`."
        ) from None
    if len(labels) > 1:
        raise InputError(
            f"{where} has several labels, {as_string(list(labels))[:100]}, and textmill gives each "
            "text one class. Keep one label in each row, or train one model for each label."
        )
    return labels[0] if labels else ""


def _labels_in(cell: Any) -> tuple[str, ...]:
    if type(cell) is str:
        return _labels_in_string(cell)
    if isinstance(cell, list | tuple | set):
        return tuple(dict.fromkeys(label for item in cell for label in _labels_in(item)))
    if isinstance(cell, dict):
        # spaCy's `cats`, or one column for each class.
        return _labels_in([name for name, mark in cell.items() if _is_ticked(mark)])
    return _labels_in_string(as_string(cell))


@lru_cache(maxsize=4096)
def _labels_in_string(cell: str) -> tuple[str, ...]:
    label = unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))
    if (printed := _printed_collection(label)) is not None:
        return _labels_in(printed)
    if not label or label in PLACEHOLDERS:
        return ()
    whole = _WHOLE_NUMBER.fullmatch(label)
    return (whole[1] if whole else label,)


def _printed_collection(cell: str) -> Any:
    """The list or object that a program printed into a cell, or None for a name like `[bug]`."""
    if cell.startswith(("[", "{", "('", '("')):
        with suppress(ValueError):
            return orjson.loads(cell)
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return ast.literal_eval(_MISSING_COMMA.sub(",", cell))
    return None


def _is_ticked(mark: Any) -> bool:
    word = as_string(mark).strip().lower().removesuffix(".0")
    if word not in _TICKED | _UNTICKED:
        raise ValueError(mark)
    return word in _TICKED


class TruthSpellings:
    """Makes one class of `True`, `TRUE` and `true`, under the name that it was first given."""

    WORDS = frozenset({"true", "True", "TRUE", "false", "False", "FALSE"})

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def of(self, label: str) -> str:
        return self._first.setdefault(label.lower(), label)


def refuse_measurements(labels: list[str], name: str) -> None:
    """Half stars are classes, but a price or a score has a new value in most rows."""
    fractions = [label for label in dict.fromkeys(labels) if _FRACTION.fullmatch(label)]
    if len(fractions) > max(10, len(labels) // 4):
        raise InputError(
            f"The labels of {name} are measurements, not classes: its first {len(labels)} rows "
            f"have {len(fractions)} different fractions, such as {', '.join(fractions[:3])}. Group "
            "them into a few classes, or name another column with --label. If they are codes, put "
            "a letter before each."
        )
