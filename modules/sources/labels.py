"""What a cell means as a row's classes, however the program that wrote it spells them."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from ..errors import InputError
from ..label_sets import NO_CLASS, is_one_class, packed, unpacked
from .cells import PLACEHOLDERS, as_string
from .printed import collection_in
from .settings import DataSettings

# pandas writes the class 1 as 1.0 in a column that has a gap.
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9]\d*)\.0+")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")
_TICKED, _UNTICKED = {"1", "true", "yes", "x", "t", "y"}, {"0", "false", "no", "f", "n"}
_BLANK_MARKS = {"", "na", "n/a", "nan", "null"}


def as_label(cell: Any, where: str, settings: DataSettings) -> str:
    """The row's classes, packed, or "" if nobody has labelled it."""
    try:
        label = _label_in(cell, settings.label_separator)
    except (ValueError, RecursionError):
        raise InputError(
            f"{where} has {as_string(cell)[:100]} for its label, which is neither a class nor a 0 "
            "or 1 for each class. Give --label one column of classes, or the path to a nested "
            "value, such as `label.name`."
        ) from None
    if is_one_class(label) or settings.task != "single_label":
        return label
    if label == NO_CLASS:
        return ""
    raise InputError(
        f"{where} has several labels, {as_string(unpacked(label))[:100]}, and the task is "
        "single_label. Keep one label in each row, or train with data.task=multi_label."
    )


def _label_in(cell: Any, separator: str | None = None) -> str:
    if type(cell) is str:
        return _label_in_string(cell, separator)
    if isinstance(cell, list | tuple | set):
        return _label_in_list(list(cell), separator)
    if isinstance(cell, dict):
        return _label_in_marks(cell)
    return _label_in_string(as_string(cell), separator)


def _label_in_list(items: list[Any], separator: str | None) -> str:
    if any(isinstance(item, list | tuple) and len(item) > 1 for item in items):
        raise ValueError(items)  # Spans of a text, or each annotator's own classes.
    if len(items) > 1 and all(item in (0, 1) for item in items):
        # Ids do not repeat, so these are marks. `[0, 1]` alone could be either, and is two ids.
        if len(items) > 2 or type(items[0]) is not int:
            return _label_in_marks(dict(enumerate(items)))
        if items[0] == items[1]:
            raise ValueError(items)
    labels = [label for item in items if (label := _label_in(item, separator))]
    if items and not labels:
        return ""  # A list of nothing but missing values is missing too.
    return packed(name for label in labels for name in unpacked(label))


@lru_cache(maxsize=4096)
def _label_in_string(cell: str, separator: str | None) -> str:
    cell = cell.replace("\u200b", "")
    label = unicodedata.normalize("NFC", " ".join(cell.split()))
    if (printed := collection_in(label)) is not None:
        return _label_in(printed, separator)
    if not label or label in PLACEHOLDERS:
        return ""
    if separator:
        # Spark and Java print a list as `[a, b]`.
        in_brackets = re.fullmatch(r"\s*\[([^\[\]]*)\]\s*", cell)
        return _label_in((in_brackets[1] if in_brackets else cell).split(separator))
    whole = _WHOLE_NUMBER.fullmatch(label)
    return whole[1] if whole else label


def _label_in_marks(marks: dict[Any, Any]) -> str:
    """spaCy's `cats`, or one column for each class."""
    words = [_label_in_string(as_string(mark), None).lower() for mark in marks.values()]
    given = set(words) - _BLANK_MARKS
    # Benchmarks put -1 in every column of a row whose labels are secret.
    if not given or (given == {"-1"} and len(set(words)) == 1):
        return ""
    if not given <= _TICKED | _UNTICKED:
        raise ValueError(given)
    ticked = (name for name, word in zip(marks, words, strict=True) if word in _TICKED)
    return _label_in(list(map(as_string, ticked)))


class TruthSpellings:
    """Makes one class of `True`, `TRUE` and `true`, under the name that it was first given."""

    WORDS = frozenset({"true", "True", "TRUE", "false", "False", "FALSE"})

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def of(self, label: str) -> str:
        return self._first.setdefault(label.lower(), label)


def refuse_measurements(labels: list[str], name: str) -> None:
    """Half stars are classes, but a price or a score has a new value in most rows."""
    classes = dict.fromkeys(each for label in labels for each in unpacked(label))
    fractions = list(filter(_FRACTION.fullmatch, classes))
    if len(fractions) > max(10, len(labels) // 4):
        raise InputError(
            f"The labels of {name} are measurements, not classes: its first {len(labels)} rows "
            f"have {len(fractions)} different fractions, such as {', '.join(fractions[:3])}. Group "
            "them into a few classes, or name another column with --label. If they are codes, put "
            "a letter before each."
        )
