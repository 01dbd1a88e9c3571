"""The word models' tokeniser: training, evaluation and serving all run these ops.

"Don’t buy ÉCOLE😍 c++!"  ->  don, t, buy, école, 😍, c++
"""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from .settings import STANDS_ALONE
from .substitution import NOT_ASCII, substitute

# `#` and `+` stay in words, for c# and c++.
_SEPARATORS = "".join(c for c in map(chr, range(128)) if not c.isalnum() and c not in "#+")
_BLANKS = "".join(c for c in _SEPARATORS if c <= " " or c == "\x7f")
_MARKS = f"[{re.escape(''.join(c for c in _SEPARATORS if c not in _BLANKS))}]"
_PLAIN = {
    **dict.fromkeys("‘’‚‛′´ʼ", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    "İ": "i",
    "\N{ZERO WIDTH SPACE}": " ",
    "\N{VARIATION SELECTOR-15}": "",
    "\N{VARIATION SELECTOR-16}": "",
}


def normalise(texts: tf.Tensor) -> tf.Tensor:
    """Folds case and Unicode forms. Only rows that are not ASCII go through the regexes."""
    texts = tf.strings.lower(texts)
    foreign = tf.where(tf.strings.length(texts) != tf.strings.length(texts, "UTF8_CHAR"))
    folded = substitute(tf.gather_nd(texts, foreign), NOT_ASCII, _fold_table())
    spaced = tf.strings.regex_replace(folded, rf"[{STANDS_ALONE}]\p{{M}}*", r" \0 ")
    return tf.tensor_scatter_nd_update(texts, foreign, spaced)


def normalise_now(texts: np.ndarray) -> np.ndarray:
    """Outside a graph."""
    return _compiled_normalise()(texts).numpy()


@cache
def _compiled_normalise() -> Any:
    return tf.function(normalise, [tf.TensorSpec([None], tf.string)], autograph=False)


def split(normalised: tf.Tensor, *, punctuation: bool) -> tf.SparseTensor:
    """Words by row and position.

    Splitting on a set of bytes is TensorFlow's fastest way. Finding the words' edges by comparing
    the bytes, and cutting them out with Substr, takes as long in a batch and longer for one text.
    """
    if punctuation:
        normalised = tf.strings.regex_replace(normalised, _MARKS, r" \0 ")
    separators = _BLANKS if punctuation else _SEPARATORS
    return tf.SparseTensor(*tf.raw_ops.StringSplit(input=normalised, delimiter=separators))


def fold(word: str) -> str:
    """One word as `normalise` spells it, outside a graph."""
    return "".join(map(_folded, word))


@cache
def _fold_table() -> dict[str, str]:
    # Hangul syllables are left whole; past U+1FFFF there are only ideographs and rarities.
    characters = map(chr, (*range(0x80, 0xAC00), *range(0xF900, 0x20000)))
    return {old: new for old in characters if (new := _folded(old)) != old}


def _folded(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    if decomposed != character:
        return "".join(part if part.isascii() else _folded(part) for part in decomposed)
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    if category[0] == "Z" or category == "Cc":
        return " "
    if category[0] == "P":
        return "-" if category == "Pd" else "."
    return f" {character} " if category in ("Sc", "Sk", "Sm") else character
