"""Cuts a stream of texts into the tokens that TextBlob would find.

A stream is an array with one symbol for each character, and END after each text. Printable ASCII
stands for itself. In a stream of tokens, SPACE comes before a token, or BREAK if it opens a
sentence:

    It isn't bad... Fun :-)   ->   It is n ' t bad ... BREAK Fun :-)

Tries are tables of `trie[node, symbol]`, with the root at ROOT and 0 for a dead end.
"""

import numpy as np

from ...compiled import compiled, step

# OTHER is any character that no rule and no word of the lexicon has.
END, OTHER, OPENING_QUOTE, CLOSING_QUOTE = range(4)
BREAK, RETURN, SPACE = b"\n\r "
ROOT = 1
# What a symbol can be, as bits. BLANK and QUOTE end a chunk; MARK is peeled off a chunk's ends.
BLANK, QUOTE, MARK, LETTER, CAPITAL, CONSONANT = (1 << bit for bit in range(6))

_DOT, _BANG, _QUESTION, _OPEN, _CLOSE, _APOSTROPHE, _N, _T = b".!?()'nt"


@compiled
def split_tokens(
    text: np.ndarray, kinds: np.ndarray, abbreviations: np.ndarray, out: np.ndarray
) -> int:
    """Writes the tokens of `text` to `out`, which must be twice as long. Returns their length."""
    at = size = int(np.intp(0))  # For a literal 0, numba would compile each step twice.
    # A sentence goes on past its full stop, over any more stops and closing marks.
    stopped = False
    while at < len(text):
        symbol = text[at]
        if symbol == END:
            out[size] = END
            size, at, stopped = size + 1, at + 1, False
            continue
        if kinds[symbol] & BLANK:
            at += 1
            if symbol == BREAK:  # An empty line stops a sentence too.
                stopped |= text[at + (text[at] == RETURN)] == BREAK
            continue
        word_start, word_end, end = _find_chunk(text, at, kinds, abbreviations)
        while at < end:
            is_word = at == word_start < word_end
            token_end, following = (word_end, word_end) if is_word else _find_mark(text, at)
            symbol = text[at]
            alone = not is_word or token_end == at + 1
            stops = alone and symbol in (_DOT, _BANG, _QUESTION)
            closes = alone and symbol in (_CLOSE, CLOSING_QUOTE)
            out[size] = BREAK if stopped and not (stops or closes) else SPACE
            stopped = stops or (stopped and closes)
            for index in range(at, token_end):
                size += 1
                out[size] = text[index]
            size, at = _join_sarcasm(out, size + 1), following
    return size


@step
def _find_chunk(
    text: np.ndarray, start: int, kinds: np.ndarray, abbreviations: np.ndarray
) -> tuple[int, int, int]:
    """Where the word inside the chunk at `start` starts and ends, and where the chunk ends."""
    end = _chunk_end(text, start, kinds)
    while start < end and kinds[text[start]] & MARK:
        start += 1
    word_end = end
    while word_end > start:
        if text[word_end - 1] != _DOT:
            if not kinds[text[word_end - 1]] & MARK:
                break
        elif word_end - start >= 3 and text[word_end - 2] == text[word_end - 3] == _DOT:
            while word_end - 1 > start and text[word_end - 2] == _DOT:
                word_end -= 1
        elif _is_abbreviation(text, start, word_end, kinds, abbreviations):
            break
        word_end -= 1
    return start, word_end, end


@step
def _chunk_end(text: np.ndarray, start: int, kinds: np.ndarray) -> int:
    """A chunk is one quote, or all up to the next blank, quote or "n't"."""
    end = start + 1
    if kinds[text[start]] & QUOTE:
        return end
    while not kinds[text[end]] & (BLANK | QUOTE):
        end += 1
    if text[end] == _APOSTROPHE and text[end + 1] == _T and text[end - 1] == _N and end > start + 1:
        return end - 1
    return end


@step
def _is_abbreviation(
    text: np.ndarray, start: int, end: int, kinds: np.ndarray, abbreviations: np.ndarray
) -> bool:
    """Whether a word keeps its last dot: a listed one (etc.), initials (U.S.) or a title (Mrs.)."""
    node = ROOT
    initials = (end - start) % 2 == 0
    title = end - start > 2 and kinds[text[start]] & CAPITAL != 0
    for at in range(start, end):
        symbol = text[at]
        node = abbreviations[node, symbol]
        initials &= symbol == _DOT if (at - start) % 2 else kinds[symbol] & LETTER != 0
        title &= at == start or at == end - 1 or kinds[symbol] & CONSONANT != 0
        if not (node or initials or title):
            return False
    return initials or title or abbreviations[node, END] != 0


@step
def _find_mark(text: np.ndarray, at: int) -> tuple[int, int]:
    """Where a mark's token ends, and where the next starts: three dots or more become "..."."""
    end = at
    while text[end] == _DOT:
        end += 1
    return (at + 3, end) if end - at >= 3 else (at + 1, at + 1)


@step
def _join_sarcasm(out: np.ndarray, size: int) -> int:
    """Makes "(!)" of the last three tokens if they spell it. Returns the stream's new length."""
    if (
        out[size - 1] == _CLOSE
        and size >= 6
        and out[size - 5] == _OPEN
        and out[size - 3] == _BANG
        and out[size - 4] == out[size - 2] == SPACE
    ):
        out[size - 4], out[size - 3] = _BANG, _CLOSE
        return size - 2
    return size


@compiled
def join_emoticons(tokens: np.ndarray, emoticons: np.ndarray) -> int:
    """Takes the spaces out of emoticons, in place. Returns the stream's new length.

    As in TextBlob, an emoticon ends with a token but may start inside one, so "(in 2008 )" has
    the token "2008)". Of two that start together, the one listed first wins.
    """
    size = joined_until = 0
    for at in range(len(tokens)):
        symbol = tokens[at]
        node = emoticons[ROOT, symbol]
        if node and at >= joined_until:
            end, best = at + 1, 0
            while node:
                rank = emoticons[node, END]
                if rank and tokens[end] in (SPACE, BREAK, END) and (not best or rank < best):
                    joined_until, best = end, rank
                end += tokens[end] == SPACE
                node = emoticons[node, tokens[end]] if tokens[end] != END else 0
                end += 1
        if symbol != SPACE or at >= joined_until:
            tokens[size] = symbol
            size += 1
    return size
