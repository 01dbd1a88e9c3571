"""A run's folder. Its summary is true at every moment, since the process may be killed."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import yaml
from etils import epath

from ..modules.errors import InputError
from ..modules.report import files, summary
from ..modules.report.summary import Summary
from ..modules.review import sheets
from ..modules.terminal import say
from .config import Config
from .workspace import Workspace, now

if TYPE_CHECKING:
    from .local_steps import Finished

_UNDER_WAY = "The run is under way, or was killed."
_PUSHING = "The run is under way, or was killed as it pushed. `textmill runs` lists the versions."


class RunRecord:
    """Make it in a locked workspace. It becomes `runs/latest` at once."""

    def __init__(self, workspace: Workspace, config: Config) -> None:
        self.folder = workspace.new_run()
        self._source = config.data.address
        self._versions = workspace.versions
        self._earlier = self._versions.complete()
        self._progress: Summary = {"run": self.folder.name, "started": now(), "steps": {}}
        self._outputs: dict[str, str] = {}
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config.model_dump(mode="json")))
        # So that `latest` never shows an earlier run's success.
        files.write(self.folder, self._stopped(_UNDER_WAY), None)
        workspace.mark_latest(self.folder)

    def add(self, done: Finished) -> None:
        self._progress["steps"][done.step] = {"seconds": done.seconds, "cached": done.cached}
        self._outputs |= done.outputs
        # The summary must not deny a push, even if nothing more can be written.
        if done.step == "Evaluator":
            unknown: Summary = {"pushed": None, "advice": []}
            files.write_summary(self.folder, self._stopped(_PUSHING) | unknown)
        elif done.step == "Pusher":
            files.write_summary(self.folder, self._stopped(_UNDER_WAY))

    def finish(self) -> Summary:
        report = epath.Path(self._outputs["report"])
        found, details = files.read(report)
        found |= self._progress | {"tensorboard": self._outputs["model_run"]}
        sheets.copy(report, self.folder)
        files.write(self.folder, found, details)
        return found

    def stop(self, reason: str) -> None:
        found = self._stopped(reason)
        if found["pushed"]:
            say(f"Version {found['version']} was pushed, and is in service.")
        with suppress(OSError):  # The disk may be full.
            files.write(self.folder, found, None)

    def _stopped(self, reason: str) -> Summary:
        in_service = max(self._earlier, default=None)
        found = summary.stopped(self._source, reason, in_service) | self._progress
        if version := self._pushed():
            reason = f"Version {version} was pushed, but the report is unfinished. {reason}"
            found |= {"pushed": True, "version": version, "reason": reason, "advice": []}
        return found

    def _pushed(self) -> int | None:
        """Asked of the serving folder, since the Pusher may have failed after it published."""
        for version in sorted(set(self._versions.complete()) - set(self._earlier)):
            # The lock keeps other runs out, but not a rollback.
            with suppress(InputError):
                if "rollback_to" not in self._versions.card(version):
                    return version
        return None
