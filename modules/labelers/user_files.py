"""Finds the files that decide what a user's function does, so that an edit reruns the labeler."""

import importlib.util
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from ..data.manifest import digest
from ..digests import file_digest
from ..import_walk import imported_names, reachable

# Larger files, such as a model's weights, are known by their size and time.
_LARGEST_FILE_READ = 1 << 22


def files_behind(top_module: str) -> set[Path]:
    """The files of a module or package, and of the neighbours that it imports. Runs none."""
    _search_current_folder()
    places = _places(top_module)
    files = _files_in(places)
    # An installed module's neighbours are libraries, and following them would read them all.
    if any(map(_is_installed, places)):
        return files
    folders = {Path.cwd(), *(place.parent for place in places)}

    def neighbours_imported_by(file: Path) -> set[Path]:
        tops = {name.partition(".")[0] for name in imported_names(file)} - {""}
        return _files_in(place for top in tops for place in _places(top) if place.parent in folders)

    return reachable(files, neighbours_imported_by)


def digest_of(files: Iterable[Path]) -> str:
    """A hash of the files' names and contents, which stays the same when their folder moves."""
    return digest(*([file.name, _state_of(file)] for file in sorted(files)))


def _state_of(file: Path) -> str:
    try:
        status = file.stat()
        is_small = status.st_size <= _LARGEST_FILE_READ
        return file_digest(file) if is_small else f"{status.st_size} {status.st_mtime_ns}"
    except OSError:
        return "unreadable"


def _search_current_folder() -> None:
    # Last on the path, so that a stray file here cannot hide a library. It stays there because
    # the function may import its neighbours only when it is called.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()


def _places(top_module: str) -> list[Path]:
    """The file of a module or the folders of a package, where Python would find them."""
    try:
        spec = importlib.util.find_spec(top_module)
    except ValueError:  # The running script has no spec.
        return []
    if spec and spec.submodule_search_locations:
        return list(map(Path, spec.submodule_search_locations))
    return [Path(spec.origin)] if spec and spec.has_location and spec.origin else []


def _is_installed(place: Path) -> bool:
    in_library = place.is_relative_to(sysconfig.get_path("stdlib"))
    return in_library or place.parent.name in ("site-packages", "dist-packages")


def _files_in(places: Iterable[Path]) -> set[Path]:
    """All of a package's files count: its word lists matter as much as its code."""
    return {
        file
        for place in places
        for file in (place, *place.rglob("*"))
        if file.is_file()
        and not any(p.startswith((".", "__pycache__")) for p in file.relative_to(place).parts)
    }
