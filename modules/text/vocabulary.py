"""The vocabulary, commonest word first, counted on Beam.

The graph's own file holds only each word's hash. It goes into every pushed model, where a word
could be somebody's password. The words themselves stay in Transform's artifact.

`tft.vocabulary` sends every word of every batch through Beam as a Python element. Here a batch
is one Arrow table, which is faster and holds millions of distinct words in little memory.
"""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf
import tensorflow_transform.beam as tft_beam
from etils import epath

from ..data import drafts
from ..terminal import progress
from .substitution import hashed

FILE_NAME = "vocabulary.txt"
# Longer strings are hashes and encoded data rather than words.
MAX_WORD_BYTES = 64
_MERGE_FROM_ROWS = 1_000_000
_SCHEMA = pa.schema({"word": pa.large_binary(), "count": pa.int64()})


class _CountWords(beam.CombineFn):
    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._bar: Any = None

    def create_accumulator(self) -> list[pa.Table]:
        return [_SCHEMA.empty_table()]

    def add_input(self, tables: list[pa.Table], batch: tuple[np.ndarray, ...]) -> list[pa.Table]:
        words, counts, rows = batch
        if self._bar is None:
            self._bar = progress("counting words", self._rows)
        self._bar.update(int(rows[0]))
        tables.append(pa.table([words, counts], schema=_SCHEMA))
        waiting = sum(table.num_rows for table in tables[1:])
        return self.compact(tables) if waiting > max(_MERGE_FROM_ROWS, len(tables[0])) else tables

    def merge_accumulators(self, accumulators: Iterable[list[pa.Table]]) -> list[pa.Table]:
        return self.compact([table for tables in accumulators for table in tables])

    def compact(self, tables: list[pa.Table]) -> list[pa.Table]:
        merged = pa.concat_tables(tables).group_by("word").aggregate([("count", "sum")])
        return [pa.table([merged["word"], merged["count_sum"]], schema=_SCHEMA)]

    def extract_output(self, tables: list[pa.Table]) -> pa.Table:
        return self.compact(tables)[0]

    def teardown(self) -> None:
        if self._bar is not None:
            self._bar.close()


class BuildVocabulary(tft_beam.experimental.PTransformAnalyzer):
    """Takes batches of (distinct words, their counts, [rows]) and gives the hashes' file."""

    def __init__(self, size: int, rows: int, words_file: str) -> None:
        super().__init__()
        self._size, self._rows, self._words_file = size, rows, words_file

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        path = str(epath.Path(self.base_temp_dir) / FILE_NAME)
        counts = batches | beam.CombineGlobally(_CountWords(self._rows))
        return counts | beam.Map(_write, path, self._words_file, self._size)


def _write(counts: pa.Table, path: str, words_file: str, size: int) -> str:
    counts = counts.filter(pc.less_equal(pc.binary_length(counts["word"]), MAX_WORD_BYTES))
    ranked = counts.sort_by([("count", "descending"), ("word", "descending")])["word"]
    # TensorFlow refuses an empty vocabulary; a space is never a word.
    words = ranked[:size].to_pylist() or [b" "]
    epath.Path(path).parent.mkdir(parents=True, exist_ok=True)
    hashes = "".join(f"{word}\n" for word in hashed(words).numpy())
    drafts.write_whole(epath.Path(path), hashes.encode())
    drafts.write_whole(epath.Path(words_file), b"\n".join(words))
    return path


def look_up(words: tf.Tensor, file: Any) -> tuple[tf.Tensor, tf.Tensor]:
    """Each word's line or -1, and the number of lines."""
    # As in TFT's own look-up: once the file exists, its table outlives the traced function.
    with nullcontext() if tf.is_symbolic_tensor(file) else tf.init_scope():
        line = tf.lookup.TextFileIndex.LINE_NUMBER
        table = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(file, tf.int64, 0, tf.int64, line), -1
        )
        size = table.size()
    return table.lookup(hashed(words)), size
