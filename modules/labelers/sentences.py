"""Labels sentences of the training texts, from which a model learns what short texts are like.

No sentence comes from, or repeats, a text that is held out.
"""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np
from etils import epath

from ..data import shards
from ..data.census import split_files
from ..data.manifest import (
    GOLD,
    KEY,
    LABEL,
    SENTENCES,
    TEST,
    TEXT,
    TRAIN,
    VALIDATION,
    Manifest,
    Sentences,
)
from ..data.splitting import key_numbers, text_key
from ..terminal import progress
from . import student
from .answers import label_texts
from .protocol import Labeler
from .settings import LabelerSettings, SentenceUse

# Enough to learn the words from. The bound keeps time and memory level however large the data is.
MOST_ADDED = 400_000


def split(text: str) -> list[str]:
    """At line ends, and after . ! or ? and a space. A regular expression takes twice as long."""
    for mark in ".!?":
        text = text.replace(f"{mark} ", f"{mark}\n")
    return list(filter(None, map(str.strip, text.split("\n"))))


def add(
    examples: epath.Path,
    manifest: Manifest,
    settings: LabelerSettings,
    labeler: Labeler,
    use: SentenceUse,
) -> None:
    """Writes the split of sentences, once the classes are settled, and counts it in `manifest`."""
    found = manifest.sentences = Sentences(alone=use == "alone")
    sample = student.Sample(manifest.classes) if found.alone else None
    most = student.MOST_SENTENCES if sample else MOST_ADDED
    held_out = _keys(examples, VALIDATION, TEST, GOLD)
    # A class that only sentences have, or that was left out as a stray, has no output.
    renamed = {name: name for name in manifest.classes} | manifest.rename
    names: dict[str | None, str] = {a: b for a, b in renamed.items() if b in manifest.classes}

    def usable(texts: list[str]) -> tuple[list[str], list[str]]:
        labels, scores = label_texts(settings, texts, labeler)
        kept = [n for n, label in enumerate(labels) if label in names]
        keys = key_numbers([text_key(texts[n]) for n in kept])
        kept = list(compress(kept, ~np.isin(keys, held_out)))
        if sample:
            kept = [n for n in kept if sample.takes(texts[n], labels[n], scores[n])]
        kept = kept[: most - found.added]
        return [texts[n] for n in kept], [names[labels[n]] for n in kept]

    counts: Counter[str] = Counter()
    with progress("labelling sentences", most) as bar:
        for number, rows in enumerate(_training_texts(examples)):
            # A row of one sentence is learnt from already, unless only sentences are.
            cut = [x for each in map(split, rows) if found.alone or len(each) > 1 for x in each]
            texts, labels = usable(cut)
            path = shards.split_folder(examples, SENTENCES) / f"sentences-{number:05}.parquet"
            shards.write(path, [{TEXT: shards.strings(texts), LABEL: shards.strings(labels)}])
            counts.update(labels)
            found.rows += len(rows)
            found.added += len(texts)
            found.left_out += len(cut) - len(texts)
            bar.update(len(texts))
            if found.added >= most or found.rows >= MOST_ADDED:
                break
    if sample:
        student.check_enough(counts)


def _training_texts(examples: epath.Path) -> Iterator[list[str]]:
    """In batches, from files in a mixed order, since the data may be sorted."""
    files = split_files(examples, [TRAIN])
    random.Random(0).shuffle(files)
    for batch in shards.read(files, [TEXT]):
        yield shards.as_text(batch[TEXT])


def _keys(examples: epath.Path, *splits: str) -> np.ndarray:
    batches = shards.read(split_files(examples, splits), [KEY])
    return np.unique(np.concatenate([batch[KEY].flatten().to_numpy() for batch in batches]))
