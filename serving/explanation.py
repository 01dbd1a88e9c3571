"""Explains any kind of model in one way: leave a word out, and see how the answer moves."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import regex

from ..modules.errors import InputError

# Each word costs one more prediction of the whole text.
MAX_WORDS = 2000
# Words as a reader sees them, by Unicode's rules. Each model cuts a text up in its own way.
_WORD = regex.compile(r"\b(?=[\w\p{So}])\X+?\b[#+]*", flags=regex.WORD | regex.VERSION1)


class Word(NamedTuple):
    word: str
    start: int
    # Above 0 the word speaks for the answer, below 0 against it. The sizes add up to 1.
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


def explain(
    text: str,
    answer: Mapping[str, Any],
    classes: list[str],
    logits: np.ndarray,
    known_words: Sequence[float] | np.ndarray | None,
) -> Explanation:
    """Weighs the words from the graph's outputs, which the server gathers in slices.

    `answer` is the prediction of the text, `logits` has a row for each of `texts_to_score`, and
    `known_words` one for each of `words_of`, if the model gives that.
    """
    words = list(_WORD.finditer(text))
    known = np.ones(len(words), bool) if known_words is None else np.array(known_words) > 0
    scores, place = logits.astype(np.float64), classes.index(answer["label"])
    # In log-odds, since a confident answer's probability hardly moves.
    odds = scores[:, place] - np.logaddexp.reduce(np.delete(scores, place, axis=1), axis=1)
    effects = odds[0] - odds[1:]
    # Among known words a new one may count, by its letters or its meaning. Where most are new, the
    # effects are noise, which scaling would show as full evidence.
    if known.sum() < len(known) / 2:
        effects[~known] = 0
    total = np.abs(effects).sum()
    # Below this the differences are rounding, and no word matters.
    shares = effects / total if total > 1e-5 else np.zeros(len(words))
    found = zip(words, shares.tolist(), known.tolist(), strict=True)
    weighed = [Word(word[0], word.start(), share, is_known) for word, share, is_known in found]
    return Explanation(text, answer["label"], float(answer["confidence"]), weighed)
