"""An encoder's own tokeniser, from its tokenizer.json, in ops that any TF Serving has.

"Don't buy tokenisers!"  ->  [CLS] don ' t buy token ##iser ##s ! [SEP]
"""

from typing import Any

import tensorflow as tf

from ...errors import InputError
from . import normalisers
from .segmenting import START, Segmenter, Unigram, WordPiece

_BLANKS = rf"[\s\x0b\x{{85}}\p{{Z}}{START}]"
_PUNCTUATION = r"[!-/:-@\[-`{-~\p{P}]"


class PieceTokeniser:
    """Unlike Hugging Face's, it reads "[SEP]" in a text as text."""

    def __init__(self, description: dict[str, Any], *, most: int, lower_case: bool = False) -> None:
        """`most` is the number of pieces at which a text is cut, with the two that frame it."""
        self._most = most
        self._steps = normalisers.steps_of({"type": "Lowercase"} if lower_case else None)
        self._steps += normalisers.steps_of(description.get("normalizer"))
        self._steps += _word_boundaries(description.get("pre_tokenizer") or {})
        self._steps.append(normalisers.replacing(_BLANKS, " "))
        self._segmenter = _segmenter(description["model"])
        self._first, self._last = _frame(description.get("post_processor") or {})

    @property
    def table(self) -> tf.lookup.StaticHashTable:
        return self._segmenter.table

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        for step in self._steps:
            texts = step(texts)
        places, words, _ = tf.raw_ops.StringSplit(input=texts, delimiter=" ")
        # Each word is at least one piece, so the rest need no cutting.
        read = tf.where(places[:, 1] < self._most)[:, 0]
        distinct, which = tf.unique(tf.gather(words, read))
        by_word = tf.gather(self._segmenter(distinct), which)
        rows = tf.repeat(tf.cast(tf.gather(places[:, 0], read), tf.int32), by_word.row_lengths())
        ids = tf.RaggedTensor.from_value_rowids(
            by_word.values, rows, tf.size(texts), validate=False
        )
        first, last = (tf.fill([tf.size(texts), 1], id_) for id_ in (self._first, self._last))
        return tf.concat([first, ids[:, : self._most - 2], last], 1).with_row_splits_dtype(tf.int32)


def _word_boundaries(splitter: dict[str, Any]) -> list[normalisers.Step]:
    match splitter:
        case {"type": "Sequence", "pretokenizers": parts}:
            return [step for part in parts for step in _word_boundaries(part)]
        case {"type": "BertPreTokenizer"}:
            return [normalisers.replacing(_PUNCTUATION, r" \0 ")]
        case {"type": "WhitespaceSplit" | "Metaspace"}:
            return []
    raise InputError(f"its tokeniser splits words by {splitter.get('type')}")


def _segmenter(model: dict[str, Any]) -> Segmenter:
    # Older files do not name the type.
    if "continuing_subword_prefix" in model and "merges" not in model:
        return WordPiece(model)
    if "unk_id" in model and not model.get("byte_fallback"):
        return Unigram(model)
    raise InputError(f"its tokeniser is of the type {model.get('type', 'BPE')}")


def _frame(processor: dict[str, Any]) -> tuple[int, int]:
    """The ids before and after every text."""
    match processor:
        case {"cls": [_, first], "sep": [_, last]}:
            return first, last
        case {"single": [{"SpecialToken": first}, _, {"SpecialToken": last}]}:
            known = processor["special_tokens"]
            return known[first["id"]]["ids"][0], known[last["id"]]["ids"][0]
    raise InputError("its tokeniser does not put one piece before a text and one after it")
