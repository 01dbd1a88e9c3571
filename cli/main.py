"""The entry point: reads the arguments, calls one command, and turns errors into exit codes."""

import gc
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from ..modules.errors import InputError, RunFailed
from ..modules.escapes import escaped
from .arguments import parser

DONE, FAILED, BAD_INPUT, REJECTED, INTERRUPTED = 0, 1, 2, 3, 130
DRIFTED = REJECTED


def execute(arguments: Sequence[str]) -> int:
    options = parser().parse_args(arguments)
    # Imported only now, so that --help loads nothing.
    module, function = options.command.split(":")
    try:
        status = getattr(import_module(f".{module}", __package__), function)(options) or DONE
        sys.stdout.flush()  # Results that could not be written are a failure.
        return status
    except BrokenPipeError:
        return FAILED
    except (InputError, RunFailed, OSError) as error:
        _complain(str(error))
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        _complain("interrupted")
        return INTERRUPTED


def main() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    _prepare_streams()
    try:
        status = execute(sys.argv[1:])
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        place = traceback.extract_tb(error.__traceback__)[-1]
        _complain(
            f"unforeseen {type(error).__name__} at {place.filename}:{place.lineno}: {error}. "
            "PYTHONDEVMODE=1 shows the traceback."
        )
        status = FAILED
    finally:
        _drop_unwritable_output()
    # Python takes over a second to take TensorFlow's objects apart, to no purpose.
    gc.freeze()
    sys.exit(status)


def _complain(message: str) -> None:
    with suppress(OSError):
        print(f"textmill: {escaped(message)}", file=sys.stderr)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # It was closed. This takes its number, which some file of ours would otherwise get.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        if mode == "w":
            getattr(sys, name).reconfigure(errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """Python would try it again as it exits, and report that."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
