"""The normalisers of Hugging Face's tokenizer.json, as TensorFlow's core ops."""

import base64
import re
import sys
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import tensorflow as tf

from ...errors import InputError
from ...text.substitution import NOT_ASCII, substitute

Step = Callable[[tf.Tensor], tf.Tensor]

_WITH_MARKS = r"\P{M}\p{M}+"
_CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\p{Cf}\p{Co}\x{fffd}]"
_CHINESE = (
    r"[\x{3400}-\x{4dbf}\x{4e00}-\x{9fff}\x{f900}-\x{faff}\x{20000}-\x{2a6df}\x{2a700}-\x{2b81f}"
    r"\x{2b920}-\x{2ceaf}\x{2f800}-\x{2fa1f}]"
)


def steps_of(normaliser: dict[str, Any] | None) -> list[Step]:
    match normaliser:
        case None | {"type": "Strip"}:  # Blanks only part words anyway.
            return []
        case {"type": "Sequence", "normalizers": parts}:
            return [step for part in parts for step in steps_of(part)]
        case {"type": "BertNormalizer"}:
            return _bert(**normaliser)
        case {"type": "Lowercase"}:
            return [tf.strings.lower, *_respelling(str.lower)]
        case {"type": "NFC" | "NFD" | "NFKC" | "NFKD" as form}:
            return _respelling(partial(unicodedata.normalize, form))
        case {"type": "StripAccents"}:
            return [replacing(r"\p{M}", "")]
        case {"type": "Precompiled", "precompiled_charsmap": rules}:
            return _respelling(_CharacterMap(base64.b64decode(rules)))
        case {"type": "Replace", "pattern": found, "content": content}:
            pattern = found.get("Regex") or re.escape(found["String"])
            return [replacing(pattern, content.replace("\\", r"\\"))]
    raise InputError(f"its tokeniser has the normaliser {normaliser.get('type')}")


def replacing(pattern: str, replacement: str) -> Step:
    return partial(tf.strings.regex_replace, pattern=pattern, rewrite=replacement)


def _bert(
    clean_text: bool,
    handle_chinese_chars: bool,
    strip_accents: bool | None,
    lowercase: bool,
    **_: Any,
) -> list[Step]:
    steps = [replacing(_CONTROLS, "")] if clean_text else []
    if handle_chinese_chars:
        steps.append(replacing(_CHINESE, r" \0 "))
    if lowercase if strip_accents is None else strip_accents:
        steps += [*steps_of({"type": "NFD"}), replacing(r"\p{Mn}", "")]
    return steps + steps_of({"type": "Lowercase"} if lowercase else None)


def _respelling(respell: Callable[[str], str]) -> list[Step]:
    """Tables of all that `respell` changes: first letters with their marks, then characters."""
    singles = {old: new for old in _changeable() if (new := respell(old)) != old}
    decomposed = (unicodedata.normalize("NFD", character) for character in _changeable())
    marked = (old for old in decomposed if len(old) > 1 and unicodedata.category(old[1])[0] == "M")
    composed = {old: new for old in marked if len(new := respell(old)) == 1}
    return [
        partial(substitute, pattern=_WITH_MARKS, table=composed),
        partial(substitute, pattern=rf"{NOT_ASCII}|[\x02-\x1f\x7f]", table=singles),
    ]


@cache
def _changeable() -> list[str]:
    """The characters that any normaliser may change, but for ASCII's letters."""

    def may_change(character: str) -> bool:
        plain = unicodedata.normalize("NFKD", character).lower()
        return plain != character or unicodedata.category(character) in (
            "Cc",
            "Cf",
            "Zs",
            "Zl",
            "Zp",
        )

    characters = map(chr, range(0x80, min(sys.maxunicode, 0x2FFFF)))
    return [*map(chr, range(2, 0x20)), "\x7f", "▁", "\ufffd", *filter(may_change, characters)]


class _CharacterMap:
    """SentencePiece's rules: a double-array trie of UTF-8 keys, then the strings that they give."""

    def __init__(self, rules: bytes) -> None:
        size = int.from_bytes(rules[:4], "little")
        self._units = np.frombuffer(rules, "<u4", size // 4, offset=4).tolist()
        self._strings = rules[4 + size :]

    def __call__(self, text: str) -> str:
        place = self._offset(self._units[0])
        for byte in text.encode():
            place ^= byte
            unit = self._units[place]
            if unit & 0x800000FF != byte:
                return text
            place ^= self._offset(unit)
        if not unit & 0x100:  # The key goes on, or ends nowhere.
            return text
        start = self._units[place] & 0x7FFFFFFF
        return self._strings[start : self._strings.index(0, start)].decode()

    @staticmethod
    def _offset(unit: int) -> int:
        return (unit >> 10) << ((unit & 0x200) >> 6)
