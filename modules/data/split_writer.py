"""Writes one split's rows as they come, in shards of a bounded size."""

from typing import Any

import numpy as np
import pyarrow as pa
from etils import epath

from ..sources import Row
from . import shards
from .manifest import KEY, LABEL, PLACE, TEXT, slice_column
from .splitting import key_numbers

# A batch is what later steps hold in memory; a file is what Beam hands to one worker.
BATCH_ROWS, BATCH_CHARACTERS, FILE_BATCHES = 2048, 2_000_000, 4


class SplitWriter:
    def __init__(self, folder: epath.Path, *, places: bool) -> None:
        self._folder, self._places = folder, places
        self._rows: list[Row] = []
        self._keys: list[bytes] = []
        self._characters = 0
        self._batches: list[dict] = []
        self._files = 0
        self.written = 0

    def add(self, row: Row, key: bytes) -> None:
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
