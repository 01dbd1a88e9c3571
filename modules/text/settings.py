"""Transform's part of the config, and the constants of its output."""

from typing import Annotated

from pydantic import Field

from ..section import Section

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2
# Emoji, and the letters of scripts that are written without spaces, are each a word.
STANDS_ALONE = (
    "\U0001f000-\U0001faff"
    r"\p{So}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
)


class TextSettings(Section):
    # How many of the commonest words get an id. Each model takes its own share of them.
    vocabulary: Annotated[int, Field(ge=1, le=2_000_000)] = 100_000
    # Whether each punctuation mark is a token too, rather than only a boundary between words.
    punctuation: bool = False
