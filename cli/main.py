"""The entry point: reads the arguments, calls one command, and turns errors into exit codes."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..modules.errors import InputError, RunFailed
from .arguments import parser

DONE, FAILED, BAD_INPUT, REJECTED, INTERRUPTED = 0, 1, 2, 3, 130


def execute(arguments: Sequence[str]) -> int:
    options = parser().parse_args(arguments)
    # Imported only now, so that --help loads nothing.
    module, function = options.command.split(":")
    try:
        return getattr(import_module(f".{module}", __package__), function)(options) or DONE
    except BrokenPipeError:
        return FAILED
    except (InputError, RunFailed, OSError) as error:
        print(f"textmill: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        print("textmill: interrupted", file=sys.stderr)
        return INTERRUPTED


def main() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    status = execute(sys.argv[1:])
    # Python takes over a second to take TensorFlow's objects apart, to no purpose.
    gc.freeze()
    sys.exit(status)
