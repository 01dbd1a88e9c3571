"""Report: summary.json, report.html and a sample to label, for a rejected model too."""

from tfx import types
from tfx.dsl.components.base import base_executor, executor_spec
from tfx.types import standard_artifacts as standard

from ..modules.data.manifest import Manifest
from ..modules.evaluation import predictions
from ..modules.report import details, files, summary
from .evaluator import DECISION, SCORES
from .example_validator import FINDINGS
from .pusher import OUTCOME
from .step import Artifacts, Properties, Step, folder, read_json, spec
from .trainer import TELLING_WORDS, TRAINING
from .tuner import RESULTS


class RunReport(types.Artifact):
    # TFX's Kubeflow compiler takes only `namespace.Name`.
    TYPE_NAME = "textmill.RunReport"


class Executor(base_executor.BaseExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        manifest = Manifest.load(folder(inputs, "examples"))
        scored = read_json(folder(inputs, "evaluation") / SCORES)
        summarised = summary.summarise(
            manifest,
            anomalies=read_json(folder(inputs, "anomalies") / FINDINGS)["anomalies"],
            trials=read_json(folder(inputs, "tuner_results") / RESULTS),
            training=read_json(folder(inputs, "model_run") / TRAINING),
            scores=scored["scores"],
            near_copies=scored["near_copies"],
            decision=read_json(folder(inputs, "blessing") / DECISION),
            outcome=read_json(folder(inputs, "pushed_model") / OUTCOME),
        )
        table = predictions.load(folder(inputs, "evaluation"))
        detailed = details.gather(table, folder(inputs, "examples"), manifest)
        detailed["telling_words"] = read_json(folder(inputs, "model_run") / TELLING_WORDS)
        files.write(folder(outputs, "report"), summarised, detailed)


class Report(Step):
    SPEC_CLASS = spec(
        "Report",
        inputs={
            "examples": standard.Examples,
            "anomalies": standard.ExampleAnomalies,
            "tuner_results": standard.TunerResults,
            "model_run": standard.ModelRun,
            "evaluation": standard.ModelEvaluation,
            "blessing": standard.ModelBlessing,
            "pushed_model": standard.PushedModel,
        },
        outputs={"report": RunReport},
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
