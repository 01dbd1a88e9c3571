"""Has the new model and its rivals answer the test and gold rows: here, or on Beam's workers."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
from etils import epath

from ..modules.data import shard_jobs, shards
from ..modules.data.census import split_files
from ..modules.data.manifest import GOLD, TEST, Manifest
from ..modules.data.training_record import SplitRecord, TrainingRecord
from ..modules.evaluation import predictions
from ..modules.label_sets import renamed_label
from ..modules.terminal import progress
from ..modules.threads import loaded_once
from ..serving.classifier import Classifier
from ..serving.pushed_version import PushedVersion
from ..serving.sent_model import SentModel


@dataclass(frozen=True)
class Scoring:
    """Both ways give the same parts of the table of predictions, in order."""

    examples: epath.Path
    manifest: Manifest
    model: Classifier
    # By column.
    earlier: Mapping[str, PushedVersion]

    def here(self) -> Iterator[pa.Table]:
        with progress("scoring", self.manifest.rows(TEST, GOLD)) as bar:
            for split, set_digest in self._given_sets().items():
                files = split_files(self.examples, [split])
                for part in predictions.predict(split, files, self.model, self.earlier, set_digest):
                    bar.update(len(part))
                    yield part

    def on_beam(self, pipeline: beam.Pipeline, scratch: epath.Path) -> Iterator[pa.Table]:
        model, rivals = SentModel(str(self.model.folder)), self._send_rivals(scratch)
        jobs = [
            (model, rivals, split, set_digest, file, scratch / split / file.name)
            for split, set_digest in self._given_sets().items()
            for file in split_files(self.examples, [split])
        ]
        rows = self.manifest.rows(TEST, GOLD)
        shard_jobs.write(pipeline, _score_shard, jobs, scratch, title="scoring", rows=rows)
        # A worker numbers its rows from 0.
        before: Counter[str] = Counter()
        for _, _, split, _, _, scored in jobs:
            for columns in shards.read([scored]):
                size = len(columns[predictions.POSITION])
                yield pa.table(columns | {predictions.POSITION: before[split] + np.arange(size)})
                before[split] += size

    def _given_sets(self) -> dict[str, str | None]:
        return {TEST: self.manifest.split_rule.test_set, GOLD: self.manifest.split_rule.gold_set}

    def _send_rivals(self, scratch: epath.Path) -> epath.Path:
        """In a file, since their records are too large to go with every job."""
        rivals = {
            column: _SentRival(self._send(version, scratch), version.record, self.manifest.rename)
            for column, version in self.earlier.items()
        }
        (file := scratch / "rivals.pickle").write_bytes(pickle.dumps(rivals))
        return file

    def _send(self, version: PushedVersion, scratch: epath.Path) -> SentModel:
        if version.model is self.model:
            return SentModel(str(self.model.folder))
        return SentModel.copy_of(version.folder, scratch)


@dataclass(frozen=True)
class _SentRival:
    model: SentModel
    record: TrainingRecord | SplitRecord
    rename: Mapping[str, str]

    def classify(self, texts: Any) -> tuple[np.ndarray, np.ndarray]:
        labels, confidences = self.model.loaded().classify(texts)
        return np.array([renamed_label(x, self.rename) for x in labels], object), confidences

    def unseen(self, texts: Iterable[str], set_digest: str | None) -> np.ndarray:
        return self.record.unseen(texts, set_digest)


def _score_shard(
    model: SentModel,
    rivals: epath.Path,
    split: str,
    set_digest: str | None,
    source: epath.Path,
    target: epath.Path,
) -> None:
    parts = predictions.predict(split, [source], model.loaded(), _rivals(rivals, model), set_digest)
    predictions.write(parts, target)


@loaded_once(1)
def _rivals(file: epath.Path, _model: SentModel) -> dict[str, _SentRival]:
    """The model tells apart two runs that had one address."""
    return pickle.loads(file.read_bytes())
