"""The polarity of a batch of texts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ...terminal import say
from ...threads import loaded_once
from . import installed
from .scanning import END, join_emoticons, split_tokens
from .scoring import score_texts
from .tables import build_tables

# Texts are worked on about this many characters at a time, which the processor's cache can hold.
_SLAB_CHARACTERS = 1 << 16


def polarities(texts: Sequence[str]) -> list[float]:
    """`TextBlob(text).sentiment.polarity` for each text."""
    return _scorer(installed.package_folder())(texts)


@loaded_once(1)
def _scorer(folder: Path) -> Callable[[Sequence[str]], list[float]]:
    if installed.rules_digest(folder) in installed.VERIFIED_DIGESTS:
        return FastScorer(installed.read_rules(folder))
    say(
        "This TextBlob release has rules that the fast labeler was not checked against, so "
        "TextBlob itself labels the texts, which is much slower. For full speed, install "
        f"textblob=={installed.VERIFIED_RELEASE}."
    )
    from textblob import TextBlob

    # TextBlob reads its lexicon at the first word, and another thread could score with part of it.
    _ = TextBlob("good").sentiment
    return lambda texts: [TextBlob(text).sentiment.polarity for text in texts]


class FastScorer:
    """Scores texts with the compiled passes. Threads may share one."""

    def __init__(self, rules: installed.Rules) -> None:
        self._rules = rules
        self._tables = build_tables(rules)

    def __call__(self, texts: Sequence[str]) -> list[float]:
        scores = [score for slab in _slabs(texts) for score in self._score(slab)]
        # TextBlob mistakes this word for its own marker of a paragraph's end.
        marker = self._rules.text.EOS
        return [
            self._rules.sentiment(text)[0] if marker in text else score
            for text, score in zip(texts, scores, strict=True)
        ]

    def _score(self, texts: list[str]) -> list[float]:
        tables = self._tables
        stream = self._stream(texts)
        tokens = np.empty(2 * len(stream), stream.dtype)
        size = split_tokens(stream, tables.kinds, tables.abbreviations, tokens)
        size = join_emoticons(tokens[:size], tables.emoticons)
        scores = np.empty(len(texts))
        score_texts(tokens[:size], tables.lower, tables.words, tables.entries, scores)
        return scores.tolist()

    def _stream(self, texts: list[str]) -> np.ndarray:
        # The only letter that grows in lower case, and the rules count a word's letters.
        texts = [text.replace("İ", "İ".lower()) for text in texts]
        joined = " ".join([*texts, ""]).encode("utf-32-le", "surrogatepass")
        stream = self._tables.symbols.take(np.frombuffer(joined, "<u4"))
        stream[np.cumsum([len(text) + 1 for text in texts]) - 1] = END
        return stream


def _slabs(texts: Sequence[str]) -> Iterator[list[str]]:
    slab: list[str] = []
    size = 0
    for text in texts:
        slab.append(text)
        size += len(text) + 1
        if size >= _SLAB_CHARACTERS:
            yield slab
            slab, size = [], 0
    if slab:
        yield slab
