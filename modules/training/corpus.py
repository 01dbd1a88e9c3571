"""Encoded examples as training reads them: from disk, so that memory stays level."""

import os
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf
from etils import epath

from ..data import shards
from ..data.manifest import LABEL, TEXT, TRAIN, VALIDATION, Manifest
from ..models.family import Size
from ..text.tokens import IDS, TOKENS_SPEC, Tokens, read_words
from ..text.words import WordReader

T = TypeVar("T")
# How many ids an epoch holds in memory at a time.
_WINDOW_IDS = 2_000_000


def size_of(manifest: Manifest) -> Size:
    rows, classes = manifest.rows(TRAIN) + manifest.rows(VALIDATION), len(manifest.classes)
    return Size(rows, manifest.words, manifest.text_bytes, classes, manifest.has_labels)


class Corpus:
    def __init__(self, files: list[epath.Path], classes: list[str], vocabulary: list[str]) -> None:
        self.files, self.classes, self.vocabulary = files, classes, tuple(vocabulary)
        self._prepared: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @classmethod
    def open(cls, examples: epath.Path, transform_graph: epath.Path, *splits: str) -> "Corpus":
        files = [
            path for split in splits for path in shards.paths(shards.split_folder(examples, split))
        ]
        vocabulary = read_words(transform_graph / "transform_fn" / "assets")
        return cls(files, Manifest.load(examples).classes, vocabulary)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's place in `classes`."""
        places = {name: place for place, name in enumerate(self.classes)}
        names = (n for b in shards.read(self.files, [LABEL]) for n in shards.as_text(b[LABEL]))
        return np.fromiter(map(places.__getitem__, names), np.int32)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.concatenate([np.diff(b[IDS].offsets) for b in shards.read(self.files, [IDS])])

    def batches(self, *, text: bool = False, words: int = 2**62) -> Iterator[Tokens]:
        """The stored batches, cut into parts of about `words` words."""
        for batch in shards.read(self.files, [IDS, TEXT] if text else [IDS]):
            ids, splits = batch[IDS].flatten().to_numpy(), batch[IDS].offsets.to_numpy()
            texts = shards.as_bytes(batch[TEXT]) if text else None
            _, firsts = np.unique(splits[:-1] // words, return_index=True)
            for first, end in pairwise([*firsts, len(splits) - 1]):
                part = None if texts is None else texts[first:end]
                yield Tokens.from_splits(ids, splits[first : end + 1], part)

    def prepared(self, key: Hashable, prepare: Callable[[], T]) -> T:
        """Remembers the latest features, which the next trial of a grid usually shares."""
        with self._lock:
            if key not in self._prepared:
                self._prepared.clear()
                self._prepared[key] = prepare()
            return self._prepared[key]

    def spool(self, reader: WordReader) -> "Spool":
        return self.prepared(reader, lambda: Spool(self, reader))


class Spool:
    """A model's ids in a scratch file, from which rows are read in any order.

    Files come sorted by class, and a shuffle buffer smaller than the file would not mix them.
    """

    def __init__(self, corpus: Corpus, reader: WordReader) -> None:
        self._labels = corpus.labels
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        self._type = np.dtype(np.uint16 if reader.size + reader.bigrams <= 2**16 else np.int32)
        read = tf.function(reader.__call__, input_signature=[TOKENS_SPEC], autograph=False)
        lengths = []
        for tokens in map(read, corpus.batches()):
            self._file.write(tokens.ids.numpy().astype(self._type).tobytes())
            lengths.append(np.diff(tokens.row_splits()))
        self._file.flush()
        self._lengths = np.concatenate(lengths)
        self._starts = np.cumsum(self._lengths) - self._lengths

    def __len__(self) -> int:
        return len(self._labels)

    def windows(
        self, order: np.ndarray | None = None, batch_size: int = 1
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Yields (ids, row splits, labels) for whole numbers of batches."""
        order = np.arange(len(self)) if order is None else order
        step = batch_size * max(1, int(_WINDOW_IDS / (self._lengths.mean() + 10) / batch_size))
        with ThreadPoolExecutor(1) as thread:
            parts = (order[start : start + step] for start in range(0, len(order), step))
            # Taken in pairs, so that the next window is read while this one is learnt from.
            for window, _ in pairwise(chain((thread.submit(self._read, x) for x in parts), [None])):
                yield window.result()  # type: ignore[union-attr]

    def _read(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        lengths, width = self._lengths[rows], self._type.itemsize
        files = [self._file.fileno()] * len(rows)
        sizes, offsets = (lengths * width).tolist(), (self._starts[rows] * width).tolist()
        ids = np.frombuffer(b"".join(map(os.pread, files, sizes, offsets)), self._type)
        return ids.astype(np.int32), np.cumsum([0, *lengths.tolist()]), self._labels[rows]
