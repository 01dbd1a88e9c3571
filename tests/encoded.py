"""A corpus as Transform leaves it, without running TFX, for tests of the training code."""

from collections import Counter

import numpy as np
import pyarrow as pa
import tensorflow as tf
from etils import epath
from textmill.modules.data import shards
from textmill.modules.models.family import Job
from textmill.modules.text import tokeniser
from textmill.modules.training.corpus import Corpus


def words_of(texts, *, punctuation=False):
    words = tokeniser.split(tokeniser.normalise(tf.constant(texts)), punctuation=punctuation)
    rows = [[] for _ in texts]
    for (row, _), word in zip(words.indices.numpy(), words.values.numpy(), strict=True):
        rows[row].append(word.decode())
    return rows


def corpora(folder, *parts):
    """A corpus for each list of tickets. The first gives the vocabulary."""
    words = [words_of([row["body"] for row in rows]) for rows in parts]
    vocabulary = [word for word, _ in Counter(w for row in words[0] for w in row).most_common()]
    ids = {word: place for place, word in enumerate(vocabulary, 2)}
    classes = sorted({row["team"] for rows in parts for row in rows})
    made = []
    for number, (rows, texts) in enumerate(zip(parts, words, strict=True)):
        values = pa.array([ids.get(word, 1) for text in texts for word in text], pa.int32())
        batch = {
            "ids": shards.lists(values, np.cumsum([0, *map(len, texts)])),
            "text": shards.strings([row["body"] for row in rows]),
            "label": shards.strings([row["team"] for row in rows]),
        }
        shards.write(path := epath.Path(folder) / f"{number}.parquet", [batch])
        made.append(Corpus([path], classes, vocabulary))
    return made


def job(train, validation=None, seed=42):
    return Job(train, validation, seed, lambda _: None)
