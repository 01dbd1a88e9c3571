"""A table's rows with the model's answers added, as `predict --output` writes them."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from ..modules.errors import InputError
from .classifier import Classifier
from .prediction import AnyPrediction

# A row's cells, and its text.
Row = tuple[Sequence[Any], str]


def answered_columns(model: Classifier, columns: Sequence[str], *, explain: bool) -> list[str]:
    explanation = ["explanation"] if explain else []
    added = [f"predicted_{model.answer_format.key}", "confidence", *explanation, "sure"]
    if taken := [name for name in added if name in columns]:
        raise InputError(f"The input already has a column `{taken[0]}`. Rename it, to keep both.")
    return [*columns, *added]


def answered_rows(model: Classifier, rows: Iterable[Row], *, explain: bool) -> Iterator[list[Any]]:
    """Several labels are a list, which a CSV file holds as JSON."""

    def answered(answer: AnyPrediction) -> list[Any]:
        (cells, text), labels, confidence = answer
        explanation = ["; ".join(model.explain(text).in_brief())] if explain else []
        return [*cells, labels, confidence, *explanation, answer.sure]

    return map(answered, model.stream(rows, itemgetter(1)))
