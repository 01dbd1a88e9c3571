"""VADER's compound score, from the library itself."""

from collections.abc import Sequence
from functools import cache
from typing import Any


def scores(texts: Sequence[str]) -> list[float]:
    return [float(_analyser().polarity_scores(text)["compound"]) for text in texts]


@cache
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
