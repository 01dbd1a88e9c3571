"""Runs a graph in a locked workspace: its log, its cache, and the lines that the terminal shows."""

from __future__ import annotations

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from shutil import disk_usage
from typing import TYPE_CHECKING

from ..modules.errors import InputError, RunFailed
from ..modules.importing import uncollected
from ..modules.terminal import chatter_to, say
from . import artifacts
from .config import Config
from .fingerprints import fingerprints
from .inputs import InputWatch
from .workspace import Workspace

if TYPE_CHECKING:
    from .local_steps import Finished

LOG = "run.log"
_FULL = "The disk is full. Free some space, as `textmill prune` does, and run again."


@contextmanager
def logged(folder: Path) -> Iterator[None]:
    """Sends chatter and tracebacks to the log, and makes a sentence of an unforeseen error."""
    log = folder / LOG
    try:
        with chatter_to(log):
            yield
    except InputError:
        raise
    except Exception as error:
        with suppress(OSError), log.open("a") as file:
            traceback.print_exc(file=file)
        raise RunFailed(_in_words(error, log)) from error


def _in_words(error: Exception, log: Path) -> str:
    # Each library wraps a full disk in an error of its own.
    if _is_full(log.parent):
        return _FULL
    scratch = Path(os.environ.get("TMPDIR", "/tmp"))
    if _is_full(scratch):
        return f"The disk of the temporary folder {scratch} is full. Name another as $TMPDIR."
    if re.search("No space left|disk is full", str(error)):
        return f"{_FULL} Scratch files go to {scratch}, or to the folder named as $TMPDIR."
    cause = f"{type(error).__name__}: {str(error).strip()}".partition("\n")[0][:300]
    return f"The run failed with {cause}. The traceback is in {log}."


def _is_full(folder: Path) -> bool:
    return folder.is_dir() and disk_usage(folder).free < 2**20


def execute(
    config: Config,
    workspace: Workspace,
    folder: Path,
    *,
    has_labels: bool,
    study: str | None = None,
) -> Iterator[Finished]:
    """Runs the pipeline, or the graph of the named study, and yields each step as it ends."""
    artifacts.discard_damaged(workspace)
    inputs = InputWatch(config, workspace, has_labels=has_labels)
    known = fingerprints(config, inputs.salts, has_labels=has_labels)
    _load_tfx()
    from . import graph
    from .local_steps import run_steps

    serving, trials = None if study else str(workspace.serving), str(workspace.trials)
    steps = graph.build(
        config,
        serving=serving,
        study=study,
        trials=trials,
        vectors=str(workspace.vectors),
        answers=str(workspace.answers),
        fingerprints=known,
    )
    with closing(inputs):
        for done in run_steps(steps, config, workspace):
            artifacts.record(workspace, folder, done.outputs.values())
            say(f"  {done.step:<17}{'reused' if done.cached else f'{done.seconds:.1f} s':>9}")
            inputs.after(done.step)
            yield done


def _load_tfx() -> None:
    if "tfx.components" in sys.modules:
        return
    say("Loading TFX")
    with uncollected():
        from . import local_steps  # noqa: F401
