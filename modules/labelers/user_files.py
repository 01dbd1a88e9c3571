"""Finds the files that decide what a user's function does, so that an edit reruns the labeler."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

# Larger files, such as a model's weights, are known by their size and time.
_LARGEST_FILE_READ = 1 << 22


def files_behind(top_module: str) -> frozenset[Path]:
    """The files of an imported module or package, and of the neighbours that it imports."""
    module = sys.modules[top_module]
    if module.__spec__:
        files = _files_of(module.__spec__)
    else:  # A script or a notebook.
        files = {Path(file)} if (file := getattr(module, "__file__", None)) else set()
    folders = [str(Path.cwd()), *{str(f.parent) for f in files if f.stem == top_module}]
    # Following an installed module's neighbours would read every library that it uses.
    folders = [folder for folder in folders if "site-packages" not in Path(folder).parts]
    unread = set(files)
    while unread:
        for name in _imports(unread.pop()):
            if neighbour := PathFinder.find_spec(name, folders):
                found = _files_of(neighbour) - files
                files |= found
                unread |= found
    return frozenset(files)


def digest_of(files: Iterable[Path]) -> str:
    """A hash of the files' names and contents, which stays the same when their folder moves."""
    digest = hashlib.sha256()
    for file in sorted(files):
        try:
            status = file.stat()
            small = status.st_size <= _LARGEST_FILE_READ
            state = file.read_bytes() if small else b"%d %d" % (status.st_size, status.st_mtime_ns)
        except OSError:
            state = b"unreadable"
        digest.update(f"{file.name!r} {len(state)} ".encode() + state)
    return digest.hexdigest()[:16]


def _files_of(spec: ModuleSpec) -> set[Path]:
    """A module's file, or all of a package's: its word lists matter as much as its code."""
    if spec.submodule_search_locations is None:
        return {Path(spec.origin)} if spec.origin and spec.has_location else set()
    return {
        file
        for folder in spec.submodule_search_locations
        for file in Path(folder).rglob("*")
        if file.is_file()
        and not any(p.startswith((".", "__pycache__")) for p in file.relative_to(folder).parts)
    }


def _imports(file: Path) -> Iterator[str]:
    """The top-level names that a source file imports, inside functions too."""
    if file.suffix != ".py":
        return
    try:
        tree = ast.parse(importlib.util.decode_source(file.read_bytes()))
    except (OSError, SyntaxError, ValueError):  # Python could not import it either.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
