"""Report: summary.json, report.html and the rows to label, for a rejected model too."""

import pandas as pd
from etils import epath
from tfx import types
from tfx.dsl.components.base import base_executor, executor_spec
from tfx.types import standard_artifacts as standard

from ..modules.data.manifest import SPLITS, Manifest
from ..modules.evaluation import predictions
from ..modules.report import details, files, summary
from ..modules.report.summarising import summarise
from ..modules.review import LABEL_NEXT, SUSPECTS, sheets, suspects
from .evaluator import DECISION, SCORES
from .example_validator import FINDINGS
from .pusher import OUTCOME
from .reviewer import CHECKED, NEXT_ROWS, Review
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
        table = predictions.load(folder(inputs, "evaluation"))
        review, doubted = _write_sheets(inputs, table, manifest, folder(outputs, "report"))
        summarised = summarise(
            manifest,
            anomalies=read_json(folder(inputs, "anomalies") / FINDINGS)["anomalies"],
            trials=read_json(folder(inputs, "tuner_results") / RESULTS),
            training=read_json(folder(inputs, "model_run") / TRAINING),
            scores=scored["scores"],
            near_copies=scored["near_copies"],
            decision=read_json(folder(inputs, "blessing") / DECISION),
            outcome=read_json(folder(inputs, "pushed_model") / OUTCOME),
            review=review,
        )
        detailed = details.gather(table, folder(inputs, "examples"), manifest)
        detailed["telling_words"] = read_json(folder(inputs, "model_run") / TELLING_WORDS)
        detailed["suspects"] = details.of_suspects(doubted, manifest.task)
        files.write(folder(outputs, "report"), summarised, detailed)


def _write_sheets(
    inputs: Artifacts, table: pd.DataFrame, manifest: Manifest, report: epath.Path
) -> tuple[summary.Review, list[sheets.Suspect]]:
    next_rows = read_json(folder(inputs, "review") / NEXT_ROWS)
    if next_rows:
        sheets.write(report / LABEL_NEXT, sheets.NextRow, next_rows, manifest.task)
    counts: summary.Review = {"label_next": len(next_rows), "suspects": None}
    if not (checked := read_json(folder(inputs, "review") / CHECKED)):
        return counts, []
    checked = suspects.with_test_rows(checked, table, folder(inputs, "examples"))
    sheets.write(report / SUSPECTS, sheets.Suspect, checked["suspects"], manifest.task)
    rows, wrong_share = checked["rows"], checked["wrong_share"]
    counts["suspects"] = {
        "checked": rows,
        "unchecked": manifest.rows(*SPLITS) - rows,
        "estimated_wrong": None if wrong_share is None else round(wrong_share * rows),
        "listed": len(checked["suspects"]),
    }
    return counts, checked["suspects"]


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
            "review": Review,
        },
        outputs={"report": RunReport},
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
