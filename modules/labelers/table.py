"""Writes a table of rows with their labels, for `textmill label`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from .. import label_sets, sources
from ..data import added_labels
from ..data.manifest import ABSTAINED, LABEL, TEXT
from .answers import label_texts, labeler_of
from .protocol import Labeler
from .settings import LabelerSettings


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
