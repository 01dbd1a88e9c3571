"""The source package that Beam's remote workers install: all the code that they may import.

It holds TFX too, since workers run parts of its Transform and pip refuses TFX 1.16 on Python 3.11.
Every other library is pinned to this machine's version, since what they are sent is pickled.
"""

import sys
import tarfile
from collections.abc import Iterable
from importlib.metadata import packages_distributions, requires, version
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..modules.import_walk import imported_names

_FOLDERS = ("components", "serving", "modules")
# The distributions whose code is in the package.
_PACKED = {"textmill", "tfx", "ml-pipelines-sdk"}
_SETUP = """\
from pathlib import Path
from setuptools import find_namespace_packages, setup

setup(
    name="textmill",
    version={release!r},
    install_requires={pins!r},
    package_dir={{"": "code"}},
    packages=find_namespace_packages("code"),
    py_modules=[file.stem for file in Path("code").glob("*.py")],
    package_data={{"": ["*"]}},
)
"""


def build(folder: Path, labeler_files: Iterable[Path]) -> Path:
    """Packs the installed code, since there may be no checkout to build from."""
    users = {_import_path(file): file for file in labeler_files}
    pins = _pins(["textmill", *_libraries_imported_by(users.values())])
    release = version("textmill")
    setup = _SETUP.format(release=release, pins=pins).encode()
    top = f"textmill-{release}"
    path = folder / f"{top}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=1, dereference=True) as archive:
        for name, file in sorted((users | _own_files() | _tfx_files()).items()):
            archive.add(file, f"{top}/code/{name}")
        entry = tarfile.TarInfo(f"{top}/setup.py")
        entry.size = len(setup)
        archive.addfile(entry, BytesIO(setup))
    return path


def _own_files() -> dict[str, Path]:
    root = Path(__file__).parents[1]
    files = (file for name in _FOLDERS for file in (root / name).rglob("*"))
    return {
        f"textmill/{file.relative_to(root)}": file
        for file in files
        if file.is_file() and "__pycache__" not in file.parts
    }


def _tfx_files() -> dict[str, Path]:
    root = Path(str(find_spec("tfx").origin)).parent  # type: ignore[union-attr]
    files = {str(file.relative_to(root.parent)): file for file in root.rglob("*.py")}
    return {
        name: file
        for name, file in files.items()
        if not name.startswith("tfx/examples/") and not name.endswith("_test.py")
    }


def _import_path(file: Path) -> str:
    """The file's place below the folder that Python searches, or that holds its package."""
    searched = {Path(folder).absolute() for folder in sys.path}
    above_packages = [f.parent for f in reversed(file.parents) if (f / "__init__.py").exists()]
    # An editable installation may be on no path.
    [root, *_] = [f for f in file.parents if f in searched] or above_packages or [file.parent]
    return str(file.relative_to(root))


def _libraries_imported_by(files: Iterable[Path]) -> set[str]:
    tops = {name.partition(".")[0] for file in files for name in imported_names(file)}
    providers = packages_distributions() if tops else {}
    return {library for top in tops for library in providers.get(top, ())}


def _pins(libraries: Iterable[str]) -> list[str]:
    """These libraries and all that they need, at the installed versions."""
    seen: set[tuple[str, str]] = set()
    waiting = list(map(Requirement, libraries))
    while waiting:
        library = waiting.pop()
        name = canonicalize_name(library.name)
        for extra in {"", *library.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, requires(name) or ())
                waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return [f"{name}=={version(name)}" for name in sorted({name for name, _ in seen} - _PACKED)]
