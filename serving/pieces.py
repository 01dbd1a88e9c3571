"""What a Beam worker does for `predict`: it answers one piece of the input, into one file.

A piece is a scratch file with one value in it: a list of rows, or a table that reads them.
"""

import pickle
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from etils import epath

from ..modules import sources
from .answered_rows import answered_rows
from .sent_model import SentModel

_PICKLED_TOGETHER = 256


def answer(
    model: SentModel,
    explain: bool,
    shard_columns: Sequence[str] | None,
    piece: epath.Path,
    target: epath.Path,
) -> int | None:
    """Writes a shard of the output if it is given the columns, and otherwise stores the rows.

    Returns their number, or None if the piece has a column that the first rows lacked.
    """
    [rows] = stored(piece)
    answered = answered_rows(model.loaded(), rows, explain=explain)
    try:
        if shard_columns is None:
            return store(answered, target)
        return _write_shard(target, shard_columns, answered)
    except sources.MoreColumns:
        return None


def scan(unscanned: epath.Path, target: epath.Path) -> None:
    """Stores a stored source again, once it knows all its columns."""
    [source] = stored(unscanned)
    source.find_all_columns()
    store([source], target)


def store(values: Iterable[Any], path: epath.Path) -> int:
    """Returns their number. They are pickled, since a cell can be any value of its format."""
    count, unwritten = 0, iter(values)
    with path.open("wb") as file:
        while batch := list(islice(unwritten, _PICKLED_TOGETHER)):
            file.write(pickle.dumps(batch))
            count += len(batch)
        file.write(pickle.dumps([]))  # The end, which a file that was cut short lacks.
    return count


def stored(path: epath.Path) -> Iterator[Any]:
    with path.open("rb") as file:
        while batch := pickle.load(file):
            yield from batch


def _write_shard(target: epath.Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """By way of this machine's disk, since `target` may be in a bucket."""
    with tempfile.TemporaryDirectory() as folder:
        local = Path(folder, target.name)
        count = sources.write_table(local, columns, rows)
        with local.open("rb") as written, target.open("wb") as copy:
            shutil.copyfileobj(written, copy)
    return count
