"""Scores a stream of tokens by TextBlob's rules.

A text's polarity is the mean over its phrases. A phrase is an emoticon, or a word of the lexicon
with the adverbs and the negation before it: "not very good". The arithmetic is done in TextBlob's
order, because the last bit decides the class of a text whose phrases cancel out.
"""

import numpy as np

from ...compiled import compiled, step
from .scanning import BREAK, END, ROOT, SPACE

# What a token can be, as bits. An adverb that BINDS takes the negation after it: "really not".
KNOWN, ADVERB, BINDS, NEGATION, EXCLAMATION, EMOTICON = (1 << bit for bit in range(6))
ENTRY = np.dtype([("role", np.int64), ("polarity", np.float64), ("intensity", np.float64)])

_EXCLAMATION_BOOST = 1.25
_NEGATED = -0.5  # "Not good" is mildly bad.


@compiled
def score_texts(
    tokens: np.ndarray, lower: np.ndarray, words: np.ndarray, entries: np.ndarray, out: np.ndarray
) -> None:
    """Writes each text's polarity to `out`. `words` is the trie that leads to `entries`."""
    at = int(np.intp(0))  # For a literal 0, numba would compile the step twice.
    for text in range(len(out)):
        out[text], at = _score_text(tokens, at, lower, words, entries)


@step
def _score_text(
    tokens: np.ndarray, at: int, lower: np.ndarray, words: np.ndarray, entries: np.ndarray
) -> tuple[float, int]:
    """The polarity of the text that starts at `at`, and where the next one starts."""
    # The last phrase stays out of the total, as later tokens may still change it.
    total, phrases = 0.0, 0
    polarity, intensity, sign = 0.0, 1.0, 1.0
    adverb, negation = 0, False  # What still waits for its word.
    while tokens[at] != END:
        index, length = _look_up(tokens, at + 1, lower, words)
        at += length + 1
        entry = entries[index]
        role = entry["role"]
        if not role & KNOWN:
            # Negations and adverbs reach over short words: "not a good", "really is good".
            negation = role & NEGATION != 0 or (negation and length <= 1)
            if negation and adverb & BINDS:
                sign, negation = _NEGATED, False
            elif length > 2:
                adverb = 0
        if role & EXCLAMATION:
            polarity = _clip(polarity * _EXCLAMATION_BOOST)
        elif role & KNOWN and adverb:  # The phrase goes on.
            polarity, intensity = _clip(entry["polarity"] * intensity), entry["intensity"]
        elif role & (KNOWN | EMOTICON):  # A new one starts.
            total, phrases = total + polarity * sign, phrases + 1
            polarity, intensity, sign = entry["polarity"], entry["intensity"], 1.0
        if role & KNOWN:
            intensity, sign = (1.0 / intensity, _NEGATED) if negation else (intensity, sign)
            adverb, negation = role & (ADVERB | BINDS), role & NEGATION != 0
    return (total + polarity * sign) / (phrases or 1), at + 1


@step
def _look_up(
    tokens: np.ndarray, start: int, lower: np.ndarray, words: np.ndarray
) -> tuple[int, int]:
    """The entry of the token at `start`, 0 if it has none, and the token's length."""
    node, at = ROOT, start
    while tokens[at] != SPACE and tokens[at] != BREAK and tokens[at] != END:
        node = words[node, lower[tokens[at]]]
        at += 1
    return words[node, END], at - start


@step
def _clip(polarity: float) -> float:
    return -1.0 if polarity < -1.0 else 1.0 if polarity > 1.0 else polarity
