"""Finds the columns that the settings name, or the obvious ones."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from ..errors import InputError
from .source import Source

# fmt: off
TEXT_NAMES = (
    "text", "content", "body", "sentence", "review", "comment", "message", "post", "tweet",
    "selftext", "document", "comment_text", "review_text", "headline", "question", "description",
)
LABEL_NAMES = (
    "label", "labels", "class", "category", "sentiment", "target", "tag", "tags", "intent", "topic",
)
# fmt: on


def plain(name: str) -> str:
    """The same for names that differ only in case, spacing or underscores."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\ufeff\u200b]+", "_", name).strip("_")


def by_name(source: Source, name: str) -> int | None:
    columns = source.columns
    found = [at for at, column in enumerate(columns) if column == name] or [
        at for at, column in enumerate(columns) if plain(column) == plain(name)
    ]
    if len(found) > 1:
        raise InputError(
            f"{source.name} has {len(found)} columns named `{name}`. Rename one, or give the "
            f"column's number: {' or '.join(str(at + 1) for at in found)}."
        )
    return found[0] if found else None


def find(source: Source, name: str, option: str, otherwise: str | None = None) -> int:
    """The position of the column `name`, else of `otherwise`, else of the number `name`."""
    for candidate in (name, otherwise):
        if candidate is not None and (at := by_name(source, candidate)) is not None:
            return at
    if name.isdecimal() and 1 <= int(name) <= len(source.columns):
        return int(name) - 1
    columns = {plain(column): column for column in source.columns}
    close = [columns[match] for match in difflib.get_close_matches(plain(name), columns, n=1)]
    raise InputError(
        f"{source.name} has no column `{name}`. {_listing(source)} "
        + (f"Did you mean {option} {close[0]}?" if close else f"Name one of them with {option}.")
    )


def find_text(source: Source, names: Sequence[str], label: int | None = None) -> list[int]:
    if names or source.text:
        return [find(source, name, "--text") for name in names or source.text]
    others = [at for at, column in enumerate(source.columns) if at != label and column]
    likely = [at for at in others if plain(source.columns[at]) in TEXT_NAMES]
    named_text = [at for at in likely if plain(source.columns[at]) == "text"]
    not_labels = [at for at in others if plain(source.columns[at]) not in (*LABEL_NAMES, "id")]
    for candidates in (named_text, likely, not_labels):
        if len(candidates) == 1:
            return candidates
    raise InputError(
        f"Cannot tell which column of {source.name} holds the text. {_listing(source)} "
        "Name it with --text."
    )


def likely_label(source: Source, text: Sequence[int]) -> str | None:
    names = [name for at, name in enumerate(source.columns) if at not in text]
    # `airline_sentiment` counts too, unless a column is plainly `sentiment`.
    others = {plain(name).rpartition("_")[2]: name for name in sorted(names, key=len, reverse=True)}
    return next((others[name] for name in LABEL_NAMES if name in others), None)


def _listing(source: Source) -> str:
    count = len(source.columns)
    if source.columns == numbered(count):
        return (
            f"It seems to have no header, so its columns go by number, 1 to {count} "
            "(if it has one, set data.header=true)."
        )
    names = [f"`{name[:40]}`" for name in source.columns if name]
    return f"Its columns are {', '.join(names[:30])}{' and more' if len(names) > 30 else ''}."


def numbered(count: int) -> tuple[str, ...]:
    """The names of columns that have no header."""
    return tuple(str(number) for number in range(1, count + 1))
