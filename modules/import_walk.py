"""Follows Python files' imports without running them, to find the code that a cache depends on."""

import ast
from collections.abc import Callable, Iterable, Iterator
from importlib.util import decode_source
from pathlib import Path

from .threads import parse


def reachable(files: Iterable[Path], imported_by: Callable[[Path], Iterable[Path]]) -> set[Path]:
    """`files`, the files that they import, and so on."""
    found = set(files)
    unread = list(found)
    while unread:
        new = set(imported_by(unread.pop())) - found
        found |= new
        unread += new
    return found


def imported_names(file: Path) -> Iterator[str]:
    """What a file imports, inside functions too: `from ..a import b` gives `..a` and `..a.b`."""
    if file.suffix != ".py":
        return
    try:
        tree = parse(decode_source(file.read_bytes()))
    except (OSError, SyntaxError, ValueError):  # Python could not import it either.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}{'.' if node.module else ''}{alias.name}" for alias in node.names)
