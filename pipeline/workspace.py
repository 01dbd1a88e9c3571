"""The workspace folder: its layout, its lock, and the record of its runs."""

import re
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..modules import atomic
from ..modules.errors import InputError
from ..serving.versions import Versions
from .keeping import set_aside

FORMAT = 1
_MARKER = "workspace.json"
_MARKER_START = b'{\n "format"'


class Workspace:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).resolve()
        self.serving = self.folder / "serving"
        self.runs = self.folder / "runs"
        self.latest = self.runs / "latest"
        self.studies = self.folder / "studies"
        self.evaluations = self.folder / "evaluations"
        # For people's files that were found in the cache.
        self.kept = self.folder / "kept"
        # All of this can be rebuilt.
        self.cache = self.folder / "cache"
        self.artifacts = self.cache / "artifacts"
        self.trials = self.cache / "trials"
        self.vectors = self.cache / "vectors"
        self.frames = self.cache / "frames"
        # A labelling function's answers may have been paid for, so `prune` leaves them.
        self.answers = self.cache / "answers"
        self.metadata = self.cache / "metadata.sqlite"

    @classmethod
    def existing(cls, folder: str | Path) -> "Workspace":
        workspace = cls(folder)
        if workspace._marker() is None:
            raise InputError(
                f"{folder} is not a workspace. Make one with `textmill run`, or name another "
                "with --workspace."
            )
        return workspace

    @property
    def versions(self) -> Versions:
        return Versions(self.serving)

    @property
    def cache_id(self) -> str:
        return atomic.read_json(self.folder / _MARKER, dict)["cache_id"]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Creates the workspace if need be, and keeps every other run out of it."""
        if re.search(r"[*?\[]", str(self.folder)):
            raise InputError(
                f"Beam would take the path {self.folder} for a pattern. Choose a workspace "
                "without *, ? or [ in its path."
            )
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            held = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is using {self.folder}. Wait for it, or name another --workspace."
            ) from None
        except (PermissionError, FileExistsError, NotADirectoryError) as error:
            raise InputError(
                f"Cannot use {self.folder} as the workspace: {error.strerror}. Name another."
            ) from error
        with held:
            self._prepare()
            yield

    def new_run(self) -> Path:
        numbers = [int(run.name) for run in self.run_folders()]
        run = self.runs / f"{max(numbers, default=0) + 1:04}"
        run.mkdir(parents=True)
        return run

    def set_aside_copied_latest(self) -> Path | None:
        """A copy of the workspace may have made a folder of the link, and a person worked there."""
        is_copy = self.latest.exists() and not self.latest.is_symlink()
        return set_aside(self.latest) if is_copy else None

    def mark_latest(self, run: Path) -> None:
        link = self.runs / ".latest"
        link.unlink(missing_ok=True)
        link.symlink_to(run.name)
        link.replace(self.latest)

    def run_folders(self) -> list[Path]:
        runs = (run for run in self.runs.glob("*") if run.name.isdecimal())
        return sorted(runs, key=lambda run: int(run.name))

    def _marker(self) -> dict[str, Any] | None:
        """None if there is none, and empty if it was cut short."""
        path = self.folder / _MARKER
        if not path.exists():
            return None
        marker = atomic.read_json(path, dict)
        start = path.read_bytes().strip(b"\0 \n")[: len(_MARKER_START)]
        if not isinstance(marker.get("format"), int):
            if not marker and _MARKER_START.startswith(start):
                return {}
            raise InputError(
                f"textmill did not write {path}. Name another folder with --workspace; or, if "
                "this is a workspace, empty that file, and it will be rebuilt."
            )
        if marker["format"] > FORMAT:
            raise InputError(f"{self.folder} was written by a newer textmill. Upgrade to use it.")
        return marker

    def _prepare(self) -> None:
        marker = self._marker()
        taken = [path.name for path in (self.cache, self.runs, self.studies) if path.exists()]
        if marker is None and taken:
            raise InputError(
                f"{self.folder} is not a workspace, and already holds `{taken[0]}`. Name an empty "
                "folder with --workspace."
            )
        # TFX's database holds its artifacts' absolute paths.
        in_place = marker and marker.get("folder") == str(self.folder) and "cache_id" in marker
        if not (in_place and _is_sound(self.metadata)):
            for ending in ("", "-journal"):
                Path(f"{self.metadata}{ending}").unlink(missing_ok=True)
            fresh = {"format": FORMAT, "folder": str(self.folder), "cache_id": uuid.uuid4().hex[:8]}
            atomic.write_json(self.folder / _MARKER, fresh)
        self.artifacts.mkdir(parents=True, exist_ok=True)


def _is_sound(database: Path) -> bool:
    if not database.exists():
        return False
    try:
        with closing(sqlite3.connect(database)) as connection:
            begun = connection.execute("SELECT schema_version FROM MLMDEnv").fetchall()
            return bool(begun) and connection.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
