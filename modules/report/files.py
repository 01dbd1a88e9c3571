"""The files of a run's report."""

import json
import tempfile
from pathlib import Path
from typing import Any

from ..data.manifest import LABEL, TEXT
from ..sources import write_table
from .page import render
from .summary import Summary

SUMMARY, DETAILS, PAGE, SAMPLE = "summary.json", "details.json", "report.html", "to_label.csv"


def write(folder: Any, summary: Summary, details: dict[str, Any] | None) -> None:
    """`folder` is a local or a remote path. A run that stopped early has no details."""
    (folder / SUMMARY).write_text(json.dumps(summary, indent=1))
    (folder / PAGE).write_bytes(render(summary, details).encode(errors="replace"))
    if details:
        (folder / DETAILS).write_text(json.dumps(details))
        with tempfile.TemporaryDirectory() as scratch:
            # The labels are left blank, so that the model's answers cannot sway the person.
            sample = Path(scratch) / SAMPLE
            write_table(sample, [TEXT, LABEL], ([text, ""] for text in details["sample"]))
            (folder / SAMPLE).write_bytes(sample.read_bytes())


def read(folder: Any) -> tuple[Summary, dict[str, Any]]:
    return json.loads((folder / SUMMARY).read_text()), json.loads((folder / DETAILS).read_text())
