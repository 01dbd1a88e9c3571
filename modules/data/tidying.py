"""Settles the classes once every row has one: renames them, and leaves the stray ones out."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pyarrow as pa
from etils import epath

from . import shards, strays
from .census import Census, split_files
from .manifest import GOLD, LABEL, LABELER, SPLITS, STRAY, TEST, Manifest, Stray


def tidy(examples: epath.Path, manifest: Manifest) -> None:
    """Changes the shards in place, and the manifest with them."""
    _relabel(examples, manifest, (*SPLITS, GOLD), manifest.rename)

    census = Census.read(examples, SPLITS, list(manifest.class_counts(*SPLITS)))
    texts = census.distinct().class_counts()
    # A class that people gave to a gold row is meant.
    vouched_for = manifest.class_counts(GOLD)
    names = [n for n in strays.find(texts, manifest.min_class_rows) if n not in vouched_for]
    # A given test set is scored whole, so its rows of a stray class count as mistakes.
    splits = tuple(s for s in SPLITS if s != TEST or not manifest.split_rule.test_set)
    rows = manifest.class_counts(*splits)
    _relabel(examples, manifest, splits, dict.fromkeys(names))

    manifest.strays = {
        name: Stray(rows_left_out=rows[name], looks_like=strays.misspells(name, texts))
        for name in names
    }
    if left_out := sum(rows[name] for name in names):
        manifest.skipped[STRAY] = left_out
    manifest.conflicts = census.without(names).conflicts()


def renamed(counts: Mapping[str, int], names: Mapping[str, str | None]) -> Counter[str]:
    """The counts of classes under their new names. A class whose new name is None is dropped."""
    merged: Counter[str] = Counter()
    for name, count in counts.items():
        if (new := names.get(name, name)) is not None:
            merged[new] += count
    return merged


def _relabel(
    examples: epath.Path,
    manifest: Manifest,
    splits: tuple[str, ...],
    names: Mapping[str, str | None],
) -> None:
    if not names:
        return
    for path in split_files(examples, splits):
        if any(_holds(batch, names) for batch in shards.read([path], [LABEL, LABELER])):
            batches = list(_relabelled(path, names))
            path.unlink()
            shards.write(path, batches)
    for split in manifest.counts.keys() & splits:
        manifest.counts[split] = dict(renamed(manifest.counts[split], names))


def _holds(batch: dict[str, pa.Array], names: Mapping[str, str | None]) -> bool:
    return any(names.keys() & shards.as_text(column) for column in batch.values())


def _relabelled(path: epath.Path, names: Mapping[str, str | None]) -> Iterator[dict[str, pa.Array]]:
    for batch in shards.read([path]):
        for column in batch.keys() & {LABEL, LABELER}:
            batch[column] = shards.strings([names.get(n, n) for n in shards.as_text(batch[column])])
        keep = batch[LABEL].flatten().is_valid()
        yield {name: column.filter(keep) for name, column in batch.items()}
