"""A bounded sample of the examples, for work whose cost must not grow with the data."""

from math import ceil

from etils import epath

from . import shards
from .manifest import LABEL, TEXT

_FILES_READ = 16
# Of each text.
CHARACTERS_KEPT = 2000


def sample(files: list[epath.Path], rows: int, most: int) -> tuple[list[str], list[str]]:
    """The texts and labels of about `most` of the files' `rows`, evenly spread; or of all."""
    file_step = ceil(len(files) / _FILES_READ) if rows > most else 1
    row_step = max(1, ceil(rows / file_step / most))
    texts, labels = [], []
    for batch in shards.read(files[::file_step], [TEXT, LABEL]):
        texts += [text[:CHARACTERS_KEPT] for text in shards.as_text(batch[TEXT][::row_step])]
        labels += shards.as_text(batch[LABEL][::row_step])
    return texts, labels


def texts_at(positions: set[int], files: list[epath.Path]) -> dict[int, str]:
    texts, first = {}, 0
    for batch in shards.read(files, [TEXT]):
        values = batch[TEXT].flatten()
        for position in sorted(positions.intersection(range(first, first + len(values)))):
            texts[position] = values[position - first].as_py().decode()
        first += len(values)
    return texts
