"""One way of reading texts with an encoder, and the vectors that it gave for a corpus."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from etils import epath

from ...data import shards
from ...data.manifest import digest
from ...evaluation.card import Provenance
from . import hub

if TYPE_CHECKING:
    from ...text.corpus import Corpus

# In the Embedder's artifact: the provenance of each encoder that could be had, by `Reading.key`.
INDEX = "encoders.json"


class Reading(NamedTuple):
    """The settings that decide a text's vectors."""

    encoder: str
    pieces: int
    prefix: str | None
    layers: int | None

    @property
    def key(self) -> str:
        return digest(*self)

    def path_in(self, artifact: epath.Path, shard: epath.Path) -> epath.Path:
        """Where the vectors of one of Transform's shards lie, row for row."""
        return artifact / self.key / shard.parent.name / f"{shard.stem}.npy"

    def vectors_of(self, corpus: Corpus) -> np.ndarray:
        parts = []
        for shard in corpus.files:
            with shards.opened(self.path_in(epath.Path(str(corpus.vectors)), shard), "r") as file:
                parts.append(np.load(file))
        vectors = np.concatenate(parts)
        return vectors if corpus.chosen is None else vectors[corpus.chosen]

    def unlabelled_path_in(self, artifact: epath.Path) -> epath.Path:
        return artifact / self.key / "unlabelled.npy"

    def unlabelled_of(self, corpus: Corpus) -> np.ndarray:
        """The vectors of the unlabelled texts, of which there may be none."""
        if not (path := self.unlabelled_path_in(epath.Path(str(corpus.vectors)))).exists():
            return np.empty(0)
        with shards.opened(path, "r") as file:
            return np.load(file)

    def pretrained_of(self, corpus: Corpus) -> hub.Pretrained:
        """The very revision that made the corpus's vectors."""
        return hub.find(self.encoder, index_of(corpus.vectors)[self.key]["revision"])


def index_of(artifact: epath.Path | None) -> dict[str, Provenance]:
    return json.loads((artifact / INDEX).read_text()) if artifact else {}
