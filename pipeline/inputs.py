"""Notices a user's file that changes between being hashed and being read.

The step's result then lies in the cache under the hash of other content. So that input gets a new
salt, which is part of its fingerprint, and nothing stored under the old salt is found again.
"""

import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..modules import atomic, labelers, sources
from ..modules.data.manifest import digest
from ..modules.errors import InputError
from ..modules.terminal import say
from .config import Config
from .workspace import Workspace

DATA, LABELER, MODEL_FILES = "the data", "the labeler's code", "the model's files"
_LAST_READER = {DATA: "ExampleGen", LABELER: "Labeler", MODEL_FILES: "Trainer"}


class InputWatch:
    """Make it before the inputs are hashed."""

    def __init__(self, config: Config, workspace: Workspace, *, has_labels: bool) -> None:
        self._file = workspace.cache / "inputs.json"
        self._lookers: dict[str, Callable[[], Any]] = {
            DATA: lambda: sources.stamps(config.data),
            LABELER: lambda: has_labels or sorted(map(_state, labelers.files(config.labeler))),
            MODEL_FILES: lambda: [_state(Path(file)) for file in config.model.files],
        }
        # The state of each input that is still to be read. It is saved in case of a kill.
        self._unread = {name: self._look(name) for name in self._lookers}
        stored = atomic.read_json(self._file, dict)
        try:
            self.salts, left = dict(stored["salts"]), dict(stored["unread"])
        except (KeyError, TypeError, ValueError):
            # Without the record, nothing says that an earlier run read what it hashed.
            self.salts, left = {}, dict.fromkeys(self._lookers)
        for name, state in self._unread.items():
            if left.get(name, state) != state:
                self.salts[name] = uuid.uuid4().hex
        self._save()

    def after(self, step: str) -> None:
        self._confirm([name for name in self._unread if _LAST_READER[name] == step])

    def close(self) -> None:
        """For a run that ends before every input was read."""
        with suppress(OSError):  # The disk may be full. The next run then makes the comparison.
            self._confirm(list(self._unread))

    def _confirm(self, names: list[str]) -> None:
        for name in names:
            if self._unread.pop(name) != self._look(name):
                self.salts[name] = uuid.uuid4().hex
                say(f"warning: {name} changed during this run, whose steps will not be reused.")
        if names:
            self._save()

    def _look(self, name: str) -> str:
        try:
            return digest(self._lookers[name]())
        except (InputError, OSError):
            return "unreadable"

    def _save(self) -> None:
        atomic.write_json(self._file, {"salts": self.salts, "unread": self._unread})


def _state(path: Path) -> list[int]:
    """Unlike the content or the date, it differs even after a change was undone."""
    return [path.stat().st_ino, path.stat().st_ctime_ns] if path.is_file() else []
