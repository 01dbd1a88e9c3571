"""VADER's compound score, from the library itself."""

from collections.abc import Sequence
from typing import Any

from ..threads import loaded_once


def scores(texts: Sequence[str]) -> list[float]:
    return [float(_analyser().polarity_scores(text)["compound"]) for text in texts]


@loaded_once(1)
def _analyser() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
