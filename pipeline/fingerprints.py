"""What TFX's cache key leaves out: the data's content, each step's code, and library versions."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

from ..modules import labelers, sources
from ..modules.data.manifest import digest
from ..modules.digests import file_digest
from ..modules.import_walk import imported_names, reachable
from .config import Config
from .inputs import DATA, LABELER, MODEL_FILES

_ROOT = Path(__file__).parents[1]
_UNDER_TFX = (
    "apache-beam", "numpy", "pyarrow", "scipy", "tensorflow", "tensorflow-data-validation",
    "tensorflow-transform", "tfx-bsl",
)  # fmt: skip
_LABELERS_OWN = {"textblob", "vaderSentiment"}


def fingerprints(config: Config, salts: Mapping[str, str], *, has_labels: bool) -> dict[str, str]:
    """A step also runs again whenever one before it did, so the libraries count only once."""
    data = [salts.get(DATA), sources.fingerprint(config.data)]
    if has_labels:  # Each row keeps the name of its file.
        data += [name for name, *_ in sources.stamps(config.data)]
    labeler = None if has_labels else [salts.get(LABELER), labelers.fingerprint(config.labeler)]
    files = [[salts.get(MODEL_FILES), file_digest(Path(file))] for file in config.model.files]
    libraries = _libraries()
    return {
        "ExampleGen": digest(_code("example_gen"), libraries, data),
        "Labeler": digest(_code("labeler", "statistics_gen"), labeler),
        "Transform": digest(_code("transform")),
        "Embedder": digest(_code("embedder"), libraries, files),
        # Stored trials are found by this, whichever steps ran before.
        "Tuner": digest(_code("tuner"), libraries, files),
        "Study": digest(_code("study"), libraries),
        "Trainer": digest(_code("trainer")),
        "Reviewer": digest(_code("reviewer")),
    }


def _libraries() -> dict[str, str | None]:
    declared = (
        re.split(r"[^\w.-]", line)[0] for line in requires("textmill") or () if "extra" not in line
    )
    return {name: _version(name) for name in {*declared, *_UNDER_TFX} - _LABELERS_OWN}


def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


def _code(*components: str) -> list[str]:
    """The hashes of the components' files and of all that they import from this package."""
    files = reachable((_ROOT / "components" / f"{name}.py" for name in components), _imported_by)
    return [file_digest(path) for path in sorted(files)]


@cache
def _imported_by(path: Path) -> set[Path]:
    """The package's own imports are all relative."""
    files = []
    for name in imported_names(path):
        if dots := len(name) - len(name.lstrip(".")):
            module = path.parents[dots - 1].joinpath(*name[dots:].split("."))
            files += [module.with_suffix(".py"), module / "__init__.py"]
    return set(filter(Path.is_file, files))
