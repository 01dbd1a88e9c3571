"""Finds the records in a JSON file that is one object."""

from collections.abc import Iterable
from typing import Any

from ..columns import plain
from ..settings import DataSettings
from ..splits import split_named
from .header import given_names

_WRAPPERS = ("data", "rows", "records", "items", "results", "examples")


def splits_in(value: Any, settings: DataSettings) -> list[str]:
    """The keys of `{"train": [...], "test": [...]}`."""
    if not isinstance(value, dict) or _has_text(value, settings):
        return []
    keys = [key for key, part in value.items() if part and isinstance(part, list | dict)]
    named = [key for key in keys if split_named(key)]
    return named if len(set(map(split_named, named))) > 1 else []


def records_in(value: Any, settings: DataSettings) -> list[Any] | None:
    """The records that `value` wraps, or None if it is a record itself."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or not value:
        return None
    if _has_text([key for key, part in value.items() if isinstance(part, str)], settings):
        return None
    parts = list(value.values())
    if all(isinstance(part, dict) for part in parts):
        return _by_row_names(value, settings)
    # pandas' orient="split".
    if _is_list_of(str | int, value.get("columns")) and _is_list_of(list, value.get("data")):
        names = list(map(str, value["columns"]))
        rows = value["data"]
        return [dict(zip(names, r, strict=True)) if len(r) == len(names) else None for r in rows]
    tables = [key for key, part in value.items() if _is_table(part)]
    if wrapped := [key for key in tables if key in _WRAPPERS or len(parts) == 1]:
        return value[wrapped[0]] if len(wrapped) == 1 else None
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return None


def _by_row_names(value: dict[str, dict[str, Any]], settings: DataSettings) -> list[Any] | None:
    """pandas' `{column: {row: cell}}`, or its `{row: {column: cell}}`."""
    first = next(iter(value.values()))
    is_rectangle = all(part.keys() == first.keys() for part in value.values())
    if _are_numbers(first) or (_has_text(value, settings) and is_rectangle and len(value) > 1):
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    if _are_numbers(value) or (_has_text(first, settings) and not _has_text(value, settings)):
        return [{"id": name} | row for name, row in value.items()]
    return None


def _has_text(keys: Iterable[str], settings: DataSettings) -> bool:
    text_only = settings.model_copy(update={"label": None, "slices": ()})
    wanted = given_names(text_only) or {"text", "content", "body"}
    return not {name.split(".")[0] for name in wanted}.isdisjoint(map(plain, keys))


def _are_numbers(keys: dict[str, Any]) -> bool:
    return bool(keys) and all(key.lstrip("-").isdecimal() for key in keys)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_list_of(kind: Any, value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
