"""Trainer: TFX's component and artifacts, fitting the winner and exporting it.

TFX's own hands a `run_fn` a fixed set of inputs, which has no place for vectors or held-out scores.
"""

from typing import Any

from etils import epath
from tfx import components, types
from tfx.components.trainer import executor
from tfx.dsl.components.base import executor_spec
from tfx.types.standard_artifacts import TunerResults
from tfx.utils import path_utils

from ..modules.data.manifest import Manifest
from ..modules.models.blend import family_of
from ..modules.models.sureness import SureRule
from ..modules.report.telling_words import telling_words
from ..modules.text.familiarity import Familiarity
from ..modules.tuning import final_fit
from ..serving.export import Trained, export
from .embedder import VECTORS, Vectors
from .step import Artifacts, Properties, Step, config_of, folder, read_json, spec, write_json
from .tuner import BEST, SPLIT_ARGUMENTS, corpora, winners_logits

TRAINING, TELLING_WORDS = "training.json", "telling_words.json"
# An encoder takes milliseconds for each word that is tried.
_WORDS_TRIED, _WORDS_TRIED_BY_ENCODERS = 3000, 400


class Executor(executor.GenericExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, (train, validation) = config_of(properties), corpora(inputs)
        settings = read_json(folder(inputs, "hyperparameters") / BEST)["values"]
        name, goal = settings.pop("model"), settings.pop("goal")
        tried = winners_logits(folder(inputs, "tuner_results"))
        family, predictor, curve, held_out = final_fit.fit(
            family_of(name, settings),
            train,
            validation,
            tried,
            seed=config["seed"],
            goal=goal,
            is_student=Manifest.load(folder(inputs, "examples")).is_student,
        )
        # The validation rows had no part in the vocabulary.
        familiarity = Familiarity.of(len(train.graph.words), validation.batches())
        decision = train.task.decision(held_out, family.calibration)
        sure = SureRule.fit(decision, held_out, config["precision"], familiarity)

        served = path_utils.serving_model_dir(str(folder(outputs, "model")))
        trained = Trained(
            family, config["seed"], goal, train.task.name, train.classes, predictor, decision, sure
        )
        export(trained, epath.Path(served))
        logs = folder(outputs, "model_run")
        write_json(logs / TRAINING, {"curve": curve, **family.coverage(validation)})
        teller = predictor.first_stage or predictor
        words = train.graph.words[: _WORDS_TRIED_BY_ENCODERS if teller.encoders else _WORDS_TRIED]
        telling = telling_words(words, train.classes, teller.score, train.task.name)
        write_json(logs / TELLING_WORDS, telling)
        final_fit.write_tensorboard_logs(str(logs), curve)


class Trainer(Step, components.Trainer):
    SPEC_CLASS = spec(
        "Trainer",
        components.Trainer,
        inputs={"tuner_results": TunerResults},
        optional_inputs={VECTORS: Vectors},
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)

    def __init__(self, custom_config: dict[str, Any], **channels: types.Channel) -> None:
        super().__init__(custom_config, **SPLIT_ARGUMENTS, **channels)
