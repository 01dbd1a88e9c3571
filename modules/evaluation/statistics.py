"""F1, and how far a score or a lead can be trusted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import binom, binomtest

_RESAMPLES, _SWAPS = 500, 2000
# Shuffling costs time for each row, so many rows get fewer shuffles.
_FEWEST_SHUFFLES, _MOST_SHUFFLES, _ROWS_SHUFFLED = 200, 2000, 20_000_000
# Equal scores can differ in their last bits.
_ROUNDING = 1e-12


def numbered(*columns: pd.Series) -> tuple[list[np.ndarray], np.ndarray]:
    """The columns with a number in place of each label, and the label of each number."""
    numbers, names = pd.factorize(np.concatenate([column.to_numpy(object) for column in columns]))
    return np.split(numbers, len(columns)), names


def f1(found: np.ndarray, either: np.ndarray) -> np.ndarray:
    """`either` is each class's labels plus its answers. A class with neither gets NaN."""
    return np.divide(2 * found, either, out=np.full(len(found), np.nan), where=either > 0)


def macro_f1(labels: np.ndarray, answers: np.ndarray, classes: int) -> float:
    """Over the classes that occur as a label or as an answer, as scikit-learn has it."""
    found = np.bincount(labels, labels == answers, classes)
    either = np.bincount(labels, minlength=classes) + np.bincount(answers, minlength=classes)
    return float(np.nanmean(f1(found, either)))


def effective_rows(keys: pd.Series) -> int:
    return effective_size(keys.value_counts().to_numpy(float))


def effective_size(copies: np.ndarray, singles: float = 0) -> int:
    """Kish's: as few rows as different texts, and fewer if some texts dominate.

    `copies` has each text's rows, and `singles` counts further texts with one row each.
    """
    return round((copies.sum() + singles) ** 2 / max((copies**2).sum() + singles, 1))


def wilson_interval(share: float, rows: int) -> list[float]:
    low, high = binomtest(round(share * rows), rows).proportion_ci(method="wilson")
    return [float(min(low, share)), float(max(high, share))]


def percentile_interval(resampled_scores: np.ndarray, rows: int) -> list[float]:
    """Resampling draws no mistake that the rows lack, so it is widened for those never seen."""
    low, middle, high = np.quantile(resampled_scores, [0.025, 0.5, 0.975]).tolist()
    unseen = wilson_interval(0, rows)[1]
    return [min(low, middle * (1 - unseen)), max(high, middle + (1 - middle) * unseen)]


def centred_interval(resampled_scores: np.ndarray, score: float, rows: int) -> list[float]:
    """Around the score itself. A sample lacks many of a long tail's classes, and scores higher."""
    moved = resampled_scores - np.median(resampled_scores) + score
    return percentile_interval(moved.clip(0, 1), rows)


def resampled(counts: np.ndarray, rows: int, times: int = _RESAMPLES) -> Iterator[np.ndarray]:
    """The counts in each of many bootstrap samples of `rows` rows."""
    random, shares = np.random.default_rng(0), counts / counts.sum()
    return (random.multinomial(rows, shares) for _ in range(times))


def halved(counts: np.ndarray) -> Iterator[np.ndarray]:
    """The counts of the rows that a coin picks, in each of many trials."""
    random = np.random.default_rng(0)
    return (random.binomial(counts, 0.5) for _ in range(_SWAPS))


def chance_of_lead(leader_right: np.ndarray, other_right: np.ndarray) -> float:
    """McNemar's exact one-sided test: how often equal models would give so large a lead."""
    wins, losses = np.sum(leader_right & ~other_right), np.sum(~leader_right & other_right)
    return chance_of_wins(wins, losses)


def chance_of_wins(wins: int, losses: int) -> float:
    return float(binom.sf(wins - 1, wins + losses, 0.5))


def macro_f1_by_luck(labels: np.ndarray, answers: np.ndarray, classes: int) -> tuple[float, float]:
    """The mean macro-F1 of the answers when shuffled, and how often that reaches their own."""
    shuffles = np.clip(_ROWS_SHUFFLED // len(labels), _FEWEST_SHUFFLES, _MOST_SHUFFLES)
    random = np.random.default_rng(0)
    scores = [macro_f1(labels, random.permutation(answers), classes) for _ in range(shuffles)]
    return float(np.mean(scores)), chance_of_reaching(macro_f1(labels, answers, classes), scores)


def chance_of_reaching(observed: float, by_luck: list[float] | np.ndarray) -> float:
    """The observed value counts among the trials, so that the chance is never 0."""
    return float((1 + np.sum(np.array(by_luck) >= observed - _ROUNDING)) / (1 + len(by_luck)))


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"
