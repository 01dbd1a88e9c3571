"""Keeps users' text from driving the terminal."""

import re

# All control characters but the tab and the line feed, and the bytes of a name that is not UTF-8.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def escaped(text: str) -> str:
    r"""With each control character written out, as `\x1b`."""
    return _CONTROL.sub(lambda found: ascii(found[0]).strip("'"), text)
