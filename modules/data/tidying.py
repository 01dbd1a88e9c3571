"""Settles the classes once every row is labelled: renames them, and leaves the stray ones out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import pyarrow as pa
from etils import epath

from ..label_sets import class_counts, packed, renamed_label, unpacked
from . import shards, strays
from .census import Census, split_files
from .manifest import GOLD, LABEL, LABELER, SPLITS, STRAY, TEST, Manifest, Stray

# Gives a row's new label, or None to leave the row out.
Relabel = Callable[[str], str | None]


def tidy(examples: epath.Path, manifest: Manifest) -> None:
    """Changes the shards in place, and the manifest with them."""
    if manifest.rename:
        _relabel(examples, manifest, (*SPLITS, GOLD), partial(renamed_label, names=manifest.rename))
    census = _census(examples, manifest)
    texts = census.distinct().class_counts()
    found = strays.find(texts, manifest.min_class_rows, manifest.task)
    # A class that people gave to a gold row is meant.
    if names := sorted(set(found) - manifest.class_counts(GOLD).keys()):
        _leave_out(examples, manifest, names, texts)
        census = _census(examples, manifest)
    manifest.conflicts = census.conflicts()


def renamed(counts: Mapping[str, int], names: Mapping[str, str]) -> Counter[str]:
    """The counts of classes under their new names."""
    merged: Counter[str] = Counter()
    for name, count in counts.items():
        merged[names.get(name, name)] += count
    return merged


def _census(examples: epath.Path, manifest: Manifest) -> Census:
    return Census.read(examples, SPLITS, list(manifest.class_counts(*SPLITS)))


def _leave_out(
    examples: epath.Path, manifest: Manifest, names: list[str], texts: Counter[str]
) -> None:
    # A given test set is scored whole, so its rows of a stray class count as mistakes.
    splits = tuple(s for s in SPLITS if s != TEST or not manifest.split_rule.test_set)
    rows, rows_before = manifest.class_counts(*splits), manifest.rows(*splits)
    manifest.strays = {
        name: Stray(rows_left_out=rows[name], looks_like=strays.misspells(name, texts))
        for name in names
    }

    def without_strays(label: str) -> str | None:
        if manifest.task == "multi_label":  # The row still says which other classes apply.
            return packed(name for name in unpacked(label) if name not in manifest.strays)
        return None if label in manifest.strays else label

    _relabel(examples, manifest, splits, without_strays)
    if left_out := rows_before - manifest.rows(*splits):
        manifest.skipped[STRAY] = left_out


def _relabel(
    examples: epath.Path, manifest: Manifest, splits: tuple[str, ...], relabel: Relabel
) -> None:
    for split in manifest.counts.keys() & splits:
        counts: Counter[str] = Counter()
        for path in split_files(examples, [split]):
            labels = Counter(shards.texts([path], LABEL))
            for label, rows in labels.items():
                counts.update(class_counts({relabel(label) or "": rows}))
            # Only gold rows have the labeler's answers too.
            if split == GOLD or any(relabel(label) != label for label in labels):
                batches = list(_relabelled(path, relabel))
                path.unlink()
                shards.write(path, batches)
        manifest.counts[split] = dict(counts)


def _relabelled(path: epath.Path, relabel: Relabel) -> Iterator[dict[str, pa.Array]]:
    for batch in shards.read([path]):
        for column in batch.keys() & {LABEL, LABELER}:
            batch[column] = shards.strings(list(map(relabel, shards.as_text(batch[column]))))
        keep = batch[LABEL].flatten().is_valid()
        yield {name: column.filter(keep) for name, column in batch.items()}
