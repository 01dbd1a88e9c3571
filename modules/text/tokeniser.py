"""The word models' tokeniser: training, evaluation and serving all run these ops.

"Don’t buy ÉCOLE😍 c++!"  ->  don, t, buy, école, 😍, c++
"""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from .settings import STANDS_ALONE
from .substitution import NOT_ASCII, substitute

# `#` and `+` stay in words, for c# and c++.
_MARKS = f"[{re.escape(string.punctuation.replace('#', '').replace('+', ''))}]"
# ASCII's last code, which is a control character.
_DELETE = 0x7F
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

    Given several separators, StringSplit searches them for each byte. Given one, it jumps from word
    to word. So every separator is first made a zero byte.
    """
    if punctuation:
        normalised = tf.strings.regex_replace(normalised, _MARKS, r" \0 ")
    words = _zeros_except(normalised, _is_visible if punctuation else _is_in_a_word)
    return tf.SparseTensor(*tf.raw_ops.StringSplit(input=words, delimiter="\0"))


def _zeros_except(texts: tf.Tensor, is_kept: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
    """Works on the whole batch as one vector of bytes, which is far faster than a regex."""
    codes = tf.io.decode_raw(tf.strings.reduce_join(texts, 0), tf.uint8)
    # No op undoes decode_raw, but a serialised tensor ends with its bytes.
    serialised = tf.io.serialize_tensor(codes * tf.cast(is_kept(codes), tf.uint8))
    lengths = tf.strings.length(texts)
    return tf.strings.substr(serialised, -tf.cumsum(lengths, reverse=True), lengths)


def _is_in_a_word(codes: tf.Tensor) -> tf.Tensor:
    """Comparing is several times faster than a table. A normalised text has no ASCII capitals."""

    def between(first: str, last: str) -> tf.Tensor:
        return (codes >= ord(first)) & (codes <= ord(last))

    is_sign = (codes == ord("#")) | (codes == ord("+"))
    return between("a", "z") | between("0", "9") | is_sign | (codes > _DELETE)


def _is_visible(codes: tf.Tensor) -> tf.Tensor:
    return (codes > ord(" ")) & (codes != _DELETE)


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
