"""Reads the user's rows once, in level memory, into the shards of each split."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable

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
    SPLITS,
    TEST,
    UNLABELLED,
    Manifest,
    SplitRule,
    digest,
)
from .split_writer import SplitWriter
from .splitting import SplitSettings, set_digest, text_key
from .unlabelled import UnlabelledSample

PLACES_NAMED = 5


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
            self._skip(row, row.skip)
            return None
        # Gold and test rows come first, so their texts are known before any row could repeat one.
        if row.part in self.held_out:
            self.held_out[row.part].add(key)
            return row.part
        for name, keys in self.held_out.items():
            if key in keys:
                self._skip(row, f"repeats_{name}")
                return None
        return self._split.split_of(key, hashed_test=not self.held_out[TEST])

    def _skip(self, row: sources.Row, reason: str) -> None:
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
    writer = SplitWriter(folder_of(UNLABELLED), places=True)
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
        name: SplitWriter(folder_of(name), places=description.labelled) for name in (*SPLITS, GOLD)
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
                raise InputError(too_many_classes(len(labels.classes), sorter.read))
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
    guesses = list(labels.notes())
    for note in guesses:
        say(f"note: {note}")
    split_rows = {name: writer.written for name, writer in writers.items()}
    done_later = (data.rename, data.min_class_rows, labels.task)
    return Manifest(
        source=str(data.address),
        notes=[*description.notes, *guesses],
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
        lineage=digest(content.hexdigest(), *done_later, set_digest(kept)),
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
