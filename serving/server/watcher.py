"""Keeps the highest version that loads in service, as versions come and go."""

import gc
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...modules.errors import InputError
from ...modules.terminal import say
from ..versions import Versions
from .model import Model

POLL_SECONDS = 0.25
Stamp = list[tuple[Path, int, int]]


class Watcher:
    """A request reads `model` once and keeps it, so a change of version drops nothing."""

    model: Model

    def __init__(self, folder: Path) -> None:
        self._versions = Versions(folder)
        self._states: dict[int, tuple[str, str]] = {}
        self._loaded: Stamp | None = None
        self._broken: dict[int, Stamp] = {}
        self.refresh()
        if self._loaded is None:
            raise InputError(f"No version in {folder} can be loaded. Push one with `textmill run`.")

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            before = self._loaded
            self.refresh()
            if self._loaded is not before:
                gc.collect()  # A loaded model is full of cycles.

    def refresh(self) -> None:
        # A folder may vanish while it is read. The next look will see what is left.
        with suppress(OSError, KeyError):
            for version in reversed(self._versions.complete()):
                folder = self._versions[version]
                stamp = _stamp(folder)
                if stamp == self._loaded:
                    return
                if stamp != self._broken.get(version) and self._load(version, folder, stamp):
                    return

    def statuses(self) -> list[dict[str, Any]]:
        """Each version seen so far, highest first, as TF Serving lists them."""
        states = self._states | {self.model.version: ("AVAILABLE", "")}
        return [
            {
                "version": str(version),
                "state": state,
                "status": {"error_code": "UNKNOWN" if error else "OK", "error_message": error},
            }
            for version, (state, error) in sorted(states.items(), reverse=True)
        ]

    def _load(self, version: int, folder: Path, stamp: Stamp) -> bool:
        self._states[version] = "LOADING", ""
        try:
            self.model = Model(version, folder)
        except Exception as error:  # A damaged file can make TensorFlow raise anything.
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            self._states[version] = "END", reason
            self._broken[version] = stamp
            say(f"Version {version} cannot be loaded, and is passed over: {reason}")
            return False
        self._states[version] = "END", ""  # What it shows once another has taken its place.
        self._loaded = stamp
        say(f"Version {version} is in service.")
        return True


def _stamp(folder: Path) -> Stamp:
    """Changes when a file does, so that a version caught half copied is tried again."""
    files = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    return sorted((path, file.st_size, file.st_mtime_ns) for path, file in files.items())
