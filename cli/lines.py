"""Titled lines and tables, as the terminal shows results."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..modules.terminal import printable

# A title, and the text beside it.
Line = tuple[str, str]


def titled(title: str, texts: list[str]) -> Iterator[Line]:
    return (("" if place else title, text) for place, text in enumerate(texts))


def shown(lines: list[Line]) -> str:
    return "\n".join(printable(f"{title:<11} {text}") for title, text in lines)


def table(rows: Sequence[Sequence[Any]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(f"{cell!s:<{w}}" for cell, w in zip(row, widths, strict=True)) for row in rows
    )
    return [printable(line.rstrip()) for line in lines]
