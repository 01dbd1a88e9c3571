"""What the validator says of the data, and the words that its messages share."""

import json
import shlex
from collections.abc import Iterable, Mapping
from typing import TypedDict

# The anomalies that can be grave, by the names that `--allow` takes.
LEFT_OUT, CLASS_GONE, CLASS_COLLAPSED = "rows_left_out", "class_gone", "class_collapsed"
TASK_CHANGED = "task_changed"
GRAVE = (LEFT_OUT, CLASS_GONE, CLASS_COLLAPSED, TASK_CHANGED)


class Anomaly(TypedDict):
    name: str
    # A grave one stops the run, unless it is allowed or forced.
    grave: bool
    message: str


def warning(name: str, message: str) -> Anomaly:
    return {"name": name, "grave": False, "message": message}


def grave(name: str, message: str) -> Anomaly:
    return {"name": name, "grave": True, "message": message}


def names(classes: Iterable[str], most: int = 8) -> str:
    ordered = sorted(classes)
    more = f" and {len(ordered) - most:,} more" if len(ordered) > most else ""
    return ", ".join(map(repr, ordered[:most])) + more


def first_of(parts: list[str], most: int) -> str:
    more = [f"and {len(parts) - most:,} more"] if len(parts) > most else []
    return ", ".join([*parts[:most], *more])


def renamed_again(current: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """One renaming that does the work of both."""
    return {old: added.get(new, new) for old, new in current.items()} | dict(added)


def rename_option(current: Mapping[str, str], added: Mapping[str, str]) -> str:
    """The whole of `data.rename` with more names in it, as a shell takes it."""
    mapping = renamed_again(current, added)
    return "--set " + shlex.quote(f"data.rename={json.dumps(mapping, ensure_ascii=False)}")
