"""Reads the user's rows once, in level memory, into the shards of each split."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from etils import epath

from .. import sources
from ..errors import InputError
from ..terminal import say
from . import added_labels, shards
from .anomalies import MAX_CLASSES, too_many_classes
from .labels_seen import LabelsSeen
from .manifest import (
    BLANK_LABEL,
    GOLD,
    KEY,
    LABEL,
    PLACE,
    SPLITS,
    TEST,
    TEXT,
    UNLABELLED,
    Manifest,
    SplitRule,
    digest,
    slice_column,
)
from .splitting import SplitSettings, key_numbers, set_digest, text_key
from .unlabelled import UnlabelledSample

# A batch is what later steps hold in memory; a file is what Beam hands to one worker.
BATCH_ROWS, BATCH_CHARACTERS, FILE_BATCHES = 2048, 2_000_000, 4
PLACES_NAMED = 5


class _SplitWriter:
    def __init__(self, folder: epath.Path, *, places: bool) -> None:
        self._folder, self._places = folder, places
        self._rows: list[sources.Row] = []
        self._keys: list[bytes] = []
        self._characters = 0
        self._batches: list[dict] = []
        self._files = 0
        self.written = 0

    def add(self, row: sources.Row, key: bytes) -> None:
        self.written += 1
        self._rows.append(row)
        self._keys.append(key)
        self._characters += len(row.text)
        if len(self._rows) >= BATCH_ROWS or self._characters >= BATCH_CHARACTERS:
            self._end_batch()
            if len(self._batches) >= FILE_BATCHES:
                self.flush()

    def flush(self) -> None:
        self._end_batch()
        shards.write(self._folder / f"part-{self._files:05}.parquet", self._batches)
        self._batches, self._files = [], self._files + 1

    def _end_batch(self) -> None:
        slices = zip(*(row.slices for row in self._rows), strict=True)
        columns: dict[str, Any] = {
            TEXT: [row.text for row in self._rows],
            LABEL: [row.label or "" for row in self._rows],
            **{slice_column(position): values for position, values in enumerate(slices)},
        }
        if self._places:
            # A file's name may hold bytes that are not UTF-8.
            columns[PLACE] = [row.where.encode(errors="replace") for row in self._rows]
        batch = {name: shards.strings(values) for name, values in columns.items()}
        batch[KEY] = shards.lists(pa.array(key_numbers(self._keys)), np.arange(len(self._keys) + 1))
        self._batches.append(batch)
        self._rows, self._keys, self._characters = [], [], 0


class _Sorter:
    """Sends each row to its split, or counts why not."""

    def __init__(self, split: SplitSettings) -> None:
        self._split = split
        self.held_out: dict[str, set[bytes]] = {TEST: set(), GOLD: set()}
        self.read = 0
        self.skipped: Counter[str] = Counter()
        self.skipped_at: dict[str, list[str]] = defaultdict(list)

    def split_of(self, row: sources.Row, key: bytes) -> str | None:
        self.read += row.part != GOLD
        if row.skip:
            return self._skip(row, row.skip)
        # Gold and test rows come first, so their texts are known before any row could repeat one.
        if row.part in self.held_out:
            self.held_out[row.part].add(key)
            return row.part
        for name, keys in self.held_out.items():
            if key in keys:
                return self._skip(row, f"repeats_{name}")
        return self._split.split_of(key, hashed_test=not self.held_out[TEST])

    def _skip(self, row: sources.Row, reason: str) -> Any:
        if row.part != GOLD:
            self.skipped[reason] += 1
            if self.skipped[reason] <= PLACES_NAMED:
                self.skipped_at[reason].append(row.where)


def _write_unlabelled(
    sample: UnlabelledSample,
    folder_of: Callable[[str], epath.Path],
    labelled_splits: tuple[str, ...],
) -> set[bytes]:
    """Last, since a text's labelled copy may come anywhere in the data. Returns their keys."""
    files = (path for name in labelled_splits for path in shards.paths(folder_of(name)))
    labelled = (batch[KEY].flatten().to_numpy() for batch in shards.read(files, [KEY]))
    writer = _SplitWriter(folder_of(UNLABELLED), places=True)
    kept = list(sample.without(labelled))
    for row, key in kept:
        writer.add(row, key)
    writer.flush()
    return {key for _, key in kept}


def ingest(
    data: sources.DataSettings,
    split: SplitSettings,
    folder_of: Callable[[str], epath.Path],
    *,
    to_be_labelled: bool = False,
) -> Manifest:
    """`to_be_labelled` counts every row as unlabelled too, although a labeler will give it one."""
    description, rows = added_labels.open_rows(data)
    sorter = _Sorter(split)
    writers = {
        name: _SplitWriter(folder_of(name), places=description.labelled) for name in (*SPLITS, GOLD)
    }
    unlabelled = UnlabelledSample()
    labels = LabelsSeen(data)
    content = hashlib.sha256()
    for row in rows:
        key = text_key(row.text)
        if name := sorter.split_of(row, key):
            writers[name].add(row, key)
            content.update(f"{name}\0{row.label}\0{row.text}\0".encode())
            labels.add(row)
            # A column of ids would otherwise be read, and counted, to the end.
            if len(labels.classes) > MAX_CLASSES:
                message = too_many_classes(len(labels.classes), sorter.read)
                raise InputError(
                    f"{message} Note: {hint}." if (hint := labels.joined()) else message
                )
        if row.part == "data" and (row.skip == BLANK_LABEL or (to_be_labelled and name)):
            unlabelled.add(row, key)
    for part, address in ((TEST, data.test), (GOLD, data.gold)):
        if address and not sorter.held_out[part]:
            raise InputError(f"No row of {address} has both a text and a label. Fill them in.")
    for writer in writers.values():
        writer.flush()
    kept = _write_unlabelled(
        unlabelled, folder_of, (*SPLITS, GOLD) if description.labelled else (GOLD,)
    )
    settings = (data.rename, data.min_class_rows, labels.task)
    for note in labels.notes():
        say(f"note: {note}")
    split_rows = {name: writer.written for name, writer in writers.items()}
    return Manifest(
        source=str(data.address),
        notes=[*description.notes, *labels.notes()],
        text_columns=list(description.text),
        label_columns=list(data.label_columns),
        label_separator=data.label_separator,
        slices=list(description.slices),
        split_rule=SplitRule(
            seed=split.seed,
            test_share=split.test,
            test_set=set_digest(sorter.held_out[TEST]),
            gold_set=set_digest(sorter.held_out[GOLD]),
        ),
        content=digest(content.hexdigest()),
        lineage=digest(content.hexdigest(), *settings, set_digest(kept)),
        read=sorter.read,
        skipped=sorter.skipped,
        skipped_at=sorter.skipped_at,
        has_labels=description.labelled,
        task=labels.task,
        split_rows=split_rows if labels.task == "multi_label" else {},
        unlabelled=len(kept),
        limited=data.limit is not None,
        rename=data.rename,
        min_class_rows=data.min_class_rows,
    )
