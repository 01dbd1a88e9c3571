"""Applies the labeler to a shard of examples, or to rows on their way to a file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from etils import epath

from .. import label_sets, sources
from ..data import added_labels, shards
from ..data.manifest import ABSTAINED, GOLD, LABEL, LABELER, TEXT
from .answers import label_texts, labeler_of
from .protocol import Labeler
from .settings import LabelerSettings

_NO_LABEL = ""


def repays_processes(settings: LabelerSettings | None, rows: int) -> bool:
    """Whether there is enough work to be worth starting a process on each core."""
    return settings is not None and rows > (200_000 if settings.name == "textblob" else 10_000)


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


@dataclass
class Written:
    labelled: int = 0
    classes: Counter[str] = field(default_factory=Counter)
    # The rows without a label by reason, and where each reason first came up.
    skipped: Counter[str] = field(default_factory=Counter)
    first_at: dict[str, str] = field(default_factory=dict)


def write_labels(
    data: sources.DataSettings, settings: LabelerSettings, output: str, cache: Path | None = None
) -> Written:
    """Writes one row for each row of the data. One that a run would skip gets no label."""
    description, rows = added_labels.open_rows(data, held_out=False)
    written = Written()
    labeler = None if description.labelled else _labeler_for(data, settings, cache)

    def table() -> Iterator[tuple[Any, ...]]:
        task = data.task or "single_label"
        while batch := list(islice(rows, 2048)):
            texts = [row.text for row in batch]
            if description.labelled:
                answers, more = [row.label for row in batch], []
            else:
                answers, scores = label_texts(settings, texts, labeler)
                more = [scores]
            labels = [None if row.skip else a for row, a in zip(batch, answers, strict=True)]
            labels = [label and label_sets.renamed_label(label, data.rename) for label in labels]
            counts = Counter(filter(None, labels))
            written.labelled += counts.total()
            written.classes.update(label_sets.class_counts(counts))
            if not all(map(label_sets.is_one_class, counts)):
                task = "multi_label"
            for row in [row for row, label in zip(batch, labels, strict=True) if not label]:
                written.skipped[row.skip or ABSTAINED] += 1
                written.first_at.setdefault(row.skip or ABSTAINED, row.where)
            cells = [label and label_sets.as_cell(label, task) for label in labels]
            yield from zip(texts, cells, *more, strict=True)

    columns = [TEXT, LABEL] if description.labelled else [TEXT, LABEL, "polarity"]
    sources.write_table(output, columns, table(), named_by_user=True)
    return written


def _labeler_for(
    data: sources.DataSettings, settings: LabelerSettings, cache: Path | None
) -> Labeler:
    if not settings.classes:
        return labeler_of(settings, cache)
    from . import classes

    _, rows = sources.open_rows(data, held_out=False)
    return classes.matcher_for(settings, [row.text for row in rows])
