"""Loads the user's own labelling function, and checks what it answers."""

import importlib
import math
import pkgutil
import reprlib
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from ..errors import InputError
from .user_files import digest_of, files_behind

_CONTRACT = "It must take one text and return a class name, a score, or None to abstain."


@dataclass(frozen=True)
class UserFunction:
    """A function, and the state of its files when it was imported."""

    name: str
    function: Callable[[str], object]
    files: frozenset[Path]
    digest: str

    def answer(self, text: str) -> str | float | None:
        """The function's class name or score for one text, or None if it abstains."""
        try:
            answer = self.function(text)
        except (Exception, SystemExit) as error:
            raise InputError(
                f"The labeler {self.name} failed on the text {text[:80]!r}: {_describe(error)}. "
                f"Correct the function. {_CONTRACT}"
            ) from error
        if answer is None:
            return None
        if isinstance(answer, str) and answer.strip():
            return answer.strip()
        # Python counts False as the number 0, which would silently abstain.
        if isinstance(answer, Real) and not isinstance(answer, bool) and math.isfinite(answer):
            return float(answer)
        raise InputError(
            f"The labeler {self.name} returned {reprlib.repr(answer)} ({type(answer).__name__}) "
            f"for the text {text[:80]!r}. {_CONTRACT}"
        )


_loaded: dict[str, UserFunction] = {}


def load(name: str) -> UserFunction:
    """The function at a dotted path, imported again if its files have changed.

    Otherwise a notebook or a reused worker would store the old code's labels under the new
    code's fingerprint.
    """
    if known := _loaded.get(name):
        if digest_of(known.files) == known.digest:
            return known
        _forget_modules(known.files)
    function = _import(name)
    files = files_behind(name.replace(":", ".").partition(".")[0])
    _loaded[name] = UserFunction(name, function, files, digest_of(files))
    return _loaded[name]


def _import(name: str) -> Callable[[str], object]:
    # Last on the path, so that a stray file here cannot hide a library. It stays there because
    # the function may import its neighbours only when it is called.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    # Python trusts bytecode while the source's size and second match, and so misses quick edits.
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        function = pkgutil.resolve_name(name if ":" in name else ":".join(name.rsplit(".", 1)))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"The labeler {name} cannot be loaded: {_describe(error)}. Check that the name is "
            f"module.function, and that the module is installed or in {Path.cwd()} and imports "
            "without errors."
        ) from error
    finally:
        sys.dont_write_bytecode = wrote_none
    if not callable(function):
        raise InputError(
            f"The labeler {name} is a {type(function).__name__}, not a function. {_CONTRACT}"
        )
    return function


def _forget_modules(files: frozenset[Path]) -> None:
    paths = set(map(str, files))
    for name, module in list(sys.modules.items()):
        # Not getattr, which makes lazy modules import what they stand for.
        if name != "__main__" and getattr(module, "__dict__", {}).get("__file__") in paths:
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
