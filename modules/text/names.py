"""A class's name as words that an encoder can read."""

import regex

_JOINTS = regex.compile(r"[_/\s]+|(?<=\w)[-.:](?=\w)|(?<=\p{Ll})(?=\p{Lu}\p{Ll})")


def as_words(name: str) -> str:
    """`card_arrival`, `card-arrival` and `CardArrival` all give `card arrival`."""
    return _JOINTS.sub(" ", name).strip().lower() or name
