"""How to read the graph's answer: one label for a text, or several. Nothing is decided here."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..modules import label_sets
from ..modules.evaluation.card import ModelCard, task_name_of
from .prediction import (
    AnyPrediction,
    MultiLabelPrediction,
    Prediction,
    SureMultiLabelPrediction,
    SurePrediction,
)

# The outputs of `serving_default`, by name.
Outputs = Mapping[str, np.ndarray]


class OneLabel:
    outputs = ("label", "confidence", "sure")

    def packed(self, found: Outputs) -> np.ndarray:
        return found["label"]

    def predictions(self, rows: Sequence[Any], found: Outputs) -> list[AnyPrediction]:
        return _predictions(rows, found["label"], found, Prediction, SurePrediction)


class SeveralLabels:
    # Not `labels`: it has a string for every class, and reading those out is slow.
    outputs = ("chosen", "probabilities", "confidence", "sure")

    def __init__(self, classes: list[str]) -> None:
        self._classes = classes

    def packed(self, found: Outputs) -> np.ndarray:
        return np.array(list(map(label_sets.packed, self._labels(found))), object)

    def predictions(self, rows: Sequence[Any], found: Outputs) -> list[AnyPrediction]:
        labels = self._labels(found)
        return _predictions(rows, labels, found, MultiLabelPrediction, SureMultiLabelPrediction)

    def _labels(self, found: Outputs) -> list[list[str]]:
        """The classes given to each text, likeliest first."""
        rows, places = np.nonzero(found["chosen"])
        order = np.argsort(-found["probabilities"][rows, places], kind="stable")
        labels: list[list[str]] = [[] for _ in range(len(found["chosen"]))]
        for row, place in zip(rows[order].tolist(), places[order].tolist(), strict=True):
            labels[row].append(self._classes[place])
        return labels


AnswerFormat = OneLabel | SeveralLabels


def answer_format_of(card: ModelCard) -> AnswerFormat:
    return SeveralLabels(card["classes"]) if task_name_of(card) == "multi_label" else OneLabel()


def sure_in(found: Outputs) -> np.ndarray:
    """The models of release 0.1.0 do not say when they are sure."""
    return found.get("sure", np.zeros(len(found["confidence"]), bool))


def _predictions(
    rows: Sequence[Any], labels: Any, found: Outputs, unsure: type, sure: type
) -> list[AnyPrediction]:
    confidences = found["confidence"].astype(float).round(6).tolist()
    kinds = [sure if is_sure else unsure for is_sure in sure_in(found).tolist()]
    fields = zip(rows, labels, confidences, strict=True)
    # A named tuple's own constructor is several times slower.
    return list(map(tuple.__new__, kinds, fields))  # type: ignore[arg-type]
