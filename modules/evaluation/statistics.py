"""Macro-F1, and how far a score or a lead can be trusted."""

import numpy as np
import pandas as pd
from scipy.stats import binom, binomtest

_RESAMPLES, _SWAPS = 500, 2000
# Shuffling costs time for each row, so many rows get fewer shuffles.
_FEWEST_SHUFFLES, _MOST_SHUFFLES, _ROWS_SHUFFLED = 200, 2000, 20_000_000
# Equal scores can differ in their last bits.
_ROUNDING = 1e-12


def numbered(*columns: pd.Series) -> tuple[list[np.ndarray], int]:
    """The columns with a number in place of each class's name, and how many classes there are."""
    numbers, names = pd.factorize(np.concatenate([column.to_numpy(object) for column in columns]))
    return np.split(numbers, len(columns)), len(names)


def f1_by_class(
    labels: np.ndarray, answers: np.ndarray, classes: int, rows: np.ndarray | int = 1
) -> np.ndarray:
    """NaN for a class that is neither a label nor an answer. `rows` weighs each pair."""
    weights = np.broadcast_to(rows, labels.shape)
    right = np.bincount(labels, weights * (labels == answers), classes)
    either = np.bincount(labels, weights, classes) + np.bincount(answers, weights, classes)
    return np.divide(2 * right, either, out=np.full(classes, np.nan), where=either > 0)


def macro_f1(
    labels: np.ndarray, answers: np.ndarray, classes: int, rows: np.ndarray | int = 1
) -> float:
    """Over the classes that occur as a label or as an answer, as scikit-learn has it."""
    return float(np.nanmean(f1_by_class(labels, answers, classes, rows)))


def effective_rows(keys: pd.Series) -> int:
    """Kish's effective size: as few rows as different texts, and fewer if some texts dominate."""
    copies = keys.value_counts().to_numpy(float)
    return round(copies.sum() ** 2 / (copies**2).sum())


def wilson_interval(share: float, rows: int) -> list[float]:
    low, high = binomtest(round(share * rows), rows).proportion_ci(method="wilson")
    return [float(min(low, share)), float(max(high, share))]


def macro_f1_interval(
    labels: np.ndarray, answers: np.ndarray, classes: int, counts: np.ndarray, rows: int
) -> list[float]:
    """A 95% bootstrap interval, from samples of `rows` rows. `counts` weighs each pair."""
    random, shares = np.random.default_rng(0), counts / counts.sum()
    draws = (random.multinomial(rows, shares) for _ in range(_RESAMPLES))
    scores = [macro_f1(labels, answers, classes, drawn) for drawn in draws]
    return np.quantile(scores, [0.025, 0.975]).tolist()


def chance_of_lead(leader_right: np.ndarray, other_right: np.ndarray) -> float:
    """McNemar's exact one-sided test: how often equal models would give so large a lead."""
    wins, losses = np.sum(leader_right & ~other_right), np.sum(~leader_right & other_right)
    return chance_of_wins(wins, losses)


def chance_of_wins(wins: int, losses: int) -> float:
    return float(binom.sf(wins - 1, wins + losses, 0.5))


def macro_f1_lead(
    labels: np.ndarray, leader: np.ndarray, other: np.ndarray, classes: int
) -> tuple[float, float, float]:
    """Both models' macro-F1, and how often trading answers at random gives so large a lead.

    The mean is over the classes that occur as labels, so that it has the same terms for both.
    """
    (truth, first, second), counts = _cells(labels, leader, other)
    labelled = np.unique(truth)
    truth, answers = np.tile(truth, 2), np.concatenate([first, second])

    def scores(traded: np.ndarray) -> tuple[float, float]:
        kept = counts - traded
        ours = f1_by_class(truth, answers, classes, np.concatenate([kept, traded]))
        theirs = f1_by_class(truth, answers, classes, np.concatenate([traded, kept]))
        return float(ours[labelled].mean()), float(theirs[labelled].mean())

    random = np.random.default_rng(0)
    leader_score, other_score = scores(np.zeros_like(counts))
    leads = [np.subtract(*scores(random.binomial(counts, 0.5))) for _ in range(_SWAPS)]
    return leader_score, other_score, _chance_of_reaching(leader_score - other_score, leads)


def macro_f1_by_luck(labels: np.ndarray, answers: np.ndarray, classes: int) -> tuple[float, float]:
    """The mean macro-F1 of the answers when shuffled, and how often that reaches their own."""
    shuffles = np.clip(_ROWS_SHUFFLED // len(labels), _FEWEST_SHUFFLES, _MOST_SHUFFLES)
    random = np.random.default_rng(0)
    scores = [macro_f1(labels, random.permutation(answers), classes) for _ in range(shuffles)]
    return float(np.mean(scores)), _chance_of_reaching(macro_f1(labels, answers, classes), scores)


def p_value(chance: float) -> str:
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"


def _chance_of_reaching(observed: float, by_luck: list[float]) -> float:
    return float((1 + np.sum(np.array(by_luck) >= observed - _ROUNDING)) / (1 + len(by_luck)))


def _cells(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows of the columns, and how often each occurs."""
    counts = pd.DataFrame(dict(enumerate(columns))).value_counts().sort_index()
    return counts.index.to_frame().to_numpy().T, counts.to_numpy()
