"""Files that Beam's workers write, so that an attempt which is cut short or repeated does no harm.

This imports no Beam, since the labeler's local processes run it too.
"""

import shutil
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from etils import epath


def write(work: Callable[..., Any], folder: epath.Path, *job: Any) -> tuple[str, Any]:
    """Does a job with a new file of `folder` for its target. Returns its name, and the result."""
    *arguments, target = job
    name = f"{uuid.uuid4().hex}-{target.name}"
    return name, work(*arguments, folder / name)


def move(written: Sequence[epath.Path], targets: Sequence[epath.Path]) -> None:
    """Puts each draft in its place. A job that had no rows left none."""
    with ThreadPoolExecutor() as threads:  # A bucket takes its time over each.
        list(threads.map(_move, written, targets))


def write_whole(target: epath.Path, content: bytes) -> None:
    """For content that every attempt gives alike: a reader finds all of it, or no file."""
    draft = target.parent / f".{uuid.uuid4().hex}.draft"
    draft.write_bytes(content)
    draft.replace(target)


def is_in_bucket(path: epath.PathLike) -> bool:
    return "://" in str(path)


def _move(draft: epath.Path, target: epath.Path) -> None:
    if not draft.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_in_bucket(target):
        draft.replace(target)
    else:
        shutil.move(draft, target)  # In a pod, the two may be on different volumes.
