"""One run on this machine, from the config to the files of its report."""

from contextlib import suppress
from typing import Any

import yaml

from ..modules.terminal import say
from .checks import checked
from .config import Config
from .workspace import Workspace, now


def run(config: Config) -> dict[str, Any]:
    """Returns summary.json's content, for a rejected model too. Raises InputError on bad input."""
    config, description = checked(config)
    # Only now, so that a mistake is answered at once.
    from etils import epath

    from ..modules.report import files, summary
    from .execution import execute, logged

    for note in description.notes:
        say(f"note: {note}")
    workspace = Workspace(config.workspace)
    with workspace.locked():
        folder = workspace.new_run()
        record: dict[str, Any] = {"run": folder.name, "started": now(), "steps": {}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config.model_dump(mode="json")))

        def leave(found: dict[str, Any], details: dict[str, Any] | None = None) -> dict[str, Any]:
            files.write(folder, found | record, details)
            workspace.mark_latest(folder)
            return found | record

        # What stands if the process is killed, so that `latest` never shows an earlier success.
        leave(summary.stopped(config.data.address, "The run is under way, or was killed."))
        outputs: dict[str, str] = {}
        try:
            with logged(folder):
                for done in execute(config, workspace, folder, has_labels=description.labelled):
                    record["steps"][done.step] = {"seconds": done.seconds, "cached": done.cached}
                    outputs |= done.outputs
        except BaseException as error:
            with suppress(OSError):  # The disk may be full.
                leave(summary.stopped(config.data.address, str(error) or "It was interrupted."))
            raise
        record["tensorboard"] = outputs["model_run"]
        return leave(*files.read(epath.Path(outputs["report"])))
