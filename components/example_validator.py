"""ExampleValidator that can stop a run.

TFX's own only writes its findings down, and checks the data against a schema of the same data.
This one also compares with the schema and statistics that the version in service keeps.
"""

from collections.abc import Iterator
from typing import Any

from etils import epath
from tensorflow_metadata.proto.v0 import anomalies_pb2
from tfx import components
from tfx.components.example_validator import executor
from tfx.components.statistics_gen import stats_artifact_utils
from tfx.dsl.components.base import executor_spec
from tfx.types.standard_artifacts import Examples

from ..modules.data import anomalies, baseline, changes
from ..modules.data.baseline import Baseline
from ..modules.data.findings import CLASS_COLLAPSED, Anomaly, warning
from ..modules.data.manifest import LABEL, PLACE, SPLITS, TEXT, TRAIN, Manifest
from ..modules.errors import InputError
from ..modules.evaluation.card import Profile, task_name_of
from ..modules.evaluation.checks import allow_options, what_stays
from ..modules.evaluation.decision import Findings
from ..modules.terminal import say
from ..serving.pushed_version import PushedVersion
from ..serving.versions import EXTRAS, Versions
from .step import Artifacts, Properties, Step, config_of, folder, spec, split_folder, write_json

FINDINGS = "findings.json"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> Any:
        result = super().Do(inputs, outputs, properties)
        config, examples = config_of(properties), folder(inputs, "examples")
        manifest = Manifest.load(examples)
        statistics = stats_artifact_utils.load_statistics(inputs["statistics"][0], TRAIN).proto()
        today = Baseline.of(statistics.datasets[0], manifest.counts[TRAIN])
        profile: Profile = {
            "rows": manifest.read,
            "classes": dict(sorted(manifest.class_counts(*SPLITS).items())),
            "mean_text_bytes": round(today.text_bytes, 1),
            "labelled": manifest.rows(*SPLITS),
        }

        found = list(anomalies.find(manifest))
        versions = Versions(config["serving"]) if config["serving"] else None
        in_service = versions.in_service if versions else None
        if versions and in_service is not None and versions.current_card():
            version = PushedVersion(versions, in_service, manifest.rename)
            found += _since(version, examples, manifest, today, profile)
        found += _against_its_own_schema(outputs, manifest)

        stops = [a for a in found if a["grave"] and a["name"] not in config["allow"]]
        if stops and not config["force"]:
            raise InputError(
                f"{' '.join(anomaly['message'] for anomaly in stops)} {what_stays(in_service)} "
                "Correct the data, or if this is intended, run again with "
                f"{allow_options(anomaly['name'] for anomaly in stops)} (or --force)."
            )
        for anomaly in found:
            say(f"warning: {anomaly['message']}")
        findings: Findings = {"profile": profile, "anomalies": found}
        write_json(folder(outputs, "anomalies") / FINDINGS, findings)
        today.save(folder(outputs, "anomalies"))
        return result


def _since(
    version: PushedVersion,
    examples: epath.Path,
    manifest: Manifest,
    today: Baseline,
    profile: Profile,
) -> Iterator[Anomaly]:
    separator = version.card["data"].get("label_separator")
    yield from changes.other_task(manifest, task_name_of(version.card), separator)
    old_profile = version.card["data"]["profile"]
    if not version.card["labeler"]:
        yield from changes.missing_labels(manifest, old_profile)
    for change in changes.find(
        manifest, old_profile["classes"], lambda names: version.trace(examples, manifest, names)
    ):
        # People's first labels are few, and need not have the shares that a labeler gave.
        replaces_labeler = version.card["labeler"] and manifest.has_labels
        if not (replaces_labeler and change["name"] == CLASS_COLLAPSED):
            yield change
    if (before := Baseline.load(version.folder / EXTRAS)) is None:
        today, before = Baseline.of_profile(profile), Baseline.of_profile(old_profile)
    yield from baseline.compare(today, before.renamed(manifest.rename))


def _against_its_own_schema(outputs: Artifacts, manifest: Manifest) -> Iterator[Anomaly]:
    # Of few values, SchemaGen makes a list of the allowed ones. But any text is allowed, and so is
    # any combination of classes.
    free = (TEXT, PLACE, LABEL) if manifest.task == "multi_label" else (TEXT, PLACE)
    for split in SPLITS:
        written = split_folder(outputs, "anomalies", split) / executor.DEFAULT_FILE_NAME
        found = anomalies_pb2.Anomalies.FromString(written.read_bytes())
        for column, info in sorted(found.anomaly_info.items()):
            if column not in free:
                yield warning("schema", f"{split}, {column}: {info.short_description}.")


class ExampleValidator(Step, components.ExampleValidator):
    SPEC_CLASS = spec(
        "ExampleValidator", components.ExampleValidator, inputs={"examples": Examples}
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
