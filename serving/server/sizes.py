"""How large a text is to the model. Unicode folding turns U+FDFA's 3 bytes into 33."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from .errors import Refusal

Text = str | bytes
# One text cannot be scored in parts. At worst, runs of characters take 290 bytes of memory for
# each of its bytes, and words take 60.
MAX_TEXT_BYTES, MAX_WORD_TEXT_BYTES = 2 * 2**20, 8 * 2**20
_MOST_GROWTH = 33
_WORD_FAMILIES = ("embedding", "bag_of_words", "cnn")
_WORD_FEATURES = ("counts", "word_tfidf", "ngram_tfidf")


def text_limit(card: Mapping[str, Any]) -> int:
    """The higher limit is only for models that are known to read nothing but words."""
    features = card.get("settings", {}).get("features")
    words_only = card.get("model") in _WORD_FAMILIES or features in _WORD_FEATURES
    return MAX_WORD_TEXT_BYTES if words_only else MAX_TEXT_BYTES


def check(texts: list[Text], limit: int) -> None:
    for place, text in enumerate(texts):
        if len(text) * _MOST_GROWTH > limit and (size := folded_size(text)) > limit:
            raise Refusal(
                f"Text {place} has {size:,} bytes once its Unicode forms are folded, and this "
                f"model takes up to {limit >> 20} MiB in one text. Send a part of it.",
                413,
            )


def folded_size(text: Text) -> int:
    """Its UTF-8 bytes with each character in NFKC, counted without making them."""
    if text.isascii():
        return len(text)
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    return int(_folded_sizes().take(points, mode="clip").sum())


@cache
def _folded_sizes() -> np.ndarray:
    """By code point. Those past the last have its size."""
    folded = (unicodedata.normalize("NFKC", chr(point)) for point in range(0x20000))
    return np.array([len(form.encode(errors="replace")) for form in folded], np.uint8)
