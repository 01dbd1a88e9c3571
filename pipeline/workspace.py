"""The workspace folder: its layout, its lock, and the record of its runs."""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..modules import atomic
from ..modules.errors import InputError
from ..serving.versions import Versions

FORMAT = 1
_MARKER = "workspace.json"


class Workspace:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).resolve()
        self.serving = self.folder / "serving"
        self.runs = self.folder / "runs"
        self.latest = self.runs / "latest"
        # All of this can be rebuilt.
        self.cache = self.folder / "cache"
        self.artifacts = self.cache / "artifacts"
        self.trials = self.cache / "trials"
        self.vectors = self.cache / "vectors"
        self.metadata = self.cache / "metadata.sqlite"

    @classmethod
    def existing(cls, folder: str | Path) -> "Workspace":
        workspace = cls(folder)
        if not workspace._marker():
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
        return self._marker()["cache_id"]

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

    def mark_latest(self, run: Path) -> None:
        link = self.runs / ".latest"
        link.unlink(missing_ok=True)
        link.symlink_to(run.name)
        # A copy of the workspace may have turned the link into a folder.
        if self.latest.is_dir() and not self.latest.is_symlink():
            shutil.rmtree(self.latest)
        link.replace(self.latest)

    def run_folders(self) -> list[Path]:
        runs = (run for run in self.runs.glob("*") if run.name.isdecimal())
        return sorted(runs, key=lambda run: int(run.name))

    def _marker(self) -> dict[str, Any]:
        path = self.folder / _MARKER
        marker = json.loads(path.read_text()) if path.is_file() else {}
        if marker.get("format", FORMAT) > FORMAT:
            raise InputError(f"{self.folder} was written by a newer textmill. Upgrade to use it.")
        return marker

    def _prepare(self) -> None:
        marker = self._marker()
        if not marker and (taken := [p.name for p in (self.cache, self.runs) if p.exists()]):
            raise InputError(
                f"{self.folder} is not a workspace, and already holds `{taken[0]}`. Name an empty "
                "folder with --workspace."
            )
        # TFX numbers artifact folders by its database, and stores their absolute paths there.
        if marker.get("folder") != str(self.folder) or not self.metadata.exists():
            if marker:
                shutil.rmtree(self.artifacts, ignore_errors=True)
                self.metadata.unlink(missing_ok=True)
            fresh = {"format": FORMAT, "folder": str(self.folder), "cache_id": uuid.uuid4().hex[:8]}
            atomic.write_json(self.folder / _MARKER, fresh)
        self.artifacts.mkdir(parents=True, exist_ok=True)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
