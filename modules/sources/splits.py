"""Keeps a test set that lies beside the training data out of training."""

import re

from .source import Source

_SPLIT_WORDS = {
    "train": "train", "training": "train",
    "validation": "validation", "valid": "validation", "val": "validation", "dev": "validation",
    "test": "test", "testing": "test", "testset": "test", "holdout": "test",
}  # fmt: skip


def split_named(name: str) -> str | None:
    """`test` for `test.csv`, `tickets_test.csv`, `newsTest.txt` or `test/part-0.parquet`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), None)


def set_apart(sources: list[Source]) -> tuple[list[Source], list[Source], list[Source]]:
    """The sources to train on, those for validation and those for testing, by their names."""
    training = [source for source in sources if source.split in (None, "train")]
    validation = [source for source in sources if source.split == "validation"]
    test = [source for source in sources if source.split == "test"]
    if any(source.split == "train" for source in training):
        return training, validation, test
    # Without a file named `train`, one named `dev` may as well be a team's.
    rest = [source for source in sources if source not in test]
    return (rest, [], test) if rest else (test, [], [])
