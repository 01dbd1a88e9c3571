"""Moves out of the way, and never deletes, what a person may have written in the workspace."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ..modules import atomic
from ..modules.digests import file_digest
from ..modules.terminal import say
from ..serving.integrity import checksums

_WRITTEN = ".written.json"


def set_aside(path: Path, folder: Path | None = None) -> Path:
    """Renames a file or a folder to a free NAME.kept-N, beside it or in `folder`."""
    folder = folder or path.parent
    names = (folder / f"{path.stem}.kept-{number}{path.suffix}" for number in count(1))
    free = next(name for name in names if not name.exists())
    folder.mkdir(parents=True, exist_ok=True)
    path.rename(free)
    say(f"note: {path} may hold your work, so it is kept as {free}")
    return free


@contextmanager
def rewriting(folder: Path) -> Iterator[Path]:
    """Yields a folder to write files in. They replace only their unedited forerunners."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
        yield (draft := Path(scratch))
        old, new = atomic.read_json(folder / _WRITTEN, dict), checksums(draft)
        for name, checksum in new.items():
            path = folder / name
            ours = path.is_file() and file_digest(path) in (checksum, old.get(name))
            if path.exists() and not ours:
                set_aside(path)
            (draft / name).replace(path)
        atomic.write_json(folder / _WRITTEN, old | new)
