"""The rows that a pushed model is tried on, read by the columns that it was trained on."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ..errors import InputError
from . import columns
from .columns import Column
from .rows import Row, read_rows
from .selection import Selection, obvious_label
from .settings import DataSettings
from .source import Source
from .table import open_texts


def open_for_model(
    settings: DataSettings, text: Sequence[str], label: Sequence[str] | None
) -> tuple[list[str], Iterator[Row]]:
    """Notes on the files, and every row of `address`, whichever split its file is named for.

    `text` and `label` are the model's columns, for where `settings` name none. With None for
    `label`, no label is read.
    """
    sources, texts = open_texts(settings.address, settings, text)
    selections = []
    for source, text_columns in zip(sources, texts, strict=True):
        label_columns = [] if label is None else _label(source, text_columns, settings, label)
        selections.append(Selection(source, text_columns, label_columns, slices=[]))
    notes = [note for source in sources for note in source.notes]
    whole = settings.model_copy(update={"limit": None})
    return notes, islice(read_rows({"data": selections}, whole), settings.limit)


def _label(
    source: Source, text: list[Column], settings: DataSettings, trained_on: Sequence[str]
) -> list[Column]:
    names = settings.label_columns
    if not names and all(name == "file" or columns.look_up(source, name) for name in trained_on):
        names = tuple(trained_on)
    if not names and (obvious := obvious_label(source, text)):
        names = (obvious,)
    label = [columns.find_label(source, name) for name in names]
    if not label or any(column in text for column in label):
        raise InputError(
            f"Cannot tell which column of {source.name} holds the labels, apart from the text. "
            f"{columns.listing(source)} Name it with --label."
        )
    return label
