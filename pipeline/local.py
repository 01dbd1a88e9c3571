"""One run on this machine, from the config to the files of its report."""

import gc
import re
import traceback
import uuid
from contextlib import suppress
from pathlib import Path
from shutil import disk_usage
from typing import Any

import yaml

from ..modules.errors import InputError, RunFailed
from ..modules.terminal import chatter_to, say
from .checks import checked
from .config import Config
from .workspace import Workspace, now

LOG = "run.log"


def run(config: Config) -> dict[str, Any]:
    """Returns summary.json's content, for a rejected model too. Raises InputError on bad input."""
    from ..modules.report import files, summary

    config, description = checked(config)
    for note in description.notes:
        say(f"note: {note}")
    workspace = Workspace(config.workspace)
    with workspace.locked():
        folder = workspace.new_run()
        record: dict[str, Any] = {"run": folder.name, "started": now(), "steps": {}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config.model_dump(mode="json")))

        def finish(found: dict[str, Any], details: dict[str, Any] | None = None) -> dict[str, Any]:
            files.write(folder, found | record, details)
            workspace.mark_latest(folder)
            return found | record

        # What stands if the process is killed, so that `latest` never shows an earlier success.
        finish(summary.stopped(config.data.address, "The run is under way, or was killed."))
        try:
            with chatter_to(folder / LOG):
                report = _run_steps(config, description.labelled, workspace, folder, record)
        except BaseException as error:
            reason = _reason(error, folder / LOG)
            with suppress(OSError):  # The disk may be full.
                with (folder / LOG).open("a") as log:
                    traceback.print_exc(file=log)
                finish(summary.stopped(config.data.address, reason))
            if isinstance(error, InputError) or not isinstance(error, Exception):
                raise
            raise RunFailed(reason) from error
        return finish(*files.read(report))


def _reason(error: BaseException, log: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    if not isinstance(error, Exception):
        return "The run was interrupted. The next one resumes from the finished steps."
    # Each library wraps a full disk in an error of its own.
    if re.search("No space left|disk is full", str(error)) or disk_usage(log.parent).free < 2**20:
        return "The disk is full. Free some space, as `textmill prune` does, and run again."
    first_line = str(error).strip().partition("\n")[0][:300]
    return f"The run failed with {type(error).__name__}: {first_line}. The traceback is in {log}."


def _run_steps(
    config: Config, has_labels: bool, workspace: Workspace, folder: Path, record: dict[str, Any]
) -> Any:
    from etils import epath

    from . import artifacts
    from .fingerprints import fingerprints

    artifacts.discard_damaged(workspace)
    known = fingerprints(config, has_labels=has_labels)
    say("Loading TFX")
    # Importing makes millions of lasting objects, which the collector would walk again and again.
    gc.disable()
    try:
        from .local_steps import run_steps
    finally:
        gc.freeze()
        gc.enable()

    for done in run_steps(config, workspace, f"{folder.name}-{uuid.uuid4().hex[:8]}", known):
        record["steps"][done.step] = {"seconds": done.seconds, "cached": done.cached}
        artifacts.record(workspace, folder, done.outputs.values())
        if logs := done.outputs.get("model_run"):
            record["tensorboard"] = logs
        say(f"  {done.step:<17}{'reused' if done.cached else f'{done.seconds:.1f} s':>9}")
    return epath.Path(done.outputs["report"])
