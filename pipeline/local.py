"""One run on this machine, from the config to the files of its report."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ..modules.errors import InputError
from ..modules.evaluation.checks import what_stays
from ..modules.report.summary import Summary
from ..modules.sources import store_frames
from ..modules.terminal import say
from .checks import checked
from .config import Config
from .workspace import Workspace, now

_UNDER_WAY = "The run is under way, or was killed."
_PUSHING = "The run is under way, or was killed as it pushed. `textmill runs` lists the versions."


def run(config: Config | Any, **options: Any) -> Summary:
    """Returns summary.json's content, for a rejected model too. Raises InputError on bad input.

    Give a Config; or the data, with options such as `text="body", label="team"`.
    """
    config = Config.of(config, options)
    versions = Workspace(config.workspace).versions
    in_service = versions.in_service
    try:
        return _run(config)
    except Exception as error:
        stays = what_stays(in_service)
        if in_service is not None and in_service == versions.in_service and stays not in str(error):
            say(stays)
        raise


def _run(config: Config) -> Summary:
    config, description = checked(_with_frames_stored(config))
    # Only now, so that a mistake is answered at once.
    from etils import epath

    from ..modules.report import files, summary
    from ..modules.review import reminders, sheets
    from .execution import execute, logged

    workspace = Workspace(config.workspace)
    forgotten = reminders.forgotten(config.data, description, workspace.run_folders())
    for note in (*description.notes, *forgotten):
        say(f"note: {note}")
    with workspace.locked():
        if kept := workspace.set_aside_copied_latest():
            config = _following(config, workspace.latest, kept)
        folder, earlier = workspace.new_run(), workspace.versions.complete()
        record: Summary = {"run": folder.name, "started": now(), "steps": {}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config.model_dump(mode="json")))

        def stopped(reason: str) -> Summary:
            found = summary.stopped(config.data.address, reason, max(earlier, default=None))
            found |= record
            if version := _pushed_since(workspace, earlier):
                reason = f"Version {version} was pushed, but the report is unfinished. {reason}"
                found |= {"pushed": True, "version": version, "reason": reason, "advice": []}
            return found

        # What stands if the process is killed, so that `latest` never shows an earlier success.
        files.write(folder, stopped(_UNDER_WAY), None)
        workspace.mark_latest(folder)
        outputs: dict[str, str] = {}
        try:
            with logged(folder):
                for done in execute(config, workspace, folder, has_labels=description.labelled):
                    record["steps"][done.step] = {"seconds": done.seconds, "cached": done.cached}
                    outputs |= done.outputs
                    # Nor may it deny a push, even if no more can be written.
                    if done.step == "Evaluator":
                        files.write_summary(
                            folder, stopped(_PUSHING) | {"pushed": None, "advice": []}
                        )
                    elif done.step == "Pusher":
                        files.write_summary(folder, stopped(_UNDER_WAY))
                found, details = files.read(epath.Path(outputs["report"]))
                found |= record | {"tensorboard": outputs["model_run"]}
                sheets.copy(epath.Path(outputs["report"]), folder)
                files.write(folder, found, details)
        except BaseException as error:
            found = stopped(str(error) or "It was interrupted.")
            if found["pushed"]:
                say(f"Version {found['version']} was pushed, and is in service.")
            with suppress(OSError):  # The disk may be full.
                files.write(folder, found, None)
            raise
        return found


def _with_frames_stored(config: Config) -> Config:
    if not config.data.frames:
        return config
    workspace = Workspace(config.workspace)
    with workspace.locked():
        return config.model_copy(update={"data": store_frames(config.data, workspace.frames)})


def _pushed_since(workspace: Workspace, earlier: list[int]) -> int | None:
    """Asked of the serving folder, since the Pusher may have failed after it published."""
    versions = workspace.versions
    for version in sorted(set(versions.complete()) - set(earlier)):
        # The lock keeps other runs out, but not a rollback.
        with suppress(InputError):
            if "rollback_to" not in versions.card(version):
                return version
    return None


def _following(config: Config, old: Path, new: Path) -> Config:
    """The config, for data in a folder that has just been moved."""

    def moved(address: str) -> str:
        path = Path(address).resolve()
        return str(new / path.relative_to(old)) if path.is_relative_to(old) else address

    return config.model_copy(update={"data": config.data.with_addresses(moved)})
