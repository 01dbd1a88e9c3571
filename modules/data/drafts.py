"""Files that Beam's workers write, so that an attempt which is cut short or repeated does no harm.

This imports no Beam, since the labeler's local processes run it too.
"""

import shutil
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from etils import epath


def write(work: Callable[..., Any], folder: epath.Path, *job: Any) -> tuple[str | None, Any]:
    """Does a job with a new file of `folder` for its target. Returns its name, and the result.

    A job that has no rows writes no file, and then there is no name.
    """
    *arguments, target = job
    draft = folder / f"{uuid.uuid4().hex}-{target.name}"
    result = work(*arguments, draft)
    return draft.name if draft.exists() else None, result


def move(targets: Mapping[epath.Path, epath.Path]) -> None:
    """Puts each draft at its target."""
    with ThreadPoolExecutor() as threads:  # A bucket takes its time over each.
        list(threads.map(_move, targets.keys(), targets.values()))


def write_whole(target: epath.Path, content: bytes) -> None:
    """For content that every attempt gives alike: a reader finds all of it, or no file."""
    draft = target.parent / f".{uuid.uuid4().hex}.draft"
    draft.write_bytes(content)
    draft.replace(target)


def is_in_bucket(path: epath.PathLike) -> bool:
    return "://" in str(path)


def _move(draft: epath.Path, target: epath.Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_in_bucket(target):
        draft.replace(target)
    else:
        shutil.move(draft, target)  # In a pod, the two may be on different volumes.
