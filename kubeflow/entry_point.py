"""The command of every step's container."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from ..modules.errors import InputError
from ..modules.importing import uncollected
from ..modules.terminal import say


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--executor_class_path", required=True)
    parser.add_argument("--json_serialized_invocation_args", required=True)
    parser.add_argument("--json_serialized_inputs_spec_args", required=True)
    parser.add_argument("--folder", required=True, help="where relative paths start")
    parser.add_argument("--path", action="append", help="SIDE.KEY=PATH of an artifact in the pod")
    options, beam = parser.parse_known_args()
    with uncollected():
        from .task import run_task
    try:
        if not Path(options.folder).is_dir():
            raise InputError(f"There is no folder {options.folder}. Check kubeflow.folder.")
        os.chdir(options.folder)
        with tempfile.TemporaryDirectory() as scratch:
            run_task(options, beam, Path(scratch))
    except InputError as error:
        say(f"textmill: {error}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
