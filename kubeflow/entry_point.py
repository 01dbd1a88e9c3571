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
    parser.add_argument("--needs_gpu", action="store_true")
    options, beam = parser.parse_known_args()
    # A pod's home is lost with it. huggingface_hub reads this as it is imported.
    os.environ.setdefault("HF_HOME", str(Path(options.folder).absolute() / "cache/huggingface"))
    with uncollected():
        from .task import run_task
    try:
        if not Path(options.folder).is_dir():
            raise InputError(f"There is no folder {options.folder}. Check kubeflow.folder.")
        os.chdir(options.folder)
        if options.needs_gpu:
            _check_gpu()
        with tempfile.TemporaryDirectory() as scratch:
            run_task(options, beam, Path(scratch))
    except InputError as error:
        say(f"textmill: {error}")
        return 2
    return 0


def _check_gpu() -> None:
    """TensorFlow would go on with the CPU, while the GPU is paid for."""
    import tensorflow as tf

    if not tf.config.list_physical_devices("GPU"):
        raise InputError(
            "kubeflow.training.gpus asks for a GPU, and TensorFlow finds none. Build the image "
            "with --build-arg PACKAGES='tensorflow[and-cuda]', and check the node's driver."
        )


if __name__ == "__main__":
    sys.exit(main())
