"""Keeps the cached artifacts honest, and prunes them.

TFX reuses an artifact if its folder exists, whatever is left in it. So each finished one is sealed
with the names, sizes and dates of its files, and one that no longer matches is removed.
"""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..modules import atomic
from ..modules.data.manifest import PROVISIONAL
from .keeping import set_aside
from .workspace import Workspace

# Each file's size and time of writing, by its name in the artifact.
Seal = dict[str, list[int]]

_USED, _SEALS = "artifacts.json", "seals.json"
# Only folders named as ours are ever deleted: TFX's step/output/execution, and a store's hashes.
_ARTIFACT, _STORED = r"[A-Z]\w+/[a-z_]+/\d+", r"[0-9a-f]{16}"


def discard_damaged(workspace: Workspace) -> None:
    """Also clears away what a killed step left behind."""
    seals = _seals(workspace)
    # A new database would number its artifacts as the old ones were.
    forgotten = not workspace.metadata.exists()
    for name, artifact in _artifacts(workspace).items():
        if forgotten or (artifact / PROVISIONAL).exists() or seals.get(name) != _seal(artifact):
            _remove(workspace, artifact, seals.get(name))


def record(workspace: Workspace, run: Path, uris: Iterable[str]) -> None:
    """Seals a step's artifacts, and notes that `run` uses them."""
    folders = [Path(uri) for uri in uris if Path(uri).is_relative_to(workspace.artifacts)]
    new = {str(folder.relative_to(workspace.artifacts)): _seal(folder) for folder in folders}
    _save_seals(workspace, _seals(workspace) | new)
    atomic.write_json(run / _USED, [*_used_by(run), *map(str, folders)])


def outputs(run: Path) -> dict[str, Path]:
    """The folder of each artifact that `run` used, by the name of the step's output."""
    return {Path(folder).parent.name: Path(folder) for folder in _used_by(run)}


def prune(workspace: Workspace, keep: int) -> int:
    """Removes all artifacts but those of the last `keep` runs. Returns the bytes freed."""
    with workspace.locked():
        runs = [run for run in workspace.run_folders() if _used_by(run)]
        used = {
            folder for run in runs[len(runs) - min(keep, len(runs)) :] for folder in _used_by(run)
        }
        seals, freed = _seals(workspace), 0
        for name, artifact in _artifacts(workspace).items():
            if str(artifact) not in used:
                freed += _remove(workspace, artifact, seals.get(name))
        for folder in (
            *workspace.artifacts.glob("*/.system"),
            *_folders(workspace.trials, "*", _STORED).values(),
            *_folders(workspace.vectors, "*", _STORED).values(),
            *_folders(workspace.frames, "*", _STORED).values(),
        ):
            freed += _remove(workspace, folder, None)
        _save_seals(workspace, seals)
    return freed


def _remove(workspace: Workspace, folder: Path, seal: Seal | None) -> int:
    """Returns the bytes freed. A file that came after the seal is not ours."""
    if seal is not None:
        for name in _seal(folder).keys() - seal.keys():
            set_aside(folder / name, workspace.kept)
    size = sum(size for size, _ in _seal(folder).values())
    shutil.rmtree(folder)
    return size


def _artifacts(workspace: Workspace) -> dict[str, Path]:
    return _folders(workspace.artifacts, "*/*/*", _ARTIFACT)


def _folders(root: Path, depth: str, pattern: str) -> dict[str, Path]:
    found = {str(path.relative_to(root)): path for path in root.glob(depth)}
    return {
        name: path
        for name, path in found.items()
        if re.fullmatch(pattern, name) and path.is_dir() and not path.is_symlink()
    }


def _seal(folder: Path) -> Seal:
    files = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    return {
        str(p.relative_to(folder)): [file.st_size, file.st_mtime_ns] for p, file in files.items()
    }


def _seals(workspace: Workspace) -> dict[str, Seal]:
    stored = atomic.read_json(workspace.cache / _SEALS, dict)
    return {name: seal for name, seal in stored.items() if isinstance(seal, dict)}


def _save_seals(workspace: Workspace, seals: dict[str, Seal]) -> None:
    standing = {name: seal for name, seal in seals.items() if (workspace.artifacts / name).exists()}
    atomic.write_json(workspace.cache / _SEALS, standing)


def _used_by(run: Path) -> list[str]:
    return list(map(str, atomic.read_json(run / _USED, list)))
