"""ExampleValidator that can stop a run.

TFX's own only writes its findings down, and checks the data against a schema of the same data.
This one also compares with the profile stored in the card of the version in service.
"""

from typing import Any

from tensorflow_metadata.proto.v0 import anomalies_pb2
from tfx import components
from tfx.components.example_validator import executor
from tfx.components.statistics_gen import stats_artifact_utils
from tfx.dsl.components.base import executor_spec
from tfx.types.standard_artifacts import Examples

from ..modules.data import anomalies
from ..modules.data.manifest import SPLITS, TEXT, TRAIN, Manifest
from ..modules.errors import InputError
from ..modules.terminal import say
from ..serving.versions import Versions
from .step import Artifacts, Properties, Step, config_of, folder, spec, split_folder, write_json

FINDINGS = "findings.json"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> Any:
        result = super().Do(inputs, outputs, properties)
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        [train] = (
            stats_artifact_utils.load_statistics(inputs["statistics"][0], TRAIN).proto().datasets
        )
        text = next(feature for feature in train.features if feature.path.step == [TEXT])
        profile = anomalies.profile(manifest, text.string_stats.avg_length)
        card = Versions(config["serving"]).current_card() if config["serving"] else None
        found = anomalies.find(manifest, profile, card and card["data"]["profile"])
        for split in SPLITS:
            written = split_folder(outputs, "anomalies", split) / executor.DEFAULT_FILE_NAME
            for name, info in anomalies_pb2.Anomalies.FromString(
                written.read_bytes()
            ).anomaly_info.items():
                found.append(
                    anomalies.Anomaly(False, f"{split}, {name}: {info.short_description}.")
                )

        if (grave := [a.message for a in found if a.grave]) and not config["force"]:
            raise InputError(f"{' '.join(grave)} If that is intended, run again with --force.")
        for anomaly in found:
            say(f"warning: {anomaly.message}")
        findings = {"profile": profile, "anomalies": [anomaly._asdict() for anomaly in found]}
        write_json(folder(outputs, "anomalies") / FINDINGS, findings)
        return result


class ExampleValidator(Step, components.ExampleValidator):
    SPEC_CLASS = spec(
        "ExampleValidator", components.ExampleValidator, inputs={"examples": Examples}
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
