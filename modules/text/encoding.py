"""Runs a shard of examples through Transform's saved graph."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
import pyarrow as pa
import tensorflow as tf
from etils import epath
from joblib import cpu_count

from ..data import shards
from ..data.manifest import LABEL, TEXT
from .tokens import IDS, Encoder

_encoder = lru_cache(maxsize=1)(lambda graph, _lineage: Encoder(graph))


def encode_shard(
    graph: str, lineage: str, source: epath.Path, target: epath.Path
) -> dict[str, int]:
    """Returns the rows, words and bytes encoded. `lineage` tells apart graphs at one address."""
    encoder = _encoder(graph, lineage)

    def encode(batch: dict[str, pa.Array]) -> dict[str, pa.Array]:
        tokens = encoder(tf.constant(shards.as_bytes(batch[TEXT])))
        ids = shards.lists(pa.array(tokens.ids.numpy().astype(np.int32)), tokens.row_splits())
        return {IDS: ids, TEXT: shards.strings(tokens.text.numpy()), LABEL: batch[LABEL]}

    # TensorFlow's string ops use one core each, and release the GIL.
    with ThreadPoolExecutor(cpu_count()) as threads:
        batches = list(threads.map(encode, shards.read([source], [TEXT, LABEL])))
    shards.write(target, batches)
    size: Counter[str] = Counter()
    for batch in batches:
        text_bytes = pa.compute.sum(pa.compute.binary_length(batch[TEXT].flatten())).as_py()
        size.update(rows=len(batch[IDS]), words=len(batch[IDS].flatten()), bytes=text_bytes)
    return dict(size)
