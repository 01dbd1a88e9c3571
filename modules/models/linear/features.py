"""A corpus as the sparse matrix that the linear families learn from."""

import pickle
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import IO, NamedTuple

import numpy as np
import tensorflow as tf
from etils import epath
from scipy.sparse import csr_matrix, vstack

from ...text.corpus import Corpus
from ...text.names import as_words
from ...text.tokens import Tokens
from ...text.words import WordReader
from ..family import Fitting
from .ngrams import Counts, Ngrams, Vectoriser, count, count_all

NGRAMS = {
    "counts": Ngrams(longest=1, characters=False, tfidf=False),
    "word_tfidf": Ngrams(longest=1, characters=False, tfidf=True),
    "ngram_tfidf": Ngrams(longest=2, characters=False, tfidf=True),
    "char_tfidf": Ngrams(longest=2, characters=True, tfidf=True),
}
MAX_WEIGHTS = 25_000_000
# Counting n-grams slows down once a batch outgrows the processor's cache.
_BATCH_WORDS = 30_000


@dataclass(frozen=True)
class Counter:
    """The ops from Transform's tokens to the counts of their n-grams."""

    reader: WordReader
    ngrams: Ngrams

    def __call__(self, tokens: Tokens) -> Counts:
        return count(self.reader(tokens), self.ngrams)


class Features(NamedTuple):
    vectoriser: Vectoriser
    train: csr_matrix
    held_out: csr_matrix | None


class Rows(NamedTuple):
    """What a linear model learns from."""

    features: csr_matrix
    # A row for each class, with a 1 for each text that has it.
    members: csr_matrix
    weights: np.ndarray


def rows_of(
    corpus: Corpus, counter: Counter, features: Features, class_weights: np.ndarray, *, names: bool
) -> Rows:
    """With `names`, each class's name is one more row."""
    matrix, labels, (task, classes) = features.train, corpus.labels, (corpus.task, corpus.classes)
    if names:
        tokens = corpus.graph(tf.constant(list(map(as_words, classes))))
        of_names = features.vectoriser.matrix([counter(tokens)])
        # A name with no known word would only say that an empty text is of its class.
        known = of_names.getnnz(1) > 0
        matrix = vstack([matrix, of_names[known]], "csr")
        labels = np.concatenate([labels, task.encode(classes, classes)[known]])
    return Rows(matrix, task.members(labels, len(classes)), task.row_weights(labels, class_weights))


def features_of(fitting: Fitting, counter: Counter, most: int) -> Features:
    train, held_out = fitting.train, fitting.held_out

    def prepare() -> Features:
        counts = list(_counts(train, counter))
        vectoriser = Vectoriser(
            counts,
            tfidf=counter.ngrams.tfidf,
            most=min(most, MAX_WEIGHTS // len(train.classes)),
            # In a small set, even what was seen once is worth keeping.
            min_rows=2 if len(train) > 2000 else 1,
        )
        unseen = None if held_out is None else vectoriser.matrix(list(_counts(held_out, counter)))
        return Features(vectoriser, vectoriser.matrix(counts), unseen)

    return train.prepared((counter, most), prepare)


def _counts(corpus: Corpus, counter: Counter) -> Iterator[Counts]:
    """Each shard is counted once, for every fold and for the final fit."""
    counted, first = _scratch_files(corpus.lineage, counter), 0
    for shard in corpus.files:
        if shard not in counted:
            counted[shard] = _count_to_file(replace(corpus, files=[shard], chosen=None), counter)
        counted[shard].seek(0)
        for batch in pickle.load(counted[shard]):
            end = first + int(batch.rows)
            yield batch if corpus.chosen is None else batch.of_rows(corpus.chosen[first:end])
            first = end


@lru_cache(maxsize=4)
def _scratch_files(_lineage: str, _counter: Counter) -> dict[epath.Path, IO[bytes]]:
    """On disk, since in memory they would stand beside the matrices made from them."""
    return {}


def _count_to_file(corpus: Corpus, counter: Counter) -> IO[bytes]:
    batches = corpus.batches(text=counter.ngrams.characters, words=_BATCH_WORDS)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (it has no name, and goes with its last use)
    pickle.dump(count_all(counter.__call__, batches), file)
    return file
