"""Keeps every text's vectors under the text's hash, so that no text is embedded twice."""

import hashlib
import io
import uuid
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import tensorflow as tf
from etils import epath
from joblib import cpu_count

from ...data import drafts, shards
from ...data.manifest import TEXT
from . import hub, transformer
from .reading import Reading

# What one Beam worker takes at a time, and so the most that a killed run loses.
_JOB_ROWS = 1024
_BATCH_ROWS = 128


class VectorCache:
    def __init__(self, folder: epath.Path, wanted: Iterable[str]) -> None:
        """`folder` is for one encoder and one way of reading. Only `wanted` texts are loaded."""
        self.folder = folder
        self._missing = set(map(_key, wanted))
        self._vectors: dict[bytes, np.ndarray] = {}
        self._seen: set[str] = set()
        self.refresh()

    @property
    def missing_rows(self) -> int:
        return len(self._missing)

    def refresh(self) -> None:
        """Takes in the files that are new in the folder."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for path in sorted(self.folder.glob("*.npz")):
            if path.name not in self._seen:
                self._seen.add(path.name)
                self._take(path)

    def write_missing(self, texts: Iterable[str], scratch: epath.Path) -> Iterator[epath.Path]:
        """Writes each text that has no vectors, once, into shards for `embed_shard`."""
        waiting = set(self._missing)

        def is_new(text: str) -> bool:
            found = (key := _key(text)) in waiting
            waiting.discard(key)
            return found

        new = filter(is_new, texts)
        while batch := list(islice(new, _JOB_ROWS)):
            shards.write(
                path := scratch / f"{uuid.uuid4().hex}.parquet", [{TEXT: shards.strings(batch)}]
            )
            yield path

    def vectors_of(self, texts: Sequence[str]) -> np.ndarray:
        return np.stack([self._vectors[_key(text)] for text in texts])

    def _take(self, path: epath.Path) -> None:
        try:
            with np.load(io.BytesIO(path.read_bytes())) as stored:
                keys = list(map(bytes, stored["keys"]))
                rows = [row for row, key in enumerate(keys) if key in self._missing]
                vectors = stored["vectors"][rows] if rows else ()
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return  # Cut short or damaged, so its texts are embedded again.
        self._vectors.update(zip((keys[row] for row in rows), vectors, strict=True))
        self._missing.difference_update(keys)


def embed_shard(reading: Reading, revision: str, source: epath.Path, folder: epath.Path) -> None:
    """Adds a file to a cache's folder. A remote worker fetches the encoder itself."""
    model = transformer.frozen(hub.find(reading.encoder, revision), reading)
    [batch] = shards.read([source])
    texts = sorted(shards.as_text(batch[TEXT]), key=len, reverse=True)
    parts = (tf.constant(texts[n : n + _BATCH_ROWS]) for n in range(0, len(texts), _BATCH_ROWS))
    # Many of the ops are too small to share among cores.
    with ThreadPoolExecutor(cpu_count()) as threads:
        vectors = np.concatenate(list(threads.map(model.embed.get_concrete_function(), parts)))
    keys = np.frombuffer(b"".join(map(_key, texts)), np.uint8).reshape(len(texts), -1)
    content = io.BytesIO()
    np.savez(content, keys=keys, vectors=vectors.astype(np.float16))
    drafts.write_whole(folder / f"{source.stem}.npz", content.getvalue())


def _key(text: str) -> bytes:
    """Of the exact text, since an encoder may tell case apart."""
    return hashlib.sha256(text.encode()).digest()[:16]
