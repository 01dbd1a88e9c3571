"""Evaluator: scores the exported model and its rivals, runs TFMA, and blesses by the gate.

TFX's own takes its baseline from the metadata store, which forgets and which Kubeflow cannot
query, rather than from what is in service. It also matches classes by position, not by name.
"""

from itertools import chain

from tfx import components
from tfx.components.evaluator import constants, executor
from tfx.dsl.components.base import executor_spec
from tfx.types.standard_artifacts import ExampleAnomalies
from tfx.utils import path_utils

from ..modules.data import shards
from ..modules.data.manifest import GOLD, TEST, Manifest
from ..modules.evaluation import card, gate, metrics, predictions
from ..modules.evaluation.settings import GateSettings
from ..modules.terminal import progress
from ..serving.classifier import Classifier
from ..serving.rivals import load_rivals
from ..serving.versions import Versions
from .example_validator import FINDINGS
from .step import (
    Artifacts,
    Properties,
    Step,
    config_of,
    folder,
    read_json,
    spec,
    split_folder,
    write_json,
)

FLOORS = ("min_accuracy", "min_macro_f1", "min_recall", "min_slice_accuracy")
DECISION, SCORES = "decision.json", "scores.json"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        settings = GateSettings(**config["gate"] | {key: properties[key] for key in FLOORS})
        model = Classifier(path_utils.serving_model_path(str(folder(inputs, "model"))))
        versions = Versions(config["serving"])
        in_service = versions.in_service
        rivals, models, was_held_out = load_rivals(versions, in_service, manifest, model)

        evaluation = folder(outputs, "evaluation")
        answers = {name: m.classify for name, m in {predictions.MODEL: model, **models}.items()}
        with progress("scoring", manifest.rows(TEST) + manifest.rows(GOLD)) as bar:
            files = {s: shards.paths(split_folder(inputs, "examples", s)) for s in (TEST, GOLD)}
            parts = (
                predictions.predict(*p, answers, was_held_out, bar.update) for p in files.items()
            )
            predictions.save(chain.from_iterable(parts), evaluation)
        table = predictions.load(evaluation)
        pipeline = self._make_beam_pipeline()
        scores = metrics.compute(
            table, manifest.slices, settings.min_slice_rows, pipeline, str(evaluation)
        )
        write_json(evaluation / SCORES, {"scores": scores})

        must_pass, _ = model.classify(list(settings.must_pass))
        checks = gate.judge(settings, table, scores, rivals, must_pass.tolist())
        findings = read_json(folder(inputs, "anomalies") / FINDINGS)
        passed = all(check.passed for check in checks)
        best = gate.best_version(table, rivals) if passed else None
        blessed = passed or config["force"]
        decision = {
            "blessed": blessed,
            "compared_with": in_service,
            "card": model.card | card.describe(manifest, findings, scores, checks, best),
        }
        write_json(folder(outputs, "blessing") / DECISION, decision)
        _mark(outputs, blessed=blessed)


def _mark(outputs: Artifacts, *, blessed: bool) -> None:
    name = constants.BLESSED_FILE_NAME if blessed else constants.NOT_BLESSED_FILE_NAME
    (folder(outputs, "blessing") / name).write_text("")
    outputs["blessing"][0].set_int_custom_property(
        constants.ARTIFACT_PROPERTY_BLESSED_KEY, int(blessed)
    )


class Evaluator(Step, components.Evaluator):
    """The floors stand apart from the config so that a run can be given them."""

    SPEC_CLASS = spec(
        "Evaluator",
        components.Evaluator,
        inputs={"anomalies": ExampleAnomalies},
        parameters=dict.fromkeys(FLOORS, float),
    )
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)
