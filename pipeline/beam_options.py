"""Beam's options for the steps that run on it."""

import tarfile
from importlib.metadata import requires, version
from io import BytesIO
from pathlib import Path

# Unnamed, newer Beam would download its Prism runner.
_IN_PROCESS = "--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner"
# Without an image or a package named, TFX builds a source package of itself in every step.
_NO_PACKAGE = "--sdk_container_image=unused"
_FOLDERS = ("components", "serving", "modules")


def beam_options(given: tuple[str, ...], scratch: Path | None) -> list[str]:
    """Remote workers get this package from `scratch`, unless their image is named."""
    names = {option.partition("=")[0] for option in given}
    if "--runner" not in names:
        return [_IN_PROCESS, _NO_PACKAGE, *given]
    if "--sdk_container_image" in names or scratch is None:
        return list(given)
    return [*given, f"--extra_package={_source_package(scratch)}"]


def _source_package(folder: Path) -> Path:
    """The installed code as an sdist, since there may be no checkout to build one from."""
    root, release = Path(__file__).parents[1], version("textmill")
    needs = [line for line in requires("textmill") or () if "extra ==" not in line]
    setup = (
        "from setuptools import find_namespace_packages, setup\n"
        f"setup(name='textmill', version={release!r}, install_requires={needs!r},\n"
        "      packages=find_namespace_packages(include=['textmill.*']))\n"
    ).encode()
    path, top = folder / f"textmill-{release}.tar.gz", f"textmill-{release}"
    with tarfile.open(path, "w:gz") as archive:
        for file in sorted(file for name in _FOLDERS for file in (root / name).rglob("*.py")):
            archive.add(file, f"{top}/textmill/{file.relative_to(root)}")
        entry = tarfile.TarInfo(f"{top}/setup.py")
        entry.size = len(setup)
        archive.addfile(entry, BytesIO(setup))
    return path
