"""`evaluate` and `drift`, which watch pushed versions. They need no TFX, and train nothing."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..modules import atomic, sources
from ..modules.errors import InputError
from ..serving.versions import Versions
from .config import Config
from .workspace import Workspace

if TYPE_CHECKING:
    from ..serving.drift import Drift
    from ..serving.evaluation import Evaluation


def evaluate(data: Any, *, versions: Sequence[int] = (), **options: Any) -> list[Evaluation]:
    """Scores the `versions`, or the one in service, on labelled rows, and writes the report.

    `data` is an address or a DataFrame, with options as for `run`; or a Config.
    """
    config = Config.of(data, options)
    pushed = Versions.find(config.workspace)
    from ..modules.report.page import render_evaluation
    from ..serving import evaluation

    with _as_files(config.data) as settings:
        results, details = evaluation.evaluate(pushed, versions, settings)
    report = _report_folder(config.workspace) / "report.html"
    for result in results:
        result.update({"source": str(config.data.address), "report": str(report)})
    atomic.write_text(report, render_evaluation(results, details))
    return results


def drift(data: Any, **options: Any) -> Drift:
    """Compares texts with those that the version in service was tested on. See `drifted`.

    `data` is as for `evaluate`, or a list of texts.
    """
    if isinstance(data, list):
        import pandas as pd

        data = pd.Series(data, dtype=object)
    config = Config.of(data, options)
    pushed = Versions.find(config.workspace)
    from ..serving import drift as watching

    with _as_files(config.data) as settings:
        return watching.drift(pushed, settings)


@contextmanager
def _as_files(data: sources.DataSettings) -> Iterator[sources.DataSettings]:
    if not data.frames:
        yield data
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield sources.store_frames(data, Path(scratch))


def _report_folder(place: Path) -> Path:
    """The report shows texts, so it is never put in a bare serving folder, which may be shared."""
    with suppress(InputError, OSError):
        evaluations = Workspace.existing(place).evaluations
        evaluations.mkdir(exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                (folder := evaluations / f"{number:04}").mkdir()
                return folder
    return Path(tempfile.mkdtemp(prefix="textmill-evaluation-"))
