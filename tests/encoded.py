"""A corpus as Transform leaves it, without running TFX, for tests of the training code."""

from collections import Counter

import pyarrow as pa
import tensorflow as tf
from etils import epath
from textmill.modules.data import shards
from textmill.modules.data.manifest import digest
from textmill.modules.data.splitting import key_numbers, text_key
from textmill.modules.label_sets import packed, unpacked
from textmill.modules.models.family import Fitting
from textmill.modules.tasks import TASKS
from textmill.modules.text import tokeniser
from textmill.modules.text.corpus import Corpus
from textmill.modules.text.tokens import Tokens


def words_of(texts, *, punctuation=False):
    words = tokeniser.split(
        tokeniser.normalise(tf.constant(texts, tf.string)), punctuation=punctuation
    )
    rows = tf.RaggedTensor.from_value_rowids(words.values, words.indices[:, 0], len(texts))
    return [[word.decode(errors="surrogateescape") for word in row] for row in rows.to_list()]


class Graph:
    """Does what Transform's saved graph does, for a given vocabulary."""

    def __init__(self, words):
        self.words = tuple(words)
        ids = tf.range(2, len(words) + 2, dtype=tf.int64)
        self.saved = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(words, ids), 1)

    def __call__(self, texts):
        text = tokeniser.normalise(texts)
        words = tokeniser.split(text, punctuation=False)
        return Tokens(self.saved.lookup(words.values), *tf.unstack(words.indices, 2, axis=1), text)


def corpora(folder, *parts):
    """A corpus for each list of tickets. The first gives the vocabulary."""
    seen = Counter(word for row in words_of([row["body"] for row in parts[0]]) for word in row)
    graph = Graph([word for word, _ in seen.most_common()])
    labels = [
        [packed(row["teams"]) if "teams" in row else row["team"] for row in rows] for rows in parts
    ]
    classes = sorted({name for part in labels for label in part for name in unpacked(label)})
    task = TASKS["multi_label" if "teams" in parts[0][0] else "single_label"]
    made = []
    for number, rows in enumerate(parts):
        texts = [row["body"] for row in rows]
        tokens = graph(tf.constant(texts))
        batch = {
            "ids": shards.lists(pa.array(tokens.ids.numpy(), pa.int32()), tokens.row_splits()),
            "key": shards.lists(
                pa.array(key_numbers(list(map(text_key, texts)))), range(len(rows) + 1)
            ),
            "text": shards.strings(texts),
            "label": shards.strings(labels[number]),
        }
        shards.write(path := epath.Path(folder) / f"{number}.parquet", [batch])
        made.append(Corpus([path], classes, graph, digest(parts), task))
    return made


def fitting(train, held_out=None, seed=42):
    return Fitting(train, held_out, seed)


def logits_of(checkpoint, corpus):
    return checkpoint.predictor().score(corpus.texts())
