"""Runs a shard of examples through Transform's saved graph."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import tensorflow as tf
from etils import epath
from joblib import cpu_count

from ..data import shards
from ..data.manifest import KEY, LABEL, PLACE, TEXT
from ..threads import loaded_once
from . import language
from .tokens import IDS
from .transform_graph import TransformGraph


@loaded_once(1)
def _loaded(folder: str, _lineage: str) -> tuple[TransformGraph, np.ndarray]:
    graph = TransformGraph(folder)
    _ = graph.saved  # Before the threads ask for it.
    return graph, language.kinds_of(graph.words)


def encode_shard(
    graph_folder: str, lineage: str, source: epath.Path, target: epath.Path
) -> dict[str, int]:
    """Returns counts of what was encoded. `lineage` tells apart graphs at one address."""
    graph, kinds = _loaded(graph_folder, lineage)

    def encode(batch: dict[str, pa.Array]) -> dict[str, pa.Array]:
        tokens = graph(tf.constant(shards.as_bytes(batch[TEXT])))
        ids = shards.lists(pa.array(tokens.ids.numpy().astype(np.int32)), tokens.row_splits())
        return batch | {IDS: ids}

    # TensorFlow's string ops use one core each, and release the GIL.
    with ThreadPoolExecutor(cpu_count()) as threads:
        batches = list(threads.map(encode, shards.read([source], [TEXT, LABEL, KEY, PLACE])))
    shards.write(target, batches)
    size: Counter[str] = Counter()
    for batch in batches:
        text_bytes = pa.compute.sum(pa.compute.binary_length(batch[TEXT].flatten())).as_py()
        ids = batch[IDS].flatten().to_numpy()
        english, foreign, _ = np.bincount(kinds[ids], minlength=3).tolist()
        size.update(words=len(ids), bytes=text_bytes, english=english, foreign=foreign)
    return dict(size)
