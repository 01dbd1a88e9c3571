"""Finds the columns that the settings name, or the obvious ones."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from .files import format_stem
from .nested import Pick, find_nested, is_label_studio
from .source import Advance, Record, Source

# fmt: off
TEXT_NAMES = (
    "text", "content", "body", "sentence", "review", "comment", "message", "post", "tweet",
    "selftext", "document", "comment_text", "review_text", "headline", "question", "description",
)
LABEL_NAMES = (
    "label", "labels", "class", "category", "sentiment", "target", "tag", "tags", "intent", "topic",
)
# fmt: on
# Where spaCy, Prodigy, Argilla and Label Studio keep the class.
TOOLS_LABELS = ("cats", "accept", "annotation", "annotations")


class Column(NamedTuple):
    name: str
    at: int
    # For a value that is not the whole cell.
    pick: Pick | None = None

    def of(self, row: Sequence[Any]) -> Any:
        return self.pick(row[self.at]) if self.pick else row[self.at]


def names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def read(source: Source, columns: Sequence[Column], advance: Advance) -> Iterator[Record]:
    """Every record, with the value of each of `columns`."""
    records = source.read([column.at for column in columns], advance)
    if not any(column.pick for column in columns):
        return records
    among_read = [column._replace(at=at) for at, column in enumerate(columns)]
    return (
        (where, cells if isinstance(cells, str) else [column.of(cells) for column in among_read])
        for where, cells in records
    )


def plain(name: str) -> str:
    """The same for names that differ only in case, spacing or underscores."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-\ufeff\u200b]+", "_", name).strip("_")


def look_up(source: Source, name: str) -> Column | None:
    """The column or the nested value of that name."""
    found = [at for at, column in enumerate(source.columns) if column == name]
    if not found:
        found = [at for at, column in enumerate(source.columns) if plain(column) == plain(name)]
    if len(found) > 1:
        raise InputError(
            f"{source.name} has {len(found)} columns named `{name}`. Rename one, or give the "
            f"column's number: {' or '.join(str(at + 1) for at in found)}."
        )
    holds_choices = name == "annotations" and is_label_studio(source)
    if (holds_choices or not found) and (nested := find_nested(source, name)):
        return Column(name, *nested)
    return Column(source.columns[found[0]], found[0]) if found else None


def find(source: Source, name: str, option: str) -> Column:
    """The column of that name or number."""
    if column := look_up(source, name):
        return column
    if name.isdecimal() and 1 <= int(name) <= len(source.columns):
        return Column(source.columns[int(name) - 1], int(name) - 1)
    columns = {plain(column): column for column in source.columns}
    if len(columns) == 1 and (other := re.search(r"[^\w\s]", source.columns[0])):
        fix = f"If `{other[0]}` stands between its columns, set data.delimiter to that."
    elif close := difflib.get_close_matches(plain(name), columns, n=1):
        fix = f"Did you mean {option} {columns[close[0]]}?"
    else:
        nested = ", or a value inside one as `column.key`" if source.can_nest else ""
        fix = f"Name one of them with {option}{nested}."
    raise InputError(f"{source.name} has no column `{name}`. {listing(source)} {fix}")


def find_label(source: Source, name: str) -> Column:
    if name == "file" and not look_up(source, name):
        stem = file_stem(source)
        return Column(name, 0, lambda _: stem)
    return find(source, name, "--label")


def file_stem(source: Source) -> str:
    return format_stem(source.name.rpartition("/")[2])


def find_text(source: Source, given: Sequence[str], label: Sequence[Column] = ()) -> list[Column]:
    if given or source.text:
        return [find(source, name, "--text") for name in given or source.text]
    if is_label_studio(source) and (text := look_up(source, "text")):
        return [text]
    others = [Column(name, at) for at, name in enumerate(source.columns) if name]
    others = [column for column in others if column not in label]
    likely = [column for column in others if plain(column.name) in TEXT_NAMES]
    named_text = [column for column in likely if plain(column.name) == "text"]
    not_labels = [column for column in others if plain(column.name) not in (*LABEL_NAMES, "id")]
    for candidates in (named_text, likely, not_labels):
        if len(candidates) == 1:
            return candidates
    raise InputError(
        f"Cannot tell which column of {source.name} holds the text. {listing(source)} "
        "Name it with --text."
    )


def likely_label(source: Source, text: Sequence[Column]) -> str | None:
    rest = sorted(set(source.columns) - set(names(text)), key=lambda name: (-len(name), name))
    # `airline_sentiment` counts too, unless a column is plainly `sentiment`.
    others = {plain(name).rpartition("_")[2]: name for name in rest}
    return next((others[name] for name in (*LABEL_NAMES, *TOOLS_LABELS) if name in others), None)


def listing(source: Source) -> str:
    count = len(source.columns)
    if source.columns == numbered(count):
        return (
            f"It seems to have no header, so its columns go by number, 1 to {count} "
            "(if it has one, set data.header=true)."
        )
    shown = [f"`{name[:40]}`" for name in source.columns if name]
    return f"Its columns are {', '.join(shown[:30])}{' and more' if len(shown) > 30 else ''}."


def numbered(count: int) -> tuple[str, ...]:
    """The names of columns that have no header."""
    return tuple(str(number) for number in range(1, count + 1))
