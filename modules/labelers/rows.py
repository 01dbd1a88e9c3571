"""Applies the labeler to a shard of examples."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from etils import epath

from .. import label_sets
from ..data import shards
from ..data.manifest import GOLD, LABEL, LABELER, TEXT
from .answers import label_texts, labeler_of
from .protocol import Labeler
from .settings import LabelerSettings

_NO_LABEL = ""


def sharing_of_cores(
    settings: LabelerSettings | None, rows: int
) -> Literal["processes", "threads"] | None:
    """Processes only where there is enough work to be worth starting one on each core."""
    if settings is None:
        return None
    if settings.name == "textblob":
        # Our passes for it release the GIL.
        return "processes" if rows > 200_000 else "threads"
    return "processes" if rows > 10_000 else None


def label_shard(
    settings: LabelerSettings | None,
    split: str,
    source: epath.Path,
    target: epath.Path,
    labeler: Labeler | None = None,
) -> tuple[dict[str, int], int]:
    """Writes the labelled rows. Returns the count of each class and of the rows left out.

    Without `settings` the given labels pass through. Gold rows always keep people's labels.
    A worker is sent no `labeler`, and makes its own.
    """
    counts: Counter[str] = Counter()
    if settings and not labeler:
        labeler = labeler_of(settings)

    def labelled() -> Iterator[dict[str, pa.Array]]:
        for batch in shards.read([source]):
            if settings:
                answers, _ = label_texts(settings, shards.as_text(batch[TEXT]), labeler)
                column = shards.strings([answer or _NO_LABEL for answer in answers])
                batch[LABELER if split == GOLD else LABEL] = column
            counts.update(shards.as_text(batch[LABEL]))
            keep = pc.greater(pc.binary_length(batch[LABEL].flatten()), 0)
            yield {name: column.filter(keep) for name, column in batch.items()}

    shards.write(target, labelled())
    abstained = counts.pop(_NO_LABEL, 0)
    return dict(label_sets.class_counts(counts)), abstained
