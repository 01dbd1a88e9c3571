"""The `data` part of the config."""

import io
import os
from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field, PositiveInt, field_validator

from ..label_sets import TaskName
from ..section import Section

Format = Literal["csv", "json", "parquet", "arrow", "xlsx", "fasttext", "lines", "documents"]


class Frame(str):
    """Stands for a pandas DataFrame in the place of an address, until it is stored."""

    table: Any


class DataSettings(Section):
    """Where the texts are and which columns to use. The rest is for ambiguous files."""

    # A file, folder, glob or remote address, `tfds:NAME`, `bigquery:QUERY` or `sample`.
    # From Python this, `test` and `gold` may also be a Path or a DataFrame.
    address: str | None = None
    # The text's columns, by name or by number from 1; several are joined. Empty: the obvious one.
    text: tuple[str, ...] = ()
    # The column of classes, or a column of 0 and 1 for each class. Without it, only a source with
    # classes of its own is labelled.
    label: str | tuple[str, ...] | None = None
    # What stands between the classes in one cell, such as `|`. Unset: `news|sport` is one class.
    label_separator: str | None = Field(default=None, min_length=1)
    # Unset: `multi_label` if any row has several classes, or is marked as having none.
    task: TaskName | None = None
    # Rows to test on, with the same columns.
    test: str | None = None
    # Rows labelled by people, with the same columns or with `text` and `label`.
    gold: str | None = None
    # Files of `text` and `label`, such as label_next.csv, whose labels replace or fill the data's.
    add_labels: tuple[str, ...] = ()
    # Columns to break the scores down by.
    slices: tuple[str, ...] = ()
    # Reads only this many first rows of `address`.
    limit: PositiveInt | None = None
    # The new name of each old class, for the rows and for earlier models' answers.
    rename: dict[str, str] = Field(default_factory=dict)
    # A class with fewer different texts is left out. Unset: only one that looks like a mistake.
    min_class_rows: PositiveInt | None = None

    # How to read the files of `address` and `test`, where their names and first bytes mislead.
    format: Format | None = None
    # A Python codec, such as `cp1252`. Detected if unset.
    encoding: str | None = None
    # The character between cells, or `tab`. Detected if unset.
    delimiter: str | None = None
    # The character around cells, or `none` if quotes are ordinary text. Detected if unset.
    quote: str | None = None
    # How a quote is written inside a quoted cell: `""`, or `\"` as Spark does. Detected if unset.
    escape: Literal["double", "backslash"] | None = None
    # Whether a table has a row of column names. Detected if unset.
    header: bool | None = None
    # The sheet to read, in a workbook where several hold data.
    sheet: str | None = None

    # Where TensorFlow Datasets keeps its data. Unset: $TFDS_DATA_DIR or ~/tensorflow_datasets.
    tfds_dir: str | None = None
    # A mirror of the zip that `tfds:reddit` streams from when `limit` is set.
    reddit_url: str | None = None
    # The Google Cloud project that pays for a query. Unset: the environment's default.
    bigquery_project: str | None = None
    # A gs:// folder to export a query's result through. Unset: the Storage Read API is used.
    bigquery_temp: str | None = None
    # A data set of that project for the query's temporary table. Unset: Beam creates one.
    bigquery_dataset: str | None = None

    @property
    def label_columns(self) -> tuple[str, ...]:
        if not self.label:
            return ()
        return (self.label,) if isinstance(self.label, str) else self.label

    @property
    def frames(self) -> dict[str, Frame]:
        return {key: value for key, value in self if isinstance(value, Frame)}

    @field_validator("address", "test", "gold", mode="wrap")
    @classmethod
    def _accept_paths_and_frames(cls, value: Any, as_string: Callable[[Any], Any]) -> Any:
        if isinstance(value, os.PathLike):
            # A Path is a file's, even if it has the name of the built-in sample.
            return "./sample" if os.fspath(value) == "sample" else os.fsdecode(value)
        # Asked of the value itself, since importing pandas is slow.
        if hasattr(value, "iloc"):
            frame = Frame("DataFrame")
            frame.table = value if value.ndim == 2 else value.to_frame("text")
            return frame
        return value if isinstance(value, Frame) else as_string(value)

    @property
    def addresses(self) -> tuple[str | None, ...]:
        return self.address, self.test, self.gold, *self.add_labels

    def with_addresses(self, change: Callable[[str], str]) -> "DataSettings":
        given = {key: getattr(self, key) for key in ("address", "test", "gold")}
        changed = {key: address and change(address) for key, address in given.items()}
        return self.model_copy(update=changed | {"add_labels": tuple(map(change, self.add_labels))})

    @field_validator("add_labels", mode="before")
    @classmethod
    def _accept_one_file_and_paths(cls, value: Any) -> Any:
        files = value if isinstance(value, list | tuple) else [value]
        return [os.fsdecode(file) if isinstance(file, os.PathLike) else file for file in files]

    @field_validator("label")
    @classmethod
    def _keep_one_label_plain(cls, value: Any) -> Any:
        if not isinstance(value, tuple):
            return value
        names = tuple(dict.fromkeys(value))
        return names if len(names) > 1 else next(iter(names), None)

    @field_validator("text", "slices", mode="before")
    @classmethod
    def _accept_one_column(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | int) else value

    @field_validator("rename")
    @classmethod
    def _check_rename(cls, given: dict[str, str]) -> dict[str, str]:
        names = {
            old.strip(): new.strip() for old, new in given.items() if old.strip() != new.strip()
        }
        for old, new in names.items():
            if not new:
                raise ValueError(f"the new name of {old!r} is blank. Give it one")
            # An earlier model may already know the new name, so renaming twice must change nothing.
            if new in names:
                raise ValueError(
                    f"{old!r} becomes {new!r}, which becomes {names[new]!r}. Give each class its "
                    "final name, which may not be an old name too"
                )
        return names

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError(f"`{name}` is not an encoding; try utf-8, utf-16 or cp1252") from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _check_delimiter(cls, value: str | None) -> str | None:
        if value in ("tab", "\\t"):
            return "\t"
        if value is not None and (len(value) != 1 or value in '"\r\n'):
            raise ValueError("give the one character that stands between cells, or `tab`")
        return value

    @field_validator("quote")
    @classmethod
    def _check_quote(cls, value: str | None) -> str | None:
        if value not in (None, '"', "'", "none"):
            raise ValueError("""give `"`, `'` or `none`""")
        return value
