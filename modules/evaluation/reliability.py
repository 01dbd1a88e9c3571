"""How far a model's confidence, and its `sure`, can be relied on."""

from typing import TypedDict

import numpy as np
import pandas as pd

from . import statistics
from .predictions import CONFIDENCE, LIKELY, LIKELY_RIGHT, SURE, is_right
from .scores import Trust

# Every hundredth, and finer steps towards 1, where a good model has most of its answers.
_EDGES = np.unique([*np.linspace(0, 1, 101).round(2), *(1 - np.logspace(-2.1, -6, 40))])
_BINS = 10
_BIN_OF_STEP = (_EDGES[:-1] * _BINS + 1e-9).astype(int)


class Bin(TypedDict):
    rows: int
    # The mean of each.
    confidence: float
    accuracy: float


class Curves(TypedDict):
    # Those of the ten equally wide ranges of confidence that hold a row.
    bins: list[Bin]
    # From the most confident down: the share of the rows so far, and the share of those right.
    coverage: list[list[float]]


class Reliability:
    """Counts of answers by their confidence, which do not grow with the rows."""

    def __init__(self) -> None:
        # For each step of confidence: the rows, those that are right, and their summed confidence.
        self._steps = np.zeros((3, len(_EDGES) - 1))
        self._sure = self._sure_and_right = 0

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Reliability":
        """From rows of the table of predictions."""
        counted = cls()
        counted.add(is_right(rows), rows[CONFIDENCE].to_numpy(), rows[SURE].to_numpy())
        return counted

    @classmethod
    def of_classes(cls, rows: pd.DataFrame) -> "Reliability | None":
        """Of the likely classes' own probabilities, if the table has any."""
        if LIKELY not in rows or not len(likely := np.concatenate(rows[LIKELY].tolist())):
            return None
        counted, right = cls(), np.concatenate(rows[LIKELY_RIGHT].tolist())
        counted.add(right, likely, sure=np.zeros_like(right))
        return counted

    def add(self, right: np.ndarray, confidence: np.ndarray, sure: np.ndarray) -> None:
        steps = np.searchsorted(_EDGES[1:-1], confidence)
        for sums, weights in zip(self._steps, (None, right, confidence), strict=True):
            sums += np.bincount(steps, weights, len(sums))
        self._sure += int(sure.sum())
        self._sure_and_right += int((sure & right).sum())

    def scores(self, effective_rows: int) -> Trust:
        rows, sure = float(self._steps[0].sum()), self._sure
        precision = interval = None
        if sure:
            precision = self._sure_and_right / sure
            interval = statistics.wilson_interval(
                precision, max(1, round(effective_rows * sure / rows))
            )
        return {
            "sure": {
                "rows": sure,
                "share": sure / rows,
                "precision": precision,
                "precision_interval": interval,
            },
            "calibration_error": self.calibration_error(),
        }

    def calibration_error(self) -> float:
        gaps = (b["rows"] * abs(b["accuracy"] - b["confidence"]) for b in self._bins())
        return sum(gaps) / float(self._steps[0].sum())

    def curves(self) -> Curves:
        rows, right, _ = self._steps[:, self._steps[0] > 0][:, ::-1].cumsum(axis=1)
        points = np.stack([rows / rows[-1], right / rows], axis=1)
        # The precision of the first few rows is luck.
        return {"bins": self._bins(), "coverage": points[rows >= min(20, rows[-1])].tolist()}

    def _bins(self) -> list[Bin]:
        sums = (np.bincount(_BIN_OF_STEP, steps, _BINS).tolist() for steps in self._steps)
        return [
            {"rows": round(rows), "confidence": confidence / rows, "accuracy": right / rows}
            for rows, right, confidence in zip(*sums, strict=True)
            if rows
        ]


def trust_in(rows: pd.DataFrame, effective_rows: int) -> Trust:
    """From rows of the table of predictions."""
    trust = Reliability.of(rows).scores(effective_rows)
    if of_classes := Reliability.of_classes(rows):
        trust["class_calibration_error"] = of_classes.calibration_error()
    return trust
