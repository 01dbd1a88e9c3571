"""Local files, written so that a kill or a full disk leaves the old one whole."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T", dict, list)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block ends well."""
    target = path.resolve()
    # The draft keeps the suffix, by which a writer may choose its compression.
    draft = target.with_name(f".{uuid.uuid4().hex}{path.suffix.lower()}")
    try:
        yield draft
        flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1))


def read_json(path: Path, kind: type[T]) -> T:
    """For records that can be rebuilt: one that is missing or damaged reads as an empty `kind`."""
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return kind()
    return value if isinstance(value, kind) else kind()


def flush(file: Path) -> None:
    """Without this, a power cut could keep a later rename and lose the content."""
    with file.open("rb") as written:
        os.fsync(written.fileno())
