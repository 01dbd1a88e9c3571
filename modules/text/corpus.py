"""The rows that models learn from, read from disk so that memory stays level."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from etils import epath

from ..data import shards
from ..data.manifest import KEY, LABEL, PLACE, TEXT, TRAIN, VALIDATION, Manifest
from ..data.splitting import text_key
from ..tasks import TASKS, Task
from ..tasks.task import OutputLayer
from . import tokeniser
from .tokens import IDS, Tokens
from .transform_graph import TransformGraph

T = TypeVar("T")


@dataclass(eq=False)
class Corpus:
    # Transform's shards, with each row's raw text, word ids and label.
    files: list[epath.Path]
    classes: list[str]
    graph: TransformGraph
    # Tells apart corpora whose files have one address. See `Manifest.lineage`.
    lineage: str
    task: Task = TASKS["single_label"]
    # The Embedder's artifact, if it ran.
    vectors: epath.Path | None = None
    # Which of the files' rows belong to it. None is all.
    chosen: np.ndarray | None = None

    def __post_init__(self) -> None:
        self._prepared: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    @classmethod
    def open(
        cls,
        examples: epath.Path,
        graph: TransformGraph,
        *splits: str,
        vectors: epath.Path | None = None,
    ) -> "Corpus":
        def files_of(*names: str) -> list[epath.Path]:
            folders = (shards.split_folder(examples, name) for name in names)
            return [path for folder in folders for path in shards.paths(folder)]

        manifest = Manifest.load(examples)
        task = TASKS[manifest.task].suiting(shards.texts(files_of(TRAIN, VALIDATION), LABEL))
        return cls(files_of(*splits), manifest.classes, graph, manifest.lineage, task, vectors)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's label, in the task's form."""
        names = (shards.as_text(batch[LABEL]) for batch in self._read(LABEL))
        parts = [self.task.encode(part, self.classes) for part in names]
        return np.concatenate(parts or [self.task.encode([], self.classes)])

    @property
    def targets(self) -> np.ndarray:
        """A row for each text, with a 1 for each of its classes."""
        return self.task.targets(self.labels, len(self.classes))

    @cached_property
    def class_rows(self) -> np.ndarray:
        """How many rows each class has."""
        return self.task.members(self.labels, len(self.classes)).getnnz(1)

    @property
    def output_layer(self) -> OutputLayer:
        return self.task.output_layer(self.class_rows, len(self))

    @cached_property
    def rarity(self) -> np.ndarray:
        """For each class, the log of how many times fewer rows it has than the commonest."""
        rows = np.maximum(self.class_rows, 1)
        return np.log(rows.max() / rows).astype(np.float32)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each row's number of words."""
        return np.concatenate([np.diff(batch[IDS].offsets) for batch in self._read(IDS)])

    @cached_property
    def keys(self) -> np.ndarray:
        """The hash of each row's text, which its copies share."""
        return np.concatenate([batch[KEY].flatten().to_numpy() for batch in self._read(KEY)])

    def texts(self) -> Iterator[str]:
        for batch in self._read(TEXT):
            yield from shards.as_text(batch[TEXT])

    def places(self) -> Iterator[str]:
        """Each row's `file:line`. Only rows with given labels have one."""
        for batch in self._read(PLACE):
            yield from shards.as_text(batch[PLACE])

    def batches(self, *, text: bool = False, words: int = 2**62) -> Iterator[Tokens]:
        """The stored batches, cut into parts of about `words` words."""
        for batch in self._read(*([IDS, TEXT] if text else [IDS])):
            ids, splits = batch[IDS].flatten().to_numpy(), batch[IDS].offsets.to_numpy()
            texts = tokeniser.normalise_now(shards.as_bytes(batch[TEXT])) if text else None
            _, firsts = np.unique(splits[:-1] // words, return_index=True)
            for first, end in pairwise([*firsts, len(splits) - 1]):
                part = None if texts is None else texts[first:end]
                yield Tokens.from_splits(ids, splits[first : end + 1], part)

    def joined(self, other: "Corpus") -> "Corpus":
        return replace(self, files=self.files + other.files)

    def subset(self, wanted: np.ndarray) -> "Corpus":
        """`wanted` is true or false for each row of this corpus."""
        if self.chosen is None:
            return replace(self, chosen=wanted)
        chosen = self.chosen.copy()
        chosen[self.chosen] = wanted
        return replace(self, chosen=chosen)

    def fold_numbers(self, folds: int) -> np.ndarray:
        """Each row's fold. It follows the text's hash, so that copies stay together."""
        return np.array([int.from_bytes(text_key(text)[:4]) % folds for text in self.texts()])

    def prepared(self, key: Hashable, prepare: Callable[[], T]) -> T:
        """Remembers the latest features, which the next trial of a grid usually shares."""
        with self._lock:
            if key not in self._prepared:
                self._prepared.clear()
                self._prepared[key] = prepare()
            return self._prepared[key]

    def _read(self, *columns: str) -> Iterator[dict[str, pa.Array]]:
        first = 0
        for batch in shards.read(self.files, columns):
            if self.chosen is None:
                yield batch
                continue
            wanted = self.chosen[first : first + len(batch[columns[0]])]
            first += len(wanted)
            if wanted.any():
                yield {name: column.filter(pa.array(wanted)) for name, column in batch.items()}
