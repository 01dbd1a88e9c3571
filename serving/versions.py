"""The serving folder, which is TF Serving's model base path: one numbered folder a version."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..modules.errors import InputError
from . import contract

Card = dict[str, Any]
_DRAFT = ".draft-"


def read_card(folder: Any) -> Card:
    """`folder` is one version, or any exported model."""
    try:
        card = json.loads((folder / contract.CARD).read_text())
        newer = card["format"] > contract.CARD_FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} has no readable model card, {contract.CARD}") from error
    if newer:
        raise InputError(f"{folder} was made by a newer textmill. Upgrade to read it")
    return card


class Versions:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    def __getitem__(self, version: int) -> Path:
        return self._numbered()[version]

    def complete(self) -> list[int]:
        """Oldest first. Another tool may leave a folder that holds no model yet."""
        folders = self._numbered()
        return sorted(n for n, path in folders.items() if (path / "saved_model.pb").exists())

    @property
    def in_service(self) -> int | None:
        return max(self.complete(), default=None)

    def card(self, version: int) -> Card:
        return read_card(self[version])

    def current_card(self) -> Card | None:
        """None if nothing is in service, or something that textmill did not push."""
        try:
            return None if (version := self.in_service) is None else self.card(version)
        except InputError:
            return None

    def push(
        self, copy_to: Callable[[Path], object], card: Card, *, compared_with: int | None
    ) -> tuple[int | None, str]:
        """Returns the new version, or None, with the reason in words."""
        with self._locked():
            current = self.current_card() or {}
            withdrawn = current.get("rolled_back", [])
            if card["fingerprint"] == current.get("fingerprint"):
                return None, f"The same model is already in service as version {self.in_service}."
            if card["fingerprint"] in withdrawn:
                return None, "This model was rolled back. `textmill rollback --to` brings it back."
            if compared_with != self.in_service:
                raise InputError(
                    f"Version {self.in_service} went into service while this model was being "
                    "judged. Run again, to compare it with that one."
                )
            version = self._publish(copy_to, card | {"rolled_back": withdrawn})
        return version, f"Pushed as version {version}."

    def roll_back(self, to: int | None = None) -> tuple[int, int]:
        """Copies an earlier version to a new highest one. Returns both numbers."""
        if len(self.complete()) < 2:
            raise InputError(f"{self.folder} holds no earlier version to go back to.")
        with self._locked():
            *earlier, _ = self.complete()
            current = self.current_card() or {}
            withdrawn = [*current.get("rolled_back", []), current.get("fingerprint")]
            if to is None:
                sound = (
                    n for n in reversed(earlier) if self.card(n)["fingerprint"] not in withdrawn
                )
                if (to := next(sound, None)) is None:
                    raise InputError("Every earlier model was rolled back. Name one with --to.")
            if to not in earlier:
                raise InputError(f"{to} is not an earlier version. There are {earlier}.")
            card = self.card(to)
            withdrawn = [model for model in withdrawn if model and model != card["fingerprint"]]
            card |= {"rollback_to": to, "rolled_back": withdrawn}
            source = self[to]
            return to, self._publish(lambda draft: shutil.copytree(source, draft), card)

    def _numbered(self) -> dict[int, Path]:
        paths = self.folder.iterdir() if self.folder.is_dir() else ()
        return {int(path.name): path for path in paths if path.name.isdecimal()}

    def _locked(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock")

    def _publish(self, copy_to: Callable[[Path], object], card: Card) -> int:
        """TF Serving ignores the draft, whose name is no number, until a rename shows it whole."""
        for abandoned in self.folder.glob(f"{_DRAFT}*"):
            shutil.rmtree(abandoned)
        version = max(self._numbered(), default=0) + 1
        stamp = {"version": version, "pushed_at": datetime.now(UTC).isoformat(timespec="seconds")}
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=self.folder) as scratch:
            draft = Path(scratch) / "model"
            copy_to(draft)
            (draft / contract.CARD).write_text(json.dumps(card | stamp, indent=1))
            for file in filter(Path.is_file, draft.rglob("*")):
                with file.open("rb") as written:
                    os.fsync(written.fileno())
            draft.rename(self.folder / str(version))
        return version
