"""How numba compiles the labeler's passes and the training kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function, **options: Any) -> Function:
    """Compiles a pass on its first call, and keeps the machine code on disk for later runs."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # numba found no folder to write to, as in a read-only container.
        return cast(Function, numba.njit(nogil=True, **options)(function))


def step(function: Function) -> Function:
    """Compiles a part of a pass.

    Keep it, and the constants it uses, in that pass's file: numba's cache sees no other's edits.
    """
    # Python never calls it, so the wrappers would only add to the time spent compiling.
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))
