"""Keeps a costly labeler's answers under each text's hash, so that no text is asked twice."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from .protocol import Answer, Labeler


class AnswerCache:
    """A labeler that asks another only about new texts, `batch_size` at a time."""

    def __init__(self, labeler: Labeler, batch_size: int, folder: Path | None) -> None:
        """`folder` is for one version of one labeler. Without it nothing outlives the process."""
        self._labeler, self._batch_size = labeler, batch_size
        self._answers: dict[str, Answer] = {}
        # A file of its own needs no lock, which a mounted bucket would not give.
        self._file = folder and folder / f"{uuid.uuid4().hex}.jsonl"
        for path in sorted(folder.glob("*.jsonl")) if folder else ():
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # Cut short, so its texts are asked again.
                    self._answers.update(json.loads(line))

    def __call__(self, texts: Sequence[str]) -> list[Answer]:
        new = [text for text in dict.fromkeys(texts) if _key(text) not in self._answers]
        for first in range(0, len(new), self._batch_size):
            batch = new[first : first + self._batch_size]
            self._keep(dict(zip(map(_key, batch), self._labeler(batch), strict=True)))
        return [self._answers[_key(text)] for text in texts]

    def _keep(self, answers: dict[str, Answer]) -> None:
        """At once, so that a run that fails loses no answer."""
        self._answers.update(answers)
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("a") as file:
                file.write(json.dumps(answers) + "\n")


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
