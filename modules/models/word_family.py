"""What the families that read Transform's word ids share."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from pydantic import field_validator

from .family import Family

if TYPE_CHECKING:
    from ..text.corpus import Corpus
    from ..text.words import WordReader


class WordFamily(Family):
    # Drops scikit-learn's English stop words.
    stop_words: bool = False
    # The language whose Snowball stems replace words, such as `english`.
    stems: str | None = None

    @field_validator("stems")
    @classmethod
    def _is_a_snowball_language(cls, language: str | None) -> str | None:
        if language is not None:
            from snowballstemmer import algorithms

            if language not in algorithms():
                raise ValueError(f"{language!r} is not one of {', '.join(sorted(algorithms()))}")
        return language

    @abstractmethod
    def reader(self, corpus: Corpus) -> WordReader: ...

    def coverage(self, corpus: Corpus) -> dict[str, float]:
        return self.reader(corpus).coverage(corpus.batches())

    def _reader(
        self, corpus: Corpus, size: int, length: int | None = None, bigrams: int = 0
    ) -> WordReader:
        from ..text.words import WordReader

        return WordReader(corpus.graph.words, size, length, self.stop_words, self.stems, bigrams)
