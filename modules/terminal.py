"""What a person sees while work goes on. Libraries' chatter goes to a log file instead."""

import io
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from .escapes import escaped

_SECONDS_BETWEEN_LINES = 10
_screens: list[TextIO] = []


def _screen() -> TextIO:
    return _screens[-1] if _screens else sys.stderr


def printable(text: str) -> str:
    """Users' text on one line, with its escape codes written out."""
    return escaped(re.sub(r"[\t\n\r]", " ", text))


def say(line: str) -> None:
    """Shows one line on standard error, above any progress bar."""
    with suppress(OSError):  # The work goes on when nobody is left to watch it.
        tqdm.write(printable(line), file=_screen())


class _Lines:
    """Turns a bar's drawings into a line every few seconds, for a log."""

    def __init__(self, screen: TextIO) -> None:
        self._screen, self._due = screen, time.monotonic() + _SECONDS_BETWEEN_LINES

    def write(self, drawing: str) -> None:
        if drawing.strip() and time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            with suppress(OSError):
                self._screen.write(drawing.strip("\r\n") + "\n")
                self._screen.flush()

    def flush(self) -> None:
        """Each line is flushed as it is written."""


class Bar(tqdm):
    """A bar with rate and time left. Off a terminal it is a line now and then."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        on_terminal = _screen().isatty()
        ours = {"leave": False, "mininterval": 0.2, "delay": 0.2, "dynamic_ncols": on_terminal}
        file = _screen() if on_terminal else _Lines(_screen())
        super().__init__(*arguments, **options | ours, file=file)


def progress(description: str, total: float | None, unit: str = "rows") -> tqdm:
    description = printable(f"  {description.lower()}")
    return Bar(desc=description, total=total, unit=f" {unit}", unit_scale=True)


@contextmanager
def chatter_to(log: Path) -> Iterator[None]:
    """Sends all output but `say` and `progress` to `log`, that of C++ libraries too."""
    _flush()
    stdout, stderr = os.dup(1), os.dup(2)
    # Unbuffered, so that a line which could not be shown is not tried again.
    raw = io.FileIO(stderr, "w")
    screen = io.TextIOWrapper(raw, sys.stderr.encoding, "backslashreplace", write_through=True)
    with screen, log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
        _screens.append(screen)
        try:
            yield
        finally:
            _screens.pop()
            _flush()
            os.dup2(stdout, 1)
            os.dup2(stderr, 2)
            os.close(stdout)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
