"""Tells whether a model's folder is still what was pushed.

TensorFlow checks the weights as it loads them, but would load a changed vocabulary without a word.
"""

from collections.abc import Mapping
from pathlib import Path

from ..modules.digests import file_digest
from ..modules.errors import InputError
from . import contract


def checksums(folder: Path) -> dict[str, str]:
    """Of every file but the card, which will hold them."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: file_digest(path)
        for name, path in files.items()
        if path.is_file() and name != contract.CARD
    }


def check(folder: Path, recorded: Mapping[str, str]) -> None:
    """Raises InputError unless the recorded files are unchanged and the model loads."""
    from .session import Session  # Only now, since it imports NumPy.

    for name, checksum in recorded.items():
        if not (folder / name).is_file():
            raise InputError(f"{folder / name} is missing")
        if file_digest(folder / name) != checksum:
            raise InputError(f"{folder / name} has changed since it was pushed")
    Session(str(folder))
