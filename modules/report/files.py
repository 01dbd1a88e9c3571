"""The files of a run's report."""

import json
import tempfile
from pathlib import Path
from typing import Any

from .. import atomic
from ..data.manifest import LABEL, TEXT
from ..sources import write_table
from .page import render
from .summary import Summary

SUMMARY, DETAILS, PAGE, SAMPLE = "summary.json", "details.json", "report.html", "to_label.csv"


def write(folder: Any, summary: Summary, details: dict[str, Any] | None) -> None:
    """`folder` is a local or a remote path. A run that stopped early has no details."""
    write_summary(folder, summary)
    _put(folder / PAGE, render(summary, details))
    if details:
        _put(folder / DETAILS, json.dumps(details))
        # Not in $TMPDIR if it can be helped, since that may be full.
        with tempfile.TemporaryDirectory(dir=None if _is_remote(folder) else folder) as scratch:
            # The labels are left blank, so that the model's answers cannot sway the person.
            sample = Path(scratch) / SAMPLE
            write_table(sample, [TEXT, LABEL], ([text, ""] for text in details["sample"]))
            (folder / SAMPLE).write_bytes(sample.read_bytes())


def write_summary(folder: Any, summary: Summary) -> None:
    _put(folder / SUMMARY, json.dumps(summary, indent=1))


def _put(path: Any, text: str) -> None:
    if _is_remote(path):
        path.write_bytes(text.encode(errors="replace"))
    else:
        atomic.write_text(Path(path), text)


def _is_remote(path: Any) -> bool:
    return "://" in str(path)


def read(folder: Any) -> tuple[Summary, dict[str, Any]]:
    return json.loads((folder / SUMMARY).read_text()), json.loads((folder / DETAILS).read_text())
