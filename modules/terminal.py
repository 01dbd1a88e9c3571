"""What a person sees while work goes on. Libraries' chatter goes to a log file instead."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 10
_screens: list[TextIO] = []


def _screen() -> TextIO:
    return _screens[-1] if _screens else sys.stderr


def printable(text: str) -> str:
    """Users' text with its control characters blanked, so that it cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def say(line: str) -> None:
    """Shows one line on standard error, above any progress bar."""
    tqdm.write(printable(line), file=_screen())


class _Lines:
    """Turns a bar's drawings into a line every few seconds, for a log."""

    def __init__(self, screen: TextIO) -> None:
        self._screen, self._due = screen, time.monotonic() + _SECONDS_BETWEEN_LINES

    def write(self, drawing: str) -> None:
        if drawing.strip() and time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            self._screen.write(drawing.strip("\r\n") + "\n")

    def flush(self) -> None:
        self._screen.flush()


def progress(description: str, total: float | None, unit: str = "rows") -> tqdm:
    """A bar with rate and time left. Off a terminal it is a line now and then."""
    on_terminal = _screen().isatty()
    return tqdm(
        desc=f"  {description.lower()}",
        total=total,
        unit=f" {unit}",
        unit_scale=True,
        file=_screen() if on_terminal else _Lines(_screen()),
        leave=False,
        mininterval=0.2,
        delay=0.2,
        dynamic_ncols=on_terminal,
    )


@contextmanager
def chatter_to(log: Path) -> Iterator[None]:
    """Sends all output but `say` and `progress` to `log`, that of C++ libraries too."""
    sys.stdout.flush()
    sys.stderr.flush()
    stdout, stderr = os.dup(1), os.dup(2)
    with log.open("a") as file, os.fdopen(stderr, "w", buffering=1, errors="replace") as screen:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
        _screens.append(screen)
        try:
            yield
        finally:
            _screens.pop()
            try:
                sys.stdout.flush()
                sys.stderr.flush()
            finally:
                os.dup2(stdout, 1)
                os.dup2(stderr, 2)
                os.close(stdout)
