"""One run on this machine, from the config to the files of its report."""

from pathlib import Path
from typing import Any

from ..modules.evaluation.checks import what_stays
from ..modules.report.summary import Summary
from ..modules.sources import store_frames
from ..modules.terminal import say
from .checks import checked
from .config import Config
from .workspace import Workspace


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
    from ..modules.review import reminders
    from .execution import execute, logged
    from .run_record import RunRecord

    workspace = Workspace(config.workspace)
    forgotten = reminders.forgotten(config.data, description, workspace.run_folders())
    for note in (*description.notes, *forgotten):
        say(f"note: {note}")
    with workspace.locked():
        if kept := workspace.set_aside_copied_latest():
            config = _following(config, workspace.latest, kept)
        record, has_labels = RunRecord(workspace, config), description.labelled
        try:
            with logged(record.folder):
                for done in execute(config, workspace, record.folder, has_labels=has_labels):
                    record.add(done)
                return record.finish()
        except BaseException as error:
            record.stop(str(error) or "It was interrupted.")
            raise


def _with_frames_stored(config: Config) -> Config:
    if not config.data.frames:
        return config
    workspace = Workspace(config.workspace)
    with workspace.locked():
        return config.model_copy(update={"data": store_frames(config.data, workspace.frames)})


def _following(config: Config, old: Path, new: Path) -> Config:
    """The config, for data in a folder that has just been moved."""

    def moved(address: str) -> str:
        path = Path(address).resolve()
        return str(new / path.relative_to(old)) if path.is_relative_to(old) else address

    return config.model_copy(update={"data": config.data.with_addresses(moved)})
