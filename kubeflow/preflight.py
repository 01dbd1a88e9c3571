"""The checks that a local run starts with. On a cluster, only the first task can see the data."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..modules.errors import InputError
from ..modules.terminal import say
from ..pipeline.checks import checked
from ..pipeline.config import Config

# The first task's parameter that holds the whole config.
CONFIG = "config"


def as_overrides(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Run parameters by their keys in the config. A limit of 0 is none."""
    overrides = {f"gate.{name}": v for name, v in parameters.items() if name.startswith("min_")}
    if "address" in parameters:
        overrides["data.address"] = parameters["address"]
    if "limit" in parameters:
        overrides["data.limit"] = parameters["limit"] or None
    return overrides


def settled(parameters: dict[str, Any]) -> dict[str, Any]:
    """ExampleGen's parameters, with what the checks decide about the data."""
    overrides = json.loads(parameters[CONFIG]) | as_overrides(parameters)
    config, description = checked(Config.load(overrides=overrides))
    for note in description.notes:
        say(f"note: {note}")
    _check_pushable(Path(config.kubeflow.folder) / "serving")
    own = json.loads(parameters["custom_config"]) | {"data": config.data.model_dump(mode="json")}
    return parameters | {"custom_config": json.dumps(own)}


def _check_pushable(serving: Path) -> None:
    """Does what a push does, since the Pusher would find out only after the training."""
    try:
        serving.mkdir(exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".check-", dir=serving)
    except OSError as error:
        raise InputError(
            f"Cannot write to {serving}: {error.strerror}. Let the image's user write there."
        ) from error
    with scratch:
        # A flat bucket may rename an empty folder, and none that holds another.
        draft = Path(scratch.name) / "draft"
        (draft / "variables").mkdir(parents=True)
        (draft / "variables" / "weights").touch()
        try:
            draft.rename(draft.with_name("whole"))
        except OSError as error:
            raise InputError(
                f"Cannot rename a folder in {serving}, as a push must: {error.strerror}. If it is "
                "in a bucket, use one with a hierarchical namespace."
            ) from error
