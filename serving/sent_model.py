"""A model on its way to Beam's workers, each of which loads it once."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

from etils import epath

from ..modules.threads import loaded_once
from .classifier import Classifier


@dataclass(frozen=True)
class SentModel:
    """`folder` must be where workers can read it."""

    folder: str
    # A worker may outlive a job, and be sent another model at the same address.
    sending: uuid.UUID = field(default_factory=uuid.uuid4)

    @classmethod
    def copy_of(cls, version: Path, scratch: epath.Path) -> "SentModel":
        """For a model in the serving folder, which workers may not reach."""
        folder = scratch / uuid.uuid4().hex
        for file in filter(Path.is_file, version.rglob("*")):
            copy = folder / file.relative_to(version)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
        return cls(str(folder))

    # The Evaluator scores with a new model, the one in service and the best so far.
    @loaded_once(3)
    def loaded(self) -> Classifier:
        return Classifier(self.folder)
