"""Which sources make up each part of the data, and which of their columns are taken."""

from dataclasses import dataclass, replace
from typing import Literal

from ..errors import InputError
from ..label_sets import NO_CLASS
from . import columns
from .addresses import few_names, open_sources
from .cells import as_string
from .columns import Column
from .labels import as_label
from .nested import first_cells
from .settings import DataSettings
from .source import NamedSource, Source, unwatched
from .splits import set_apart

Part = Literal["data", "test", "gold"]
_AS_TEST = "the test set, which is neither trained on nor written by `label`"
_FILE_OPTIONS = ("format", "encoding", "delimiter", "quote", "escape", "header", "sheet")


@dataclass(frozen=True)
class Selection:
    """A source, and the columns to take from it."""

    source: Source
    text: list[Column]
    # Empty, or a column of classes, or a column of 0 and 1 for each class.
    label: list[Column]
    slices: list[Column]

    def review(self) -> list[Column]:
        """Prodigy's column `answer`, in which a person accepts, rejects or ignores each label."""
        source, taken = self.source, columns.names([*self.text, *self.label])
        if not self.label or "answer" in taken or "answer" not in source.columns:
            return []
        if isinstance(source, NamedSource):
            return []  # A look at its first rows would cost a query or a download.
        at = source.columns.index("answer")
        answers = set(map(as_string, first_cells(source, at)))
        return [Column("answer", at)] if answers <= {"accept", "reject", "ignore", ""} else []


Parts = dict[Part, list[Selection]]


def select(settings: DataSettings, *, prepare: bool) -> Parts:
    training, validation, test = set_apart(open_sources(settings.address, settings))
    first, *others = training
    data = _select_data(first, settings)
    if not data.label and not settings.format:
        _refuse_file_for_each_class(training)
    # Only `address` is cut short, and a source may choose how to read by the limit.
    whole = settings.model_copy(update={"limit": None})
    parts: Parts = {}
    if settings.gold:
        # People label in a file of their own making, so how the data was saved says nothing of it.
        own_make = whole.model_copy(update=dict.fromkeys(_FILE_OPTIONS))
        sources = open_sources(settings.gold, own_make)
        parts["gold"] = [_select_like(data, source, "gold") for source in sources]
    if settings.test:
        held_out = open_sources(settings.test, whole)
        _note(first, test, "left out, as a test set beside the one of --test")
    elif test and all(_shows_labels(data, source, settings) for source in test):
        held_out = test
        _note(first, held_out, _AS_TEST)
    else:
        # As in TFDS and GLUE, `validation` stands in for a test set whose labels are secret.
        held_out, validation = validation, []
        _note(first, test, "left out, as a test set without labels")
        _note(first, held_out, _AS_TEST)
    if prepare and not held_out:
        first.prepare()
        held_out = [split] if (split := first.test_split()) else []
    if held_out:
        # Where only added files hold labels, a test set must bring its own, as a gold set does.
        like: Part = "gold" if settings.add_labels and not data.label else "test"
        parts["test"] = [_select_like(data, source, like) for source in held_out]
    parts["data"] = [data, *(_select_like(data, each, "data") for each in others + validation)]
    return parts


def _note(first: Source, sources: list[Source], role: str) -> None:
    if sources:
        first.notes += (f"{few_names([source.name for source in sources])}: {role}",)


def _select_data(source: Source, settings: DataSettings) -> Selection:
    names = settings.label_columns or ([source.label] if source.label else [])
    label = [columns.find_label(source, name) for name in names]
    text = columns.find_text(source, settings.text, label)
    if both := [column.name for column in label if column in text]:
        raise InputError(
            f"Column `{both[0]}` is both the text and the label. Give --text and --label different "
            "columns."
        )
    slices = [columns.find(source, name, "--slice") for name in settings.slices]
    return Selection(source, text, label, slices)


def _refuse_file_for_each_class(sources: list[Source]) -> None:
    """`spam.txt` and `ham.txt` may be two classes, or two parts of one unlabelled set."""
    names = [columns.file_stem(source) for source in sources]
    are_numbered = any(letter.isdigit() for name in names for letter in name)
    has_one_column = all(len(source.columns) == 1 for source in sources)
    if len(set(names)) > 1 and has_one_column and not are_numbered:
        raise InputError(
            f"The files {few_names([source.name for source in sources])} hold only texts, so each "
            "may be a class. Pass --label file to learn the files' names. To have the labeler "
            f"label them instead, pass --set data.format={'lines' if sources[0].text else 'csv'}."
        )


def _shows_labels(data: Selection, source: Source, settings: DataSettings) -> bool:
    """Benchmarks publish their test rows without the column of labels, or with -1 in it."""
    if not data.label:
        return True
    found = columns.look_up(source, data.label[0].name) or columns.look_up(source, "label")
    if found is None:
        return False
    records = columns.read(source, [found], unwatched)
    cells = ((where, cells[0]) for where, cells in records if not isinstance(cells, str))
    return any(as_label(cell, where, settings) not in ("", "-1", NO_CLASS) for where, cell in cells)


def _select_like(data: Selection, source: Source, part: Part) -> Selection:
    """Finds the columns of `data` in another source, where they may stand in another order."""
    in_same_places = source.columns == data.source.columns
    are_plain = not any(column.pick for column in data.label)
    if in_same_places and are_plain and (part != "gold" or data.label):
        return replace(data, source=source)

    def has_all(wanted: list[Column]) -> bool:
        return all(columns.look_up(source, column.name) for column in wanted)

    # Test and gold rows may have the plain names `text` and `label` instead.
    plain_text = None if part == "data" else columns.look_up(source, "text")
    if plain_text and not has_all(data.text):
        text = [plain_text]
    else:
        text = columns.find_text(source, columns.names(data.text))
    plain_label = None if part == "data" else columns.look_up(source, source.label or "label")
    if data.label and plain_label and not has_all(data.label):
        label = [plain_label]
    elif data.label or part != "gold":
        label = [columns.find_label(source, column.name) for column in data.label]
    else:
        label = [_gold_label(source, text)]
    slices = [_slice(source, name, part) for name in columns.names(data.slices)]
    return Selection(source, text, label, slices)


def _slice(source: Source, name: str, part: Part) -> Column:
    """Gold rows need not have the column, which is then blank."""
    if part == "gold":
        return columns.look_up(source, name) or Column(name, 0, lambda _: "")
    return columns.find(source, name, "--slice")


def obvious_label(source: Source, text: list[Column]) -> str | None:
    """A file may also hold a model's `predicted_label`, which must never stand in for people's."""
    name = source.label or columns.likely_label(source, text) or ""
    return name if columns.plain(name) in (*columns.LABEL_NAMES, *columns.TOOLS_LABELS) else None


def _gold_label(source: Source, text: list[Column]) -> Column:
    if not (name := obvious_label(source, text)):
        raise InputError(
            f"The gold file {source.name} has no column `label`. Give it a header with the "
            "columns `text` and `label`."
        )
    return columns.find_label(source, name)
