"""What `evaluate` and `drift` share: sound versions, and a file's rows that none was trained on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..modules.data.splitting import key_numbers, text_key
from ..modules.data.training_record import TrainingRecord
from ..modules.errors import InputError
from ..modules.sources import Row
from .classifier import batches
from .pushed_version import PushedVersion
from .versions import Versions

# A reason to leave a row out.
TRAINED_ON = "trained_on"


class Rows(NamedTuple):
    rows: list[Row]
    texts: np.ndarray
    keys: np.ndarray


def sound_version(versions: Versions, number: int, rename: Mapping[str, str]) -> PushedVersion:
    # A changed vocabulary would still load, and give wrong figures.
    if damage := versions.damage(number):
        raise InputError(
            f"Version {number} is damaged: {damage}. `textmill rollback` restores an earlier one."
        )
    return PushedVersion(versions, number, rename)


def new_rows(
    rows: Iterable[Row], pushed: Sequence[PushedVersion], left_out: Counter[str]
) -> Iterator[Rows]:
    """The usable rows, in batches. The others are counted in `left_out`, by their reason."""
    records = [each.record for each in pushed if isinstance(each.record, TrainingRecord)]
    for batch in batches(rows, lambda row: len(row.text)):
        left_out.update(row.skip for row in batch if row.skip)
        usable = [row for row in batch if not row.skip]
        keys = key_numbers(text_key(row.text) for row in usable)
        is_new = np.ones(len(usable), bool)
        for record in records:
            is_new &= ~record.holds(keys)
        if trained_on := int(np.sum(~is_new)):
            left_out[TRAINED_ON] += trained_on
        if kept := list(compress(usable, is_new)):
            yield Rows(kept, np.array([row.text for row in kept], object), keys[is_new])


def in_words(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{rows:,} {reason.replace('_', ' ')}" for reason, rows in left_out.items())
