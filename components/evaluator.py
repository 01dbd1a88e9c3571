"""Evaluator: scores the exported model and its rivals, runs TFMA, and blesses by the gate.

TFX's own takes its baseline from the metadata store, which forgets and which Kubeflow cannot
query, rather than from what is in service. It also matches classes by position, not by name.
"""

from etils import epath
from tfx import components
from tfx.components.evaluator import constants, executor
from tfx.dsl.components.base import executor_spec
from tfx.types.standard_artifacts import ExampleAnomalies
from tfx.utils import path_utils

from ..modules.data import baseline, training_record
from ..modules.data.census import Census
from ..modules.data.manifest import TRAIN, VALIDATION, Manifest
from ..modules.evaluation import gate, metrics, near_copies, predictions, views
from ..modules.evaluation.card import goal_of
from ..modules.evaluation.checks import FLOORS
from ..modules.evaluation.decision import Findings, Overrides, decide
from ..modules.evaluation.scores import IN_SERVICE
from ..modules.evaluation.settings import GateSettings
from ..modules.evaluation.sure_check import sure_precision
from ..modules.monitoring import traffic
from ..serving.classifier import Classifier
from ..serving.rivals import load_rivals
from ..serving.versions import EXTRAS, Versions
from .example_validator import FINDINGS
from .scoring import Scoring
from .step import Artifacts, Properties, Step, config_of, folder, read_json, spec, write_json

DECISION, SCORES = "decision.json", "scores.json"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, examples = config_of(properties), folder(inputs, "examples")
        settings = GateSettings(**config["gate"] | {key: properties[key] for key in FLOORS})
        manifest = Manifest.load(examples)
        findings: Findings = read_json(folder(inputs, "anomalies") / FINDINGS)
        model = Classifier(path_utils.serving_model_path(str(folder(inputs, "model"))))
        versions = Versions(config["serving"])
        in_service = versions.in_service
        rivals, earlier = load_rivals(versions, in_service, model, examples, manifest)

        evaluation = folder(outputs, "evaluation")
        scoring = Scoring(examples, manifest, model, earlier)
        if config["local"]:
            predictions.save(scoring.here(), evaluation)
        else:
            scratch = epath.Path(self._get_tmp_dir())
            predictions.save(scoring.on_beam(self._make_beam_pipeline(), scratch), evaluation)
        table = predictions.load(evaluation)
        near = near_copies.examine(examples, manifest, findings["profile"]["mean_text_bytes"])
        scores = metrics.compute(
            views.views(table, rivals.by_column.get(IN_SERVICE), near),
            manifest.slices,
            settings.min_slice_rows,
            self._make_beam_pipeline(),
            str(evaluation),
            manifest.task,
        )
        write_json(evaluation / SCORES, {"scores": scores, "near_copies": near_copies.share(near)})

        goal = goal_of(model.card)
        checks = gate.judge(settings, goal, table, scores, rivals, manifest.strays, manifest.task)
        checks += sure_precision(model.card, table)
        checks += gate.must_pass(settings, model, manifest.rename)
        decision = decide(
            model.card,
            manifest,
            findings,
            scores,
            checks,
            Overrides(config["force"], config["allow"]),
            in_service=in_service,
            best_version=gate.best_version(goal, table, rivals),
        )
        write_json(folder(outputs, "blessing") / DECISION, decision)
        if decision["blessed"]:
            extras = folder(outputs, "blessing") / EXTRAS
            _write_extras(inputs, model.classes, extras)
            write_json(extras / traffic.FILE_NAME, traffic.of_test_rows(table))
        _mark(outputs, blessed=decision["blessed"])


def _write_extras(inputs: Artifacts, classes: list[str], extras: epath.Path) -> None:
    """What the Pusher adds to the version, for later runs to compare with."""
    extras.mkdir(exist_ok=True)
    trained_on = Census.read(folder(inputs, "examples"), (TRAIN, VALIDATION), classes)
    record = training_record.TrainingRecord.of(trained_on)
    (extras / training_record.FILE_NAME).write_bytes(record.to_bytes())
    for name in (baseline.SCHEMA, baseline.STATISTICS):
        (extras / name).write_bytes((folder(inputs, "anomalies") / name).read_bytes())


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
