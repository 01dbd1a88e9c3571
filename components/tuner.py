"""Tuner: TFX's component and artifacts, with our own grid search.

keras-tuner's grid cannot resume, refuses Keras 2 models, and would train the 10- and 20-epoch
models apart from the 30-epoch one of which they are checkpoints.
"""

import io
from pathlib import Path
from typing import Any

import keras_tuner
import numpy as np
from etils import epath
from tfx import components, types
from tfx.components.tuner import executor
from tfx.dsl.components.base import executor_spec
from tfx.proto import trainer_pb2

from ..modules.data.manifest import TRAIN, VALIDATION, Manifest, digest
from ..modules.models.encoder.reading import index_of
from ..modules.models.family import Size
from ..modules.tasks.calibration import HeldOutLogits
from ..modules.text.corpus import Corpus
from ..modules.text.transform_graph import TransformGraph
from ..modules.tuning import choice
from ..modules.tuning.plan import Tuned, tune
from ..modules.tuning.settings import ModelSettings
from .embedder import VECTORS, Vectors
from .step import Artifacts, Properties, Step, config_of, folder, spec, write_json

BEST, RESULTS, HELD_OUT = "best_hyperparameters.txt", "tuner_results.json", "held_out.npz"
SPLIT_ARGUMENTS = {
    "train_args": trainer_pb2.TrainArgs(splits=[TRAIN]),
    "eval_args": trainer_pb2.EvalArgs(splits=[VALIDATION]),
}


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        settings = ModelSettings(**config["model"]).resolved(has_labels=manifest.has_labels)
        train, validation = corpora(inputs)
        store = store_of(train, config, config["trials"] or self._get_tmp_dir())
        tuned = tune(settings, Size.of(manifest), train, validation, store)

        chosen = keras_tuner.HyperParameters()
        chosen.values = {"model": tuned.winner.name, "goal": tuned.goal}
        chosen.values |= tuned.winner.model_dump(mode="json")
        write_json(folder(outputs, "best_hyperparameters") / BEST, chosen.get_config())
        _write_results(tuned, folder(outputs, "tuner_results"))


def corpora(inputs: Artifacts) -> tuple[Corpus, Corpus]:
    """The training rows and the validation rows."""
    examples, graph = folder(inputs, "examples"), TransformGraph(folder(inputs, "transform_graph"))
    vectors = folder(inputs, VECTORS) if inputs.get(VECTORS) else None
    train, validation = (
        Corpus.open(examples, graph, split, vectors=vectors) for split in (TRAIN, VALIDATION)
    )
    return train, validation


def store_of(train: Corpus, config: dict[str, Any], trials: str) -> Path:
    """Stored trials are found again only for the same rows, encoders and code."""
    return Path(trials) / digest(train.lineage, index_of(train.vectors), config["fingerprint"])


def _write_results(tuned: Tuned, target: epath.Path) -> None:
    if not tuned.held_out or not tuned.best:
        return write_json(target / RESULTS, [])
    judged = {"folds": len(tuned.held_out.folds), "held_out_rows": len(tuned.held_out.labels)}
    results = [
        trial.as_json() | judged | {"title": trial.title, "best": trial is tuned.best}
        for trial in tuned.trials
    ]
    write_json(target / RESULTS, results)
    table = io.BytesIO()
    logits = {trial.title: trial.held_out for trial in choice.leaders(tuned.trials)}
    np.savez(table, labels=tuned.held_out.labels, winner=tuned.best.held_out, **logits)
    (target / HELD_OUT).write_bytes(table.getvalue())


def winners_logits(results: epath.Path) -> HeldOutLogits | None:
    """None if there was no trial."""
    if not (results / HELD_OUT).exists():
        return None
    with np.load(io.BytesIO((results / HELD_OUT).read_bytes())) as table:
        return HeldOutLogits(table["winner"], table["labels"])


class Tuner(Step, components.Tuner):
    SPEC_CLASS = spec("Tuner", components.Tuner, optional_inputs={VECTORS: Vectors})
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)

    def __init__(self, custom_config: dict[str, Any], **channels: types.Channel) -> None:
        super().__init__(custom_config, **SPLIT_ARGUMENTS, **channels)
