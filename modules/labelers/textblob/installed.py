"""The lexicon and rules of the installed TextBlob, read without importing the package.

`import textblob` loads NLTK and SciPy, which takes a second, and polarity needs neither.
"""

import ast
import builtins
import hashlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ...threads import parse

# All the code between `TextBlob(text)` and its polarity. The lexicon is data, and may change.
_RULE_FILES = ("_text.py", "en/__init__.py", "en/sentiments.py", "blob.py")
# Add a release's digest once the comparisons in tests/labelers pass with it.
VERIFIED_DIGESTS = {"79d7e31733283b30"}
VERIFIED_RELEASE = "0.20.1"


@dataclass(frozen=True)
class Rules:
    """TextBlob's own objects."""

    text: ModuleType  # Its punctuation, abbreviations and emoticons.
    sentiment: Any  # Its lexicon, which also scores a text when called.


def package_folder() -> Path:
    spec = importlib.util.find_spec("textblob")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'textblob'", name="textblob")
    return Path(spec.origin).parent


def rules_digest(folder: Path) -> str:
    """A hash of the code that decides polarity, blind to comments and layout."""
    digest = hashlib.sha256()
    for name in _RULE_FILES:
        if (folder / name).is_file():
            digest.update(ast.dump(parse((folder / name).read_bytes())).encode())
    return digest.hexdigest()[:16]


def read_rules(folder: Path) -> Rules:
    """Runs the two modules that hold the rules, privately: `sys.modules` is left as it is."""
    text = _run(folder / "_text.py", {})
    english = _run(folder / "en" / "__init__.py", {"textblob._text": text})
    return Rules(text, english.sentiment)


def _run(file: Path, provided: dict[str, ModuleType]) -> ModuleType:
    def import_module(name: str, *arguments: Any) -> ModuleType:
        return provided.get(name) or builtins.__import__(name, *arguments)

    spec = importlib.util.spec_from_file_location("textblob_rules", file)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_module}
    spec.loader.exec_module(module)
    return module
