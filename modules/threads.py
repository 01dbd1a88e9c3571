"""What makes code safe in a Beam worker, which runs each of its bundles on a thread."""

import ast
import gc
import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Loader = TypeVar("Loader", bound=Callable)

_parsing = threading.Lock()


def loaded_once(kept: int) -> Callable[[Loader], Loader]:
    """As `lru_cache(kept)`, but threads wait for the one that is loading, and share its result."""

    def decorate(load: Loader) -> Loader:
        cached, loading = lru_cache(kept)(load), threading.Lock()

        @wraps(load)
        def shared(*arguments: Any) -> Any:
            with loading:
                return cached(*arguments)

        return cast(Loader, shared)

    return decorate


def parse(source: str | bytes) -> ast.Module:
    """Python 3.11.7's `ast.parse` raises SystemError if another thread parses meanwhile.

    Any library may be the other, so a lock is not enough. Only the garbage collector lets a second
    thread in, by running Python code.
    """
    with _parsing:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return ast.parse(source)
        finally:
            if was_collecting:
                gc.enable()
