"""Notices a round of labels that a person filled in, and then left out of a later run."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..data import added_labels
from ..errors import InputError
from ..report.files import SUMMARY
from ..sources import DataSettings, Description
from . import LABEL_NEXT, SUSPECTS


def forgotten(data: DataSettings, description: Description, runs: list[Path]) -> Iterator[str]:
    """`runs/latest` moves, so the same command names another file in each round."""
    if not data.add_labels:
        return  # The labels may have been merged into the data.
    # This also brings out a mistake in those files before TFX is loaded.
    passed = added_labels.read(data.add_labels, data, description)
    for path in (run / name for run in runs for name in (LABEL_NEXT, SUSPECTS)):
        with suppress(OSError, InputError):
            # The summary is written after it.
            if path.stat().st_mtime > path.with_name(SUMMARY).stat().st_mtime:
                filled_in = added_labels.read([str(path)], data, description)
                if missing := len(filled_in.keys() - passed.keys()):
                    yield f"{missing:,} labels of {path} are not in this run. Pass that file too."
