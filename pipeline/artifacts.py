"""Keeps the cached artifacts honest, and prunes them.

TFX reuses an artifact if its folder exists, whatever is left in it. So each finished one is
sealed with the names and sizes of its files, and one that no longer matches is removed.
"""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..modules import atomic
from ..modules.data.manifest import digest
from .workspace import Workspace

_USED = "artifacts.json"


def discard_damaged(workspace: Workspace) -> None:
    """Also clears away what a killed step left behind."""
    seals = _seals(workspace)
    for artifact in _artifacts(workspace):
        if seals.get(str(artifact)) != _seal(artifact):
            shutil.rmtree(artifact)


def record(workspace: Workspace, run: Path, uris: Iterable[str]) -> None:
    """Seals a step's artifacts, and notes that `run` uses them."""
    folders = [Path(uri) for uri in uris if Path(uri).is_relative_to(workspace.artifacts)]
    seals = _seals(workspace) | {str(folder): _seal(folder) for folder in folders}
    atomic.write_json(workspace.cache / "seals.json", seals)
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
        unused = [folder for folder in _artifacts(workspace) if str(folder) not in used]
        unused += [*workspace.artifacts.glob("*/.system"), *workspace.cache.glob("trials")]
        freed = sum(size for folder in unused for size in _sizes(folder).values())
        for folder in unused:
            shutil.rmtree(folder)
        seals = {folder: seal for folder, seal in _seals(workspace).items() if folder in used}
        atomic.write_json(workspace.cache / "seals.json", seals)
    return freed


def _artifacts(workspace: Workspace) -> list[Path]:
    """TFX lays them out as step/output/execution."""
    return [path for path in workspace.artifacts.glob("*/[!.]*/*") if path.is_dir()]


def _sizes(folder: Path) -> dict[str, int]:
    return {str(path): path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def _seal(folder: Path) -> str:
    return digest(_sizes(folder))


def _seals(workspace: Workspace) -> dict[str, str]:
    path = workspace.cache / "seals.json"
    return json.loads(path.read_text()) if path.exists() else {}


def _used_by(run: Path) -> list[str]:
    return json.loads((run / _USED).read_text()) if (run / _USED).exists() else []
