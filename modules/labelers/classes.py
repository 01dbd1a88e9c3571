"""Labels from the classes' names or descriptions alone, by pretrained encoders.

A class starts at its name's vector, and moves to the centre of the texts that it draws. A text is
judged together with the training texts that are most like it.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from tempfile import TemporaryDirectory

import numpy as np
import tensorflow as tf
from etils import epath
from scipy.special import softmax

from ..errors import InputError
from ..models.encoder import defaults, hub, transformer
from ..models.encoder.family import MAX_ROWS, Encoder
from ..models.encoder.reading import Reading
from ..models.encoder.vector_cache import VectorCache, embed_shard
from ..terminal import progress
from ..text import language
from .protocol import Answer
from .settings import LabelerSettings

# More texts than this move the centres no further.
_REFINED_ON = 20_000
_LEAST_TEXTS = 10
_ROUNDS = 6
# Multiplies scores whose spread is 1, before they become each class's share in a text.
_SHARPNESS = 4
# A name's pull on its class, where that of its texts is 1.
_ANCHOR = 0.5
# A text's neighbours are at most this many, and at most this share of an average class.
_NEIGHBOURS, _SHARE_OF_A_CLASS = 10, 0.2
_CHUNK_ROWS = 512

# An encoder's files, and how it reads. By default that is as the model does, to share vectors.
Found = tuple[Reading, hub.Pretrained]


def sample_of(texts: Iterable[str], rows: int) -> list[str]:
    """The texts to refine on, evenly spread over about `rows` of them."""
    sample = list(islice(texts, 0, None, rows // _REFINED_ON + 1))
    if len(sample) < _LEAST_TEXTS:
        raise InputError(
            f"There are {len(sample)} texts to learn the classes from. Give at least 100 different "
            "texts."
        )
    return sample


def encoders_for(settings: LabelerSettings, texts: Sequence[str], rows: int) -> list[Found]:
    """`texts` tell the language of the `rows` that are to be labelled."""
    if rows > MAX_ROWS:
        raise InputError(
            f"There are {rows:,} rows, and --class labels up to {MAX_ROWS:,}. Use --limit."
        )
    names = settings.encoders or defaults.for_texts(english=language.are_english(texts))
    try:
        return [(Encoder(encoder=name).reading, hub.find(name)) for name in names]
    except hub.Unavailable as error:
        raise InputError(
            f"{error} --class needs it. Check its name and the network, or name a folder that "
            "holds an encoder as model.settings.encoder."
        ) from error


class Matcher:
    """The labeler. It answers for the texts that `caches` hold, one for each encoder."""

    def __init__(
        self,
        settings: LabelerSettings,
        encoders: Sequence[Found],
        caches: Sequence[VectorCache],
        training_texts: Sequence[str],
    ) -> None:
        self._names, self._caches = list(settings.descriptions), caches
        descriptions = tf.constant(list(settings.descriptions.values()))
        models = (transformer.frozen(pretrained, reading) for reading, pretrained in encoders)
        named = [_embeddings(model.embed(descriptions).numpy()) for model in models]
        texts = self._embeddings_of(training_texts)
        # All texts of a collection are alike, and only their differences tell classes apart.
        self._means = [embeddings.mean(0) for embeddings in texts]
        self._known = self._directions(texts)
        of_a_class = int(_SHARE_OF_A_CLASS * len(self._known) / len(self._names))
        self._neighbours = min(_NEIGHBOURS, of_a_class)
        directions = with_neighbours(self._known, self._known, self._neighbours)
        self._centres = refined(self._directions(named), directions)
        self._least_leads = least_leads(directions @ self._centres.T, settings.unsure)

    def __call__(self, texts: Sequence[str]) -> list[Answer]:
        directions = self._directions(self._embeddings_of(texts))
        scores = with_neighbours(directions, self._known, self._neighbours) @ self._centres.T
        best = scores.argmax(1)
        sure = _leads(scores) >= self._least_leads[best]
        return [self._names[n] if is_sure else None for n, is_sure in zip(best, sure, strict=True)]

    def _embeddings_of(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [_embeddings(cache.vectors_of(texts)) for cache in self._caches]

    def _directions(self, embeddings: list[np.ndarray]) -> np.ndarray:
        """Every encoder counts the same."""
        pairs = zip(embeddings, self._means, strict=True)
        return _unit(np.hstack([_unit(each - mean) for each, mean in pairs]))


def matcher_for(settings: LabelerSettings, texts: Sequence[str]) -> Matcher:
    """One that is refined on the texts that it will label, and embeds them in this process."""
    sample = sample_of(texts, len(texts))
    encoders = encoders_for(settings, sample, len(texts))
    return Matcher(settings, encoders, [_embedded(each, texts) for each in encoders], sample)


def with_neighbours(texts: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """Each vector, moved half way to the mean of the `count` nearest known ones."""
    if not count:
        return texts
    means = []
    for first in range(0, len(texts), _CHUNK_ROWS):
        _, nearest = tf.math.top_k(texts[first : first + _CHUNK_ROWS] @ known.T, count)
        means.append(known[nearest.numpy()].mean(1))
    return _unit(texts + np.concatenate(means))


def refined(names: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Each class's centre, by soft k-means from its name. All vectors have length 1."""
    centres = names
    for _ in range(_ROUNDS):
        scores = texts @ centres.T
        scores -= scores.mean(1, keepdims=True)
        shares = softmax(_SHARPNESS * scores / (scores.std() or 1), axis=1)
        centres = _unit(_ANCHOR * names + _unit(shares.T @ texts))
    return centres


def least_leads(scores: np.ndarray, unsure: float) -> np.ndarray:
    """The lead that each class needs over the next. Its own, or close classes would get no rows."""
    best, leads = scores.argmax(1), _leads(scores)
    drawn = (leads[best == place] for place in range(scores.shape[1]))
    return np.array(
        [np.quantile(own, unsure, method="lower") if unsure and len(own) else 0 for own in drawn]
    )


def _embedded(encoder: Found, texts: Sequence[str]) -> VectorCache:
    reading, pretrained = encoder
    with TemporaryDirectory() as scratch:
        cache = VectorCache(epath.Path(scratch), texts)
        sources = list(cache.write_missing(texts, cache.folder))
        with progress("embedding", len(texts)) as bar:
            for source in sources:
                embed_shard(reading, pretrained.revision, source, cache.folder)
                bar.update(len(texts) / len(sources))
        cache.refresh()
    return cache


def _embeddings(vectors: np.ndarray) -> np.ndarray:
    """Of the tapped layers, only the last was trained to put a text near its description."""
    return _unit(vectors[:, -1].astype(np.float32))


def _leads(scores: np.ndarray) -> np.ndarray:
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return first - second


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
