"""Values that lie inside a cell: at a dotted path, or in a task of Label Studio."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from .cells import as_string
from .source import Source, unwatched

# Takes a value out of a cell.
Pick = Callable[[Any], Any]
_ROWS_SEARCHED = 2000


def find_nested(source: Source, name: str) -> tuple[int, Pick] | None:
    """The position of the column that holds the value `name`, and the way to take it out."""
    if not source.can_nest:
        return None
    root, *path = name.split(".")
    ways: list[tuple[str, Pick]] = []
    if path:
        ways.append((root, partial(_dig, path=path)))
    elif is_label_studio(source):
        ways.append(("data", partial(_dig, path=[name])))
        ways.append(("annotations", partial(_choices, question=name)))
        if name in ("label", "annotations"):
            ways.append(("annotations", partial(_choices, question=None)))
    for column, pick in ways:
        if column in source.columns:
            at = source.columns.index(column)
            if any(pick(cell) not in (None, []) for cell in first_cells(source, at)):
                return at, pick
    return None


def first_cells(source: Source, at: int) -> list[Any]:
    records = islice(source.read([at], unwatched), _ROWS_SEARCHED)
    return [cells[0] for _, cells in records if not isinstance(cells, str)]


def _dig(value: Any, path: Sequence[str]) -> Any:
    """In a list, a number picks one item, from 0, and a name is looked up in every item."""
    for depth, key in enumerate(path):
        if isinstance(value, dict):
            value = value.get(key)
        elif not isinstance(value, list):
            return None
        elif key.isdecimal():
            value = value[int(key)] if int(key) < len(value) else None
        else:
            found = [_dig(item, path[depth:]) for item in value if isinstance(item, dict)]
            found = [item for item in found if item is not None]
            # An empty list stays one, while a list whose items lack the name gives nothing.
            if value and not found:
                return None
            return found[0] if len(found) == 1 else found
    return value


def is_label_studio(source: Source) -> bool:
    return source.can_nest and {"data", "annotations"} <= set(source.columns)


def _choices(annotations: Any, question: str | None) -> list[str] | None:
    """What most people chose, for one question or for any. None if they skipped it or disagree."""
    done = [each for each in _as_list(annotations) if not _dig(each, ["was_cancelled"])]
    votes = Counter(_chosen(annotation, question) for annotation in done)
    return next((sorted(choices) for choices, n in votes.items() if n > len(done) / 2), None)


def _chosen(annotation: Any, question: str | None) -> frozenset[str]:
    return frozenset(
        as_string(choice)
        for result in _as_list(_dig(annotation, ["result"]))
        if question in (None, _dig(result, ["from_name"]))
        for choice in _as_list(_dig(result, ["value", "choices"]))
    )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
