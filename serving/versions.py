"""The serving folder, which is TF Serving's model base path: one numbered folder a version."""

import json
import shutil
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..modules import atomic
from ..modules.errors import InputError
from ..modules.evaluation.card import Card, ModelCard, missing_entry
from ..modules.terminal import say
from . import contract, integrity

_DRAFT = ".draft-"
# The folder of a version that TF Serving leaves to us.
EXTRAS = "assets.extra"


def read_card(folder: Any) -> Card:
    """`folder` is one version, or any exported model, whose card has only the ModelCard part."""
    try:
        card = json.loads((folder / contract.CARD).read_text())
        newer = card["format"] > contract.CARD_FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} has no readable model card, {contract.CARD}") from error
    if newer:
        raise InputError(f"{folder} was made by a newer textmill. Upgrade to read it")
    return _holding(card, ModelCard, folder)


def _holding(card: Any, kind: type, folder: Any) -> Any:
    if missing := missing_entry(card, kind):
        raise InputError(f"The model card of {folder} is incomplete: it lacks `{missing}`")
    return card


class Versions:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    @classmethod
    def find(cls, path: str | Path) -> "Versions":
        """The versions in a workspace or a serving folder, of which there is at least one."""
        for versions in (cls(Path(path) / "serving"), cls(path)):
            if versions.complete():
                return versions
        raise InputError(
            f"There is no pushed model in {path}. Make one with `textmill run`, or name another "
            "workspace with --workspace."
        )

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
        return _holding(read_card(self[version]), Card, self[version])

    def current_card(self) -> Card | None:
        """None if nothing is in service, or something that textmill did not push."""
        try:
            return None if (version := self.in_service) is None else self.card(version)
        except InputError:
            return None

    def damage(self, version: int) -> str | None:
        """What is wrong with a version, or None if it is as it was pushed, and loads."""
        try:
            # Cards of release 0.1.0 have no checksums.
            integrity.check(self[version], self.card(version).get("checksums", {}))
        except (InputError, OSError) as error:
            return str(error).splitlines()[0].rstrip(". ")
        return None

    def push(
        self, copy_to: Callable[[Path], object], card: Card, *, compared_with: int | None
    ) -> tuple[int | None, str]:
        """Returns the new version, or None, with the reason in words."""
        with self._locked():
            in_service, current = self.in_service, self.current_card()
            withdrawn = current.get("rolled_back", []) if current else []
            same = current is not None and card["fingerprint"] == current["fingerprint"]
            refused = card["fingerprint"] in withdrawn
            # Both leave the version in service as it is, so it must be sound.
            damage = self.damage(in_service) if in_service and (same or refused) else None
            if same and not damage:
                return None, f"The same model is already in service as version {in_service}."
            if refused and not damage:
                return None, "This model was rolled back. `textmill rollback --to` brings it back."
            if refused:
                raise InputError(
                    f"This model was rolled back, and version {in_service}, in service, is "
                    f"damaged: {damage}. Choose a sound one with `textmill rollback --to`."
                )
            if compared_with != in_service:
                raise InputError(
                    f"Version {in_service} went into service while this model was being "
                    "judged. Run again, to compare it with that one."
                )
            version = self._publish(copy_to, card | {"rolled_back": withdrawn})
        repair = f" It replaces version {in_service}, which is damaged: {damage}." if damage else ""
        return version, f"Pushed as version {version}.{repair}"

    def roll_back(self, to: int | None = None) -> tuple[int, int]:
        """Copies an earlier version to a new highest one. Returns both numbers."""
        if len(self.complete()) < 2:
            raise InputError(f"{self.folder} holds no earlier version to go back to.")
        with self._locked():
            *earlier, _ = self.complete()
            current = self.current_card()
            withdrawn = [*current.get("rolled_back", []), current["fingerprint"]] if current else []
            if to is None:
                to = self._last_sound(earlier, withdrawn)
            elif to not in earlier:
                raise InputError(f"{to} is not an earlier version. There are {earlier}.")
            elif damage := self.damage(to):
                raise InputError(f"Version {to} is damaged: {damage}. Name another with --to.")
            card = self.card(to)
            withdrawn = [model for model in withdrawn if model != card["fingerprint"]]
            card |= {"rollback_to": to, "rolled_back": withdrawn}
            source = self[to]
            return to, self._publish(lambda draft: shutil.copytree(source, draft), card)

    def _last_sound(self, versions: list[int], withdrawn: list[str]) -> int:
        for version in reversed(versions):
            if damage := self.damage(version):
                say(f"warning: version {version} is damaged, and is passed over: {damage}.")
            elif self.card(version)["fingerprint"] not in withdrawn:
                return version
        raise InputError(
            "Every earlier model is damaged or was rolled back. Name one with --to, or train anew."
        )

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
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=self.folder) as scratch:
            draft = Path(scratch) / "model"
            copy_to(draft)
            integrity.check(draft, {})
            stamped = card | {
                "version": version,
                "pushed_at": datetime.now(UTC).isoformat(timespec="seconds"),
                "checksums": integrity.checksums(draft),
            }
            (draft / contract.CARD).write_text(json.dumps(stamped, indent=1))
            for file in filter(Path.is_file, draft.rglob("*")):
                atomic.flush(file)
            draft.rename(self.folder / str(version))
        return version
