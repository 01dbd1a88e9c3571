"""TextBlob's lexicon and rules as arrays, which is all that compiled code can read."""

import string
import sys
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from . import scanning, scoring
from .installed import Rules

_SARCASM = "(!)"
_BASIC_PLANE = 0x10000  # Past it there is no white space, and no capital of a Latin letter.


@dataclass(frozen=True)
class Tables:
    """Of a fixed size, a few megabytes: nothing is remembered about the texts."""

    symbols: np.ndarray  # By code point.
    kinds: np.ndarray  # By symbol: the bits in scanning.py.
    lower: np.ndarray  # By symbol: its lower case.
    abbreviations: np.ndarray  # A trie.
    emoticons: np.ndarray  # A trie, numbered in the order that TextBlob tries them.
    words: np.ndarray  # A trie, numbered as `entries` is.
    entries: np.ndarray  # Of scoring.ENTRY. The first stands for every unknown token.


def build_tables(rules: Rules) -> Tables:
    emoticons = [face for faces in rules.text.EMOTICONS.values() for face in sorted(faces)]
    entries = _entries(rules, emoticons)
    alphabet = _alphabet([*entries, *emoticons, *rules.text.ABBREVIATIONS])
    width = max(alphabet.values()) + 1
    symbols = np.full(sys.maxunicode + 1, scanning.OTHER, np.uint16)
    symbols[list(map(ord, alphabet))] = list(alphabet.values())
    lower = np.arange(width, dtype=np.uint16)
    for character, symbol in alphabet.items():
        lower[symbol] = alphabet.get(character.lower(), symbol)
    return Tables(
        symbols=symbols,
        kinds=_kinds(rules, alphabet, width),
        lower=lower,
        abbreviations=_trie(rules.text.ABBREVIATIONS, alphabet, width),
        emoticons=_trie(emoticons, alphabet, width),
        words=_trie(entries, alphabet, width),
        entries=np.array([(0, 0.0, 1.0), *entries.values()], scoring.ENTRY),
    )


def _entries(rules: Rules, emoticons: list[str]) -> dict[str, tuple[int, float, float]]:
    """The role, polarity and intensity of every token that does more than take up room."""
    sentiment = rules.sentiment
    entries = {"!": (scoring.EXCLAMATION, 0.0, 1.0)}
    for face in [_SARCASM, *map(str.lower, emoticons)]:
        # TextBlob is asked, because it lists faces that it never scores, such as XD.
        for _, polarity, *_ in sentiment.assessments([(face, None)]):
            entries[face] = (scoring.EMOTICON, polarity, 1.0)
    for word, by_part_of_speech in sentiment.items():
        role = scoring.KNOWN
        if any(part in by_part_of_speech for part in sentiment.modifiers):
            role |= scoring.ADVERB | (scoring.BINDS if sentiment.modifier(word) else 0)
        polarity, _, intensity = by_part_of_speech[None]
        entries[word] = (role, polarity, intensity)
    for word in sentiment.negations:
        role, polarity, intensity = entries.get(word, (0, 0.0, 1.0))
        entries[word] = (role | scoring.NEGATION, polarity, intensity)
    return entries


def _alphabet(words: list[str]) -> dict[str, int]:
    """The symbol of each character that is not OTHER."""
    alphabet = {chr(code): code for code in range(ord("!"), ord("~") + 1)}
    used = set(alphabet).union(*words)
    plane = list(map(chr, range(_BASIC_PLANE)))
    rest = used.union(c for c in plane if c.lower() in used) - set(alphabet)
    alphabet |= {c: symbol for symbol, c in enumerate(sorted(rest), start=ord("~") + 1)}
    alphabet |= dict.fromkeys(filter(str.isspace, plane), scanning.SPACE)
    alphabet |= {"\n": scanning.BREAK, "\r": scanning.RETURN}
    alphabet |= dict.fromkeys("“‘", scanning.OPENING_QUOTE)
    return alphabet | dict.fromkeys("”’", scanning.CLOSING_QUOTE)


def _kinds(rules: Rules, alphabet: dict[str, int], width: int) -> np.ndarray:
    members = {
        scanning.BLANK: " \r\n",
        scanning.QUOTE: "“”'\"",
        scanning.MARK: rules.text.PUNCTUATION.replace(".", ""),
        scanning.LETTER: string.ascii_letters,
        scanning.CAPITAL: string.ascii_uppercase,
        scanning.CONSONANT: [c for c in alphabet if rules.text.RE_ABBR3.match(f"M{c}.")],
    }
    kinds = np.zeros(width, np.uint8)
    kinds[scanning.END] = scanning.BLANK
    for kind, characters in members.items():
        kinds[[alphabet[c] for c in characters]] |= kind
    return kinds


def _trie(words: Iterable[str], alphabet: dict[str, int], width: int) -> np.ndarray:
    """`trie[node, symbol]` is the next node, and `trie[node, END]` a word's number, from 1."""
    edges: dict[tuple[int, int], int] = {}
    nodes = scanning.ROOT + 1
    for number, word in enumerate(words, start=1):
        node = scanning.ROOT
        for character in word:
            node = edges.setdefault((node, alphabet[character]), nodes)
            nodes += node == nodes
        edges.setdefault((node, scanning.END), number)
    trie = np.zeros((nodes, width), np.min_scalar_type(max(edges.values())))
    trie[tuple(zip(*edges, strict=True))] = list(edges.values())
    return trie
