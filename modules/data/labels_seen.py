"""What the labels that are read say of the task: one class a row, or any number."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator

from ..label_sets import NO_CLASS, TaskName, is_one_class, unpacked
from ..sources import DataSettings, Row

_SEPARATORS = ("|", ";", ",", "/", "+", " ")
# Labels look joined if this many different ones, in this share of the rows, hold other labels.
_JOINED_LABELS, _JOINED_SHARE = 3, 0.02


class LabelsSeen:
    def __init__(self, data: DataSettings) -> None:
        self._data = data
        # The rows of each class, or of None where rows come without labels.
        self.classes: Counter[str | None] = Counter()
        self._one = self._several = self._none = 0
        self._first_with_several = ""

    def add(self, row: Row) -> None:
        if row.label is None or is_one_class(row.label):
            self.classes[row.label] += 1
            self._one += 1
        elif row.label == NO_CLASS:
            self._none += 1
        else:
            self.classes.update(unpacked(row.label))
            self._several += 1
            self._first_with_several = self._first_with_several or row.where

    @property
    def task(self) -> TaskName:
        return self._data.task or ("multi_label" if self._several or self._none else "single_label")

    def notes(self) -> Iterator[str]:
        """The guesses that a person may want to check."""
        rows = self._one + self._several + self._none
        if self._several:
            yield (
                f"several labels a row: {self._several:,} of {rows:,} rows have more than one "
                f"class (first at {self._first_with_several}), and {self._none:,} have none"
            )
        elif self._none and not self._data.task:
            yield (
                f"several labels a row, as {self._none:,} of {rows:,} rows are marked as having no "
                "class; if those are only unlabelled, set data.task=single_label"
            )
        if joined := self._joined():
            yield joined

    def _joined(self) -> str | None:
        """Says so if many labels look like `news|sport`, and no separator is named."""
        if self._data.label_separator or self._data.task == "single_label":
            return None
        # Without the brackets of `[news, sport]`.
        rows = {re.sub(r"^\[(.*)\]$", r"\1", name): n for name, n in self.classes.items() if name}
        for separator in _SEPARATORS:
            found = [name for name in rows if _joins_others(name, separator, rows)]
            share = sum(rows[name] for name in found) / max(self.classes.total(), 1)
            if len(found) >= min(_JOINED_LABELS, len(rows) / 3) and share >= _JOINED_SHARE:
                return (
                    f"labels such as `{max(found, key=rows.__getitem__)}` are each one class; if "
                    f"they are several, pass --label-separator {shlex.quote(separator)}"
                )
        return None


def _joins_others(label: str, separator: str, labels: dict[str, int]) -> bool:
    """A bar is seldom part of a name. For the other marks, the parts must be labels too."""
    parts = [part.strip() for part in label.split(separator)]
    return len(parts) > 1 and (separator == "|" or all(part in labels for part in parts))
