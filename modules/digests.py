"""The hash of a file's content, in level memory."""

import hashlib
from pathlib import Path
from typing import IO

_BLOCK_SIZE = 1 << 18


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return stream_digest(file)


def stream_digest(stream: IO[bytes]) -> str:
    """`hashlib.file_digest` needs `readinto`, which not all of Beam's remote files have."""
    digest = hashlib.sha256()
    while block := stream.read(_BLOCK_SIZE):
        digest.update(block)
    return digest.hexdigest()
