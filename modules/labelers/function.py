"""Loads the user's own labelling function, and checks what it answers."""

import importlib
import inspect
import math
import pkgutil
import reprlib
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from ..errors import InputError
from .protocol import Answer
from .user_files import digest_of, files_behind

_CONTRACT = (
    "It must take one text and return a class name, a score, or None to abstain; or, with "
    "labeler.batch_size, take a list of texts and return a list of those."
)

# A Beam worker has several threads. Importing changes `sys`, and the user's code was written for
# one thread, so they take turns at both.
_turn = threading.RLock()
# The digest that each top-level module's files had when it was last imported here.
_imported: dict[str, str] = {}


@dataclass(frozen=True)
class UserFunction:
    """A function, and the name that the config gives it. Each public method is a labeler."""

    name: str
    function: Callable[[Any], object]

    def one_by_one(self, texts: Sequence[str]) -> list[Answer]:
        with _turn:
            return [self._checked(self._call(text), text) for text in texts]

    def all_at_once(self, texts: Sequence[str]) -> list[Answer]:
        with _turn:
            answers = self._call(list(texts))
        is_list = isinstance(answers, Collection) and not isinstance(answers, str | Mapping | Set)
        if not is_list or len(answers) != len(texts):
            raise InputError(
                f"The labeler {self.name} returned {reprlib.repr(answers)} for {len(texts):,} "
                "texts. With labeler.batch_size it must return a list with an answer for each."
            )
        return list(map(self._checked, answers, texts))

    def _call(self, given: str | list[str]) -> Any:
        try:
            return self.function(given)
        except (Exception, SystemExit) as error:
            what = f"the text {given[:80]!r}" if isinstance(given, str) else "a list of texts"
            raise InputError(
                f"The labeler {self.name} failed on {what}: {_describe(error)}. "
                f"Correct the function. {_CONTRACT}"
            ) from error

    def _checked(self, answer: object, text: str) -> Answer:
        if answer is None:
            return None
        if isinstance(answer, str) and answer.strip():
            return " ".join(answer.split())
        if isinstance(answer, list | Set):
            raise InputError(
                f"The labeler {self.name} returned {reprlib.repr(answer)} for the text "
                f"{text[:80]!r}, and a labeler gives one class to a text. For several, write the "
                "lists to a file, and name their column with --label."
            )
        # Python counts False as the number 0, which would silently abstain.
        if isinstance(answer, Real) and not isinstance(answer, bool) and _is_finite(answer):
            return float(answer)
        raise InputError(
            f"The labeler {self.name} returned {reprlib.repr(answer)} ({type(answer).__name__}) "
            f"for the text {text[:80]!r}. {_CONTRACT}"
        )


def files(name: str) -> set[Path]:
    with _turn:
        return files_behind(_top_module(name))


def fingerprint(name: str) -> str:
    """A hash of the files behind the function at a dotted path, which is not imported for it."""
    return digest_of(files(name))


def load(name: str) -> UserFunction:
    """The function at a dotted path, imported again if its files have changed.

    Otherwise a notebook or a reused worker would store the old code's labels under the new
    code's fingerprint.
    """
    top_module = _top_module(name)
    with _turn:
        behind = files(name)
        digest = digest_of(behind)
        if _imported.get(top_module, digest) != digest:
            _forget_modules(behind)
        _imported[top_module] = digest
        return UserFunction(name, _import(name))


def _is_finite(number: Real) -> bool:
    try:
        return math.isfinite(number)
    except OverflowError:  # An integer too large for a float.
        return False


def _top_module(name: str) -> str:
    return name.replace(":", ".").partition(".")[0]


def _import(name: str) -> Callable[[Any], object]:
    # Python trusts bytecode while the source's size and second match, and so misses quick edits.
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        function = pkgutil.resolve_name(name if ":" in name else ":".join(name.rsplit(".", 1)))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"The labeler {name} cannot be loaded: {_describe(error)}. {_advice(name)}"
        ) from error
    finally:
        sys.dont_write_bytecode = wrote_none
    if not callable(function):
        raise InputError(
            f"The labeler {name} is a {type(function).__name__}, not a function. {_CONTRACT}"
        )
    return function


def _advice(name: str) -> str:
    local = Path(f"{_top_module(name)}.py").absolute()
    if local.exists() and local not in files_behind(local.stem):
        return f"An installed module named {local.stem} hides {local}. Rename your file."
    return (
        "Check that the name is module.function, and that the module is installed or in "
        f"{Path.cwd()} and imports without errors."
    )


def _forget_modules(files: set[Path]) -> None:
    paths = set(map(str, files))
    for name, module in list(sys.modules.items()):
        # A plain getattr would make lazy modules import what they stand for.
        if name != "__main__" and inspect.getattr_static(module, "__file__", None) in paths:
            del sys.modules[name]


def _describe(error: BaseException) -> str:
    """The error and its place in the user's code, since no traceback is shown."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename not in (__file__, pkgutil.__file__, importlib.__file__)
        and not frame.filename.startswith("<")
    ]
    place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
