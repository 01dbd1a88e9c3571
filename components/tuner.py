"""Tuner: TFX's component and artifacts, with our own grid search.

keras-tuner's grid cannot resume, refuses Keras 2 models, and would train the 10- and 20-epoch
models apart from the 30-epoch one of which they are checkpoints.
"""

import io
from pathlib import Path
from typing import Any

import keras_tuner
import numpy as np
from tfx import components, types
from tfx.components.tuner import executor
from tfx.dsl.components.base import executor_spec
from tfx.proto import trainer_pb2

from ..modules.data.manifest import TRAIN, VALIDATION, Manifest, digest
from ..modules.models.family import Size
from ..modules.text.corpus import Corpus
from ..modules.text.transform_graph import TransformGraph
from ..modules.tuning import choice
from ..modules.tuning.held_out import HeldOut
from ..modules.tuning.search import Search
from ..modules.tuning.settings import ModelSettings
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
        candidates = settings.candidates(Size.of(manifest))
        winner, results = candidates[0], []
        if settings.tune or winner.needs_validation:
            store = config["trials"] or self._get_tmp_dir()
            search = open_search(inputs, config, store, settings.seed, settings.goal)
            trials = search.run(candidates)
            best = choice.best(trials)
            winner, results = best.final, [t.as_json() | {"best": t is best} for t in trials]
            table = io.BytesIO()
            logits = {trial.model: trial.held_out for trial in choice.leaders(trials)}
            np.savez(table, labels=search.held_out.labels, **logits)
            (folder(outputs, "tuner_results") / HELD_OUT).write_bytes(table.getvalue())

        chosen = keras_tuner.HyperParameters()
        chosen.values = {"model": winner.name, **winner.model_dump(mode="json")}
        write_json(folder(outputs, "best_hyperparameters") / BEST, chosen.get_config())
        write_json(folder(outputs, "tuner_results") / RESULTS, results)


def open_search(
    inputs: Artifacts, config: dict[str, Any], store: str, seed: int, goal: str
) -> Search:
    """Stored trials are found again only for the same encoded rows and the same code."""
    examples, graph = folder(inputs, "examples"), TransformGraph(folder(inputs, "transform_graph"))
    train, validation = (Corpus.open(examples, graph, split) for split in (TRAIN, VALIDATION))
    key = digest(train.lineage, config["fingerprint"])
    return Search(HeldOut.validation(train, validation), seed, goal, Path(store) / key)


class Tuner(Step, components.Tuner):
    SPEC_CLASS = spec("Tuner", components.Tuner)
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)

    def __init__(self, custom_config: dict[str, Any], **channels: types.Channel) -> None:
        super().__init__(custom_config, **SPLIT_ARGUMENTS, **channels)
