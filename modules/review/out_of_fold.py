"""Quick models that score every row without having learnt from it.

Training the run's own model once for each fold would take several times the run. These leave one
row out in closed form, or solve in a few passes, whichever family the run trains.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import scipy.linalg
from scipy.sparse import csr_matrix, vstack
from sklearn.feature_extraction.text import TfidfTransformer

MOST_WORDS_OF_A_TEXT = 1000
_COLUMNS, _MULTIPLIER = 2**22, 1_000_003
_SMOOTHING, _WORD_PENALTY, _VECTOR_PENALTY = 0.2, 1.5, 0.7
_FOLDS, _PASSES = 5, 6
# Ridge regression's scores crowd at 0 and 1. Stretching those near 0 makes them like log-odds.
_STRETCH = 0.15
_CHUNK_ROWS = 4096


def word_features(batches: Iterable[tuple[np.ndarray, np.ndarray]]) -> csr_matrix:
    """TF-IDF of words and their pairs. A batch is word ids, and where each row's ids start."""
    found = vstack([_words_and_pairs(*batch) for batch in batches], "csr")
    # What only one text has says nothing of any other.
    shared = np.flatnonzero(np.bincount(found.indices, minlength=_COLUMNS) > 1)
    return TfidfTransformer().fit_transform(found[:, shared]).astype(np.float32)


def _words_and_pairs(ids: np.ndarray, splits: np.ndarray) -> csr_matrix:
    # Each text starts with a word 0 of its own, so that none is empty and its first word is marked.
    words, lengths = np.insert(ids.astype(np.int64) + 1, splits[:-1], 0), np.diff(splits) + 1
    words = words[_positions(lengths) < MOST_WORDS_OF_A_TEXT]
    lengths = np.minimum(lengths, MOST_WORDS_OF_A_TEXT)
    pairs = ((np.roll(words, 1) + 1) * _MULTIPLIER + words) * (words > 0)
    columns = np.stack([words, pairs], 1).ravel() % _COLUMNS
    starts = np.append(0, np.cumsum(2 * lengths))
    found = csr_matrix((np.ones(len(columns), bool), columns, starts), (len(lengths), _COLUMNS))
    found.sum_duplicates()
    return found.astype(np.float32)


def _positions(lengths: np.ndarray) -> np.ndarray:
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def naive_bayes(features: csr_matrix, targets: np.ndarray) -> np.ndarray:
    """Each row's own counts are taken out of its class before it is scored."""
    labels, sizes = targets.argmax(1), np.asarray(features.sum(1)).ravel()
    counts = features.T @ targets + _SMOOTHING
    totals = counts.sum(0)
    scores = features @ np.log(counts) - np.outer(sizes, np.log(totals))
    others = counts[features.indices, np.repeat(labels, np.diff(features.indptr))] - features.data
    own = np.add.reduceat(features.data * np.log(others), features.indptr[:-1])
    scores[np.arange(len(labels)), labels] = own - sizes * np.log(totals[labels] - sizes)
    return scores


def word_ridge(features: csr_matrix, targets: np.ndarray) -> np.ndarray:
    folds, scores = np.arange(len(targets)) % _FOLDS, np.empty_like(targets)
    for held_out in (folds == fold for fold in np.unique(folds)):
        shares = targets[~held_out].mean(0)
        weights = _ridge_weights(features[~held_out], targets[~held_out] - shares)
        scores[held_out] = features[held_out] @ weights + shares
    return np.arcsinh(scores / _STRETCH)


def _ridge_weights(features: csr_matrix, residuals: np.ndarray) -> np.ndarray:
    """Conjugate gradients for all classes at once, where SciPy's would take one at a time."""
    weights = np.zeros((features.shape[1], residuals.shape[1]), np.float32)
    direction, size = residuals.copy(), np.sum(residuals**2, 0)
    for _ in range(_PASSES):
        change = features.T @ direction
        image = features @ change + _WORD_PENALTY * direction
        step = size / (np.sum(direction * image, 0) + 1e-9)
        weights += step * change
        residuals = residuals - step * image
        size, last_size = np.sum(residuals**2, 0), size
        direction = residuals + size / (last_size + 1e-9) * direction
    return weights


def vector_ridge(vectors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """`vectors` is rows x layers x width. A row's leverage says what its own label added."""
    centre, size = vectors.mean(0, dtype=np.float32), vectors[0].size

    def chunks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for first in range(0, len(vectors), _CHUNK_ROWS):
            part = vectors[first : first + _CHUNK_ROWS] - centre
            part /= np.linalg.norm(part, axis=2, keepdims=True) * len(centre) ** 0.5 + 1e-9
            # The last column is for the biases.
            part = np.pad(part.reshape(-1, size), [(0, 0), (0, 1)], constant_values=1)
            yield part, targets[first : first + _CHUNK_ROWS]

    products, sums = _VECTOR_PENALTY * np.eye(size + 1), np.zeros((size + 1, targets.shape[1]))
    for part, wanted in chunks():
        products += part.T @ part
        sums += part.T @ wanted
    root = scipy.linalg.cholesky(products, lower=True).astype(np.float32)
    whitened_sums, scores = scipy.linalg.solve_triangular(root, sums, lower=True), []
    for part, wanted in chunks():
        whitened = scipy.linalg.solve_triangular(root, part.T, lower=True).T
        leverage = np.sum(whitened**2, 1, keepdims=True)
        scores.append((whitened @ whitened_sums - leverage * wanted) / (1 - leverage))
    return np.arcsinh(np.concatenate(scores) / _STRETCH).astype(np.float32)
