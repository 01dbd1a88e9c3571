"""A compiled file and the choices for its run, checked before any server is asked."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..modules.errors import InputError
from ..pipeline.config import Config
from .placeholders import check_plain
from .preflight import as_overrides

ENTRY_POINT = f"{__package__}.entry_point"
_KINDS = {"STRING": str, "NUMBER_INTEGER": int, "NUMBER_DOUBLE": float}


@dataclass(frozen=True)
class Job:
    file: Path
    name: str
    # Named for the file's content, so that submitting it again adds no version.
    version: str
    workspace: str
    parameters: dict[str, Any]


def read_job(file: Path, assignments: Iterable[str]) -> Job:
    """`assignments` are run parameters, as NAME=VALUE."""
    check_name(file)
    try:
        content = file.read_bytes()
        spec, *platforms = yaml.safe_load_all(content)
        name = spec["pipelineInfo"]["name"]
        declared = spec["root"]["inputDefinitions"]["parameters"]
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    except (yaml.YAMLError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} was not written by `textmill kubeflow compile`.") from error
    if not (workspace := platforms and workspace_of(platforms[0])):
        raise InputError(f"{file} mounts no volume. Compile it with --target kubeflow.")
    parameters = dict(_parameter(assignment, declared) for assignment in assignments)
    Config.load(overrides=as_overrides(parameters))
    version = f"{name}-{hashlib.sha256(content).hexdigest()[:12]}"
    return Job(file, name, version, workspace, parameters)


def workspace_of(platform_spec: Any) -> str | None:
    """Where a pipeline reads and pushes, as VOLUME:FOLDER. None if it mounts no volume of ours."""
    try:
        executors = platform_spec["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        mount = executors["Pusher_executor"]["pvcMount"][0]
        return f"{mount['constant']}:{mount['mountPath']}"
    except (LookupError, TypeError):
        return None


def is_compiled(file: Path) -> bool:
    """Whether `compile` wrote the file, and so may write over it. An empty one counts."""
    try:
        content = file.read_bytes()
        return not content or ENTRY_POINT in str(
            next(yaml.safe_load_all(content))["deploymentSpec"]
        )
    except (OSError, yaml.YAMLError, StopIteration, ValueError, KeyError, TypeError):
        return False


def check_name(file: Path) -> None:
    if file.suffix not in (".yaml", ".yml"):
        raise InputError(f"Kubeflow knows a pipeline by its ending. Name {file} NAME.yaml.")


def cron(schedule: str) -> str:
    """Kubeflow's first field is the second, so it would run crontab's daily line every hour."""
    fields = schedule.split()
    if len(fields) != 5:
        raise InputError(
            f"--cron takes crontab's five fields, such as '0 3 * * 1' for Mondays at 03:00 UTC, "
            f"not {schedule!r}."
        )
    return " ".join(["0", *fields])


def _parameter(assignment: str, declared: dict[str, Any]) -> tuple[str, Any]:
    name, equals, text = assignment.partition("=")
    if not equals or name not in declared:
        names = ", ".join(sorted(declared))
        raise InputError(f"--param takes NAME=VALUE, not {assignment!r}. The names: {names}.")
    check_plain(name, text)
    kind = _KINDS[declared[name]["parameterType"]]
    try:
        return name, kind(text)
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"The parameter {name} takes {wanted}, not {text!r}.") from None
