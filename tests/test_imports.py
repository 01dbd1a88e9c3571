"""The source's imports run one way, counting those inside functions and those only for types."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["cli", "kubeflow", "pipeline", "components", "serving", "modules"]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                places = (module / name.name, module)
                files = (f for p in places for f in (p.with_suffix(".py"), p / "__init__.py"))
                yield next(filter(Path.is_file, files)).relative_to(ROOT)


IMPORTS = {
    path.relative_to(ROOT): set(imported_by(path))
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.py")
}


def test_no_file_imports_itself_through_others():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(IMPORTS)


def test_no_part_of_modules_imports_itself_through_others():
    parts = defaultdict(set)
    for path, imported in IMPORTS.items():
        if path.parts[0] == "modules":
            parts[path.parts[1]] |= {other.parts[1] for other in imported} - {path.parts[1]}
    assert len(list(TopologicalSorter(parts).static_order())) == len(parts)


def test_the_six_folders_import_downwards():
    upwards = [
        (path, other)
        for path, imported in IMPORTS.items()
        for other in imported
        if LAYERS.index(other.parts[0]) < LAYERS.index(path.parts[0])
    ]
    assert upwards == []
