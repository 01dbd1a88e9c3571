"""Keeps a command's output from taking the place of its input, or of a person's own file."""

import filecmp
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import atomic
from ..errors import InputError
from .addresses import open_sources
from .listing import find_files, is_remote
from .settings import DataSettings

# An extended attribute, which holds the size and the time of a file as textmill left it.
_STAMP = "user.textmill.written"
_ANSWERS = {"predicted_label", "predicted_labels"}
_PREDICTED = {*_ANSWERS, "confidence", "sure", "explanation"}


def refuse_inputs(output: str, inputs: Iterable[str | None]) -> None:
    """`inputs` are addresses. Files are compared by identity, which sees through links."""
    if not Path(output).exists():
        return
    for address in inputs:
        files = []
        # `sample`, a query and a bucket hold no local file.
        if address and not is_remote(address):
            with suppress(InputError):
                files = find_files(address)
        for file in files:
            if Path(file.name).exists() and Path(file.name).samefile(output):
                among = "an input" if file.name == address else f"a part of the input {address}"
                raise InputError(f"{output} is {among}, which would be lost. Name another output.")


@contextmanager
def replacing_own(path: Path, columns: Sequence[str]) -> Iterator[Path]:
    """As `atomic.replacing`, where `path` is new or textmill's own, or would stay as it is."""
    old_columns = _columns_at_risk(path)
    if old_columns not in (None, tuple(columns)):
        raise _not_ours(path)
    with atomic.replacing(path) as draft:
        yield draft
        if old_columns is not None and not filecmp.cmp(draft, path, shallow=False):
            raise _not_ours(path)
    with suppress(OSError, AttributeError):  # Not every system has extended attributes.
        os.setxattr(path, _STAMP, _state(path))


def _columns_at_risk(path: Path) -> tuple[str, ...] | None:
    """The columns of a file that may hold a person's work, or None if nothing can be lost."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    stamp = None
    with suppress(OSError, AttributeError):
        stamp = os.getxattr(path, _STAMP)
    if stamp == _state(path):
        return None
    try:
        columns = open_sources(str(path), DataSettings(header=True))[0].columns
    except InputError:
        return ()
    # A file without a stamp is known by columns that only textmill writes.
    is_labelled = columns == ("text", "label", "polarity")
    is_predicted = bool(_ANSWERS & set(columns)) and "confidence" in columns[-3:]
    is_own = is_labelled or (is_predicted and columns[-1] in _PREDICTED)
    return None if is_own and stamp is None else columns


def _state(path: Path) -> bytes:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}".encode()


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and textmill did not write it, or it has been changed since. Name another "
        "output, or delete that file first."
    )
