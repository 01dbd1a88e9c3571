"""Tuner: TFX's component and artifacts, with our own grid search.

keras-tuner's grid cannot resume, refuses Keras 2 models, and would train the 10- and 20-epoch
models apart from the 30-epoch one of which they are checkpoints.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras_tuner
from tfx import components, types
from tfx.components.tuner import executor
from tfx.dsl.components.base import executor_spec

from ..modules.data.manifest import TRAIN, VALIDATION, Manifest, digest
from ..modules.models import name_of
from ..modules.models.settings import ModelSettings
from ..modules.training.corpus import Corpus, size_of
from ..modules.training.search import Search
from .step import Artifacts, Properties, config_of, folder, write_json

BEST, RESULTS = "best_hyperparameters.txt", "tuner_results.json"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        settings = ModelSettings(**config["model"]).resolved(has_labels=manifest.has_labels)
        candidates = settings.candidates(size_of(manifest))
        winner, results = candidates[0], []
        if settings.tune or winner.needs_validation:
            store = config["trials"] or self._get_tmp_dir()
            search = open_search(inputs, config, store, settings.seed, settings.goal)
            trials = search.run(candidates)
            best = search.best(trials)
            winner, results = best.final, [asdict(t) | {"best": t is best} for t in trials]

        chosen = keras_tuner.HyperParameters()
        chosen.values = {"model": name_of(winner), **winner.model_dump(mode="json")}
        write_json(folder(outputs, "best_hyperparameters") / BEST, chosen.get_config())
        write_json(folder(outputs, "tuner_results") / RESULTS, results)


def open_search(
    inputs: Artifacts, config: dict[str, Any], store: str, seed: int, goal: str
) -> Search:
    """Stored trials are found again only for the same encoded rows and the same code."""
    examples, graph = folder(inputs, "examples"), folder(inputs, "transform_graph")
    train, validation = (Corpus.open(examples, graph, split) for split in (TRAIN, VALIDATION))
    key = digest(Manifest.load(examples).lineage, config["fingerprint"])
    return Search(train, validation, seed, goal, Path(store) / key)


class Tuner(components.Tuner):
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)

    def __init__(self, custom_config: dict[str, Any], **channels: types.Channel) -> None:
        search = f"{Search.__module__}.{Search.__name__}"
        super().__init__(tuner_fn=search, custom_config=custom_config, **channels)
