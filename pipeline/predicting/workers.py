"""Beam's workers outside a TFX pipeline, and the scratch folder that they share with us."""

import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import apache_beam as beam
from etils import epath

from ...modules.data import shard_jobs
from ...modules.errors import InputError, RunFailed
from .. import worker_package
from ..beam_options import beam_options
from ..execution import logged


@dataclass(frozen=True)
class Workers:
    options: list[str]
    scratch: epath.Path

    def new_file(self, name: str = "values") -> epath.Path:
        return self.scratch / f"{uuid.uuid4().hex}-{name}"

    def write(self, title: str, work: Callable[..., Any], jobs: Sequence[shard_jobs.Job]) -> list:
        pipeline = beam.Pipeline(argv=self.options)
        return shard_jobs.write(
            pipeline, work, jobs, self.scratch, title=title, rows=len(jobs), unit="pieces"
        )


@contextmanager
def workers_of(given: tuple[str, ...], root: epath.Path) -> Iterator[Workers]:
    """`given` are Beam's options. Their log is kept only if the work fails unforeseen."""
    if re.search(r"[*?\[]", str(root)):
        raise InputError(
            f"Beam would take the path {root} for a pattern. Choose a folder without *, ? or [ in "
            "its path."
        )
    # Hidden, so that it is passed over where the folder is read as data.
    scratch = root / f".textmill-{uuid.uuid4().hex}"
    scratch.mkdir(parents=True)
    here = Path(tempfile.mkdtemp(prefix="textmill-"))
    keeps_log = False
    try:
        with logged(here):
            yield Workers(beam_options(given, partial(worker_package.build, here, ())), scratch)
    except RunFailed:
        keeps_log = True
        raise
    finally:
        if not keeps_log:
            shutil.rmtree(here)
        with suppress(OSError):  # A worker that was given up for lost may still be writing there.
            scratch.rmtree()
