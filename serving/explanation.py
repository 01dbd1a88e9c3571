"""Explains any kind of model in one way: leave a word out, and see how the answer moves."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import regex

from ..modules.errors import InputError

# Each word costs one more prediction of the whole text.
MAX_WORDS = 2000
_WORDS_IN_BRIEF = 8
# Words as a reader sees them, by Unicode's rules. Each model cuts a text up in its own way.
_WORD = regex.compile(r"\b(?=[\w\p{So}])\X+?\b[#+]*", flags=regex.WORD | regex.VERSION1)
# The graph's `known_words` for each of `words_of`. A model of release 0.1.0 cannot say.
KnownWords = Sequence[float] | np.ndarray | None


class Word(NamedTuple):
    word: str
    start: int
    # Above 0 the word speaks for the class, below 0 against it. The sizes add up to 1.
    share: float
    # Whether the training texts held it.
    known: bool = True


class Explanation(NamedTuple):
    text: str
    label: str
    confidence: float
    words: list[Word]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"words": [word._asdict() for word in self.words]}

    def in_brief(self) -> list[str]:
        return [_strongest(self.words)]


class Reason(NamedTuple):
    """The words for and against one class, of a model that gives several."""

    label: str
    given: bool
    probability: float
    words: list[Word]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"words": [word._asdict() for word in self.words]}


class MultiLabelExplanation(NamedTuple):
    text: str
    labels: list[str]
    confidence: float
    # One for each of `labels`. Where there are none, one for the likeliest class.
    reasons: list[Reason]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"reasons": [reason.as_json() for reason in self.reasons]}

    def in_brief(self) -> list[str]:
        return [
            f"{label}{'' if given else ' (not given)'}: {_strongest(words)}"
            for label, given, _, words in self.reasons
        ]


AnyExplanation = Explanation | MultiLabelExplanation


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def texts_to_score(text: str) -> Iterator[str]:
    """The text, then the text without each of its words."""
    words = list(_WORD.finditer(text))
    if len(words) > MAX_WORDS:
        raise InputError(
            f"This text has {len(words):,} words, and up to {MAX_WORDS:,} can be explained. "
            "Explain a part of it."
        )
    without = (f"{text[: word.start()]} {text[word.end() :]}" for word in words)
    return chain([text], without)


def weighed(text: str, log_odds: np.ndarray, known_words: KnownWords) -> list[Word]:
    """Each word's share in one class.

    `log_odds` has that class's for each of `texts_to_score`, since a probability near 1 hardly
    moves.
    """
    words = list(_WORD.finditer(text))
    known = np.ones(len(words), bool) if known_words is None else np.array(known_words) > 0
    effects = log_odds[0] - log_odds[1:]
    # Among known words a new one may count, by its letters or its meaning. Where most are new, the
    # effects are noise, which scaling would show as full evidence.
    if known.sum() < len(known) / 2:
        effects[~known] = 0
    total = np.abs(effects).sum()
    # Below this the differences are rounding, and no word matters.
    shares = effects / total if total > 1e-5 else np.zeros(len(words))
    found = zip(words, shares.tolist(), known.tolist(), strict=True)
    return [Word(word[0], word.start(), share, is_known) for word, share, is_known in found]


def _strongest(words: list[Word]) -> str:
    strongest = sorted(words, key=lambda word: -abs(word.share))[:_WORDS_IN_BRIEF]
    return ", ".join(
        f"{word.word} {word.share:+.0%}" if word.known or word.share else f"{word.word} unknown"
        for word in strongest
    )
