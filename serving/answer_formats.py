"""How to read the graph's answer: one label for a text, or several. Nothing is decided here."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..modules import label_sets
from ..modules.evaluation.card import ModelCard, task_name_of
from .explanation import Explanation, KnownWords, MultiLabelExplanation, Reason, weighed
from .prediction import (
    AnyPrediction,
    MultiLabelPrediction,
    Prediction,
    SureMultiLabelPrediction,
    SurePrediction,
)

# The outputs of `serving_default`, by name.
Outputs = Mapping[str, np.ndarray]
_DIGITS, _WIDEST = 6, 40


class Evidence(NamedTuple):
    """What the graph gives for an explanation. The server gathers it in slices."""

    text: str
    # The text's `label` and `confidence`, or its `labels`, `confidence` and `probabilities`.
    answer: Mapping[str, Any]
    # A row for each of `texts_to_score`.
    logits: np.ndarray
    known_words: KnownWords


class OneLabel:
    # What the answer is called: in the graph, in a prediction and in JSON.
    key = "label"
    outputs = ("label", "confidence", "sure")

    def __init__(self, classes: list[str]) -> None:
        self._classes = classes
        # The room that one answer takes: in the terminal, and in the server's memory.
        self.usual_width = max(map(len, classes))
        self.bytes_held = 4 * len(classes)

    def packed(self, found: Outputs) -> np.ndarray:
        return found["label"]

    def unpacked(self, label: str) -> str:
        return label

    def predictions(self, rows: Sequence[Any], found: Outputs) -> list[AnyPrediction]:
        return _predictions(rows, found["label"], found, Prediction, SurePrediction)

    def classes_in(self, answers: Iterable[str]) -> Iterable[str]:
        """Each class that these rows of the graph's answer give, as often as they give it."""
        return answers

    def explanation(self, evidence: Evidence) -> Explanation:
        text, answer, logits, known_words = evidence
        scores, place = logits.astype(np.float64), self._classes.index(answer["label"])
        others = np.logaddexp.reduce(np.delete(scores, place, axis=1), axis=1)
        words = weighed(text, scores[:, place] - others, known_words)
        return Explanation(text, answer["label"], _rounded(answer["confidence"]), words)


class SeveralLabels:
    key = "labels"
    # Not `labels`: it has a string for every class, and reading those out is slow.
    outputs = ("chosen", "probabilities", "confidence", "sure")

    def __init__(self, classes: list[str]) -> None:
        self._classes = classes
        self.usual_width = min(2 * max(map(len, classes)) + len(" + "), _WIDEST)
        # A probability, and a pointer in each of `labels` and `chosen`.
        self.bytes_held = (4 + 8 + 8) * len(classes)

    def packed(self, found: Outputs) -> np.ndarray:
        return np.array(list(map(label_sets.packed, self._labels(found))), object)

    def unpacked(self, label: str) -> list[str]:
        return label_sets.unpacked(label)

    def predictions(self, rows: Sequence[Any], found: Outputs) -> list[AnyPrediction]:
        labels = self._labels(found)
        return _predictions(rows, labels, found, MultiLabelPrediction, SureMultiLabelPrediction)

    def classes_in(self, answers: Iterable[Iterable[str]]) -> Iterable[str]:
        """The graph pads each row with empty strings."""
        return filter(None, chain.from_iterable(answers))

    def explanation(self, evidence: Evidence) -> MultiLabelExplanation:
        text, answer, logits, known_words = evidence
        labels, probabilities = list(self.classes_in([answer["labels"]])), answer["probabilities"]

        def reason(label: str) -> Reason:
            place = self._classes.index(label)
            words = weighed(text, logits[:, place].astype(np.float64), known_words)
            return Reason(label, label in labels, _rounded(probabilities[place]), words)

        explained = labels or [self._classes[np.argmax(probabilities)]]
        reasons = list(map(reason, explained))
        return MultiLabelExplanation(text, labels, _rounded(answer["confidence"]), reasons)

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
    kind = SeveralLabels if task_name_of(card) == "multi_label" else OneLabel
    return kind(card["classes"])


def sure_in(found: Outputs) -> np.ndarray:
    """A model that cannot say is never sure."""
    return found.get("sure", np.zeros(len(found["confidence"]), bool))


def _rounded(probability: float) -> float:
    return round(float(probability), _DIGITS)


def _predictions(
    rows: Sequence[Any], labels: Any, found: Outputs, unsure: type, sure: type
) -> list[AnyPrediction]:
    confidences = found["confidence"].astype(float).round(_DIGITS).tolist()
    kinds = [sure if is_sure else unsure for is_sure in sure_in(found).tolist()]
    fields = zip(rows, labels, confidences, strict=True)
    # A named tuple's own constructor is several times slower.
    return list(map(tuple.__new__, kinds, fields))  # type: ignore[arg-type]
