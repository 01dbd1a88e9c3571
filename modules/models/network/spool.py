"""A network's ids in a scratch file, from which rows are read in any order.

Files come sorted by class, and a shuffle buffer smaller than the file would not mix them.
"""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from ...text.corpus import Corpus
from ...text.tokens import TOKENS_SPEC
from ...text.words import WordReader

# How many ids an epoch holds in memory at a time, and how many a row's other numbers count as.
_WINDOW_IDS, _ROW_OVERHEAD = 2_000_000, 9


class Window(NamedTuple):
    """Some rows. The nth has the ids `ids[splits[n] : splits[n + 1]]`."""

    ids: np.ndarray
    splits: np.ndarray
    labels: np.ndarray


class Spool:
    def __init__(self, corpus: Corpus, reader: WordReader) -> None:
        self._labels = corpus.labels
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        self._type = np.dtype(np.uint16 if reader.word_ids + reader.bigrams <= 2**16 else np.int32)
        read = tf.function(reader.__call__, input_signature=[TOKENS_SPEC], autograph=False)
        lengths = []
        for tokens in map(read, corpus.batches()):
            self._file.write(tokens.ids.numpy().astype(self._type).tobytes())
            lengths.append(np.diff(tokens.row_splits()))
        self._file.flush()
        self._lengths = np.concatenate(lengths)
        self._starts = np.cumsum(self._lengths) - self._lengths

    @classmethod
    def of(cls, corpus: Corpus, reader: WordReader) -> "Spool":
        return corpus.prepared(reader, lambda: cls(corpus, reader))

    def __len__(self) -> int:
        return len(self._labels)

    def windows(self, order: np.ndarray | None = None, batch_size: int = 1) -> Iterator[Window]:
        """Each holds a whole number of batches."""
        order = np.arange(len(self)) if order is None else order
        row_size = self._lengths.mean() + self._labels[0].size + _ROW_OVERHEAD
        step = batch_size * max(1, int(_WINDOW_IDS / row_size / batch_size))
        with ThreadPoolExecutor(1) as thread:
            parts = (order[start : start + step] for start in range(0, len(order), step))
            # Taken in pairs, so that the next window is read while this one is learnt from.
            for window, _ in pairwise(chain((thread.submit(self._read, x) for x in parts), [None])):
                yield window.result()  # type: ignore[union-attr]

    def _read(self, rows: np.ndarray) -> Window:
        lengths, width = self._lengths[rows], self._type.itemsize
        files = [self._file.fileno()] * len(rows)
        sizes, offsets = (lengths * width).tolist(), (self._starts[rows] * width).tolist()
        ids = np.frombuffer(b"".join(map(os.pread, files, sizes, offsets)), self._type)
        return Window(ids.astype(np.int32), np.cumsum([0, *lengths.tolist()]), self._labels[rows])
