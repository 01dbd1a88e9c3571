"""Runs one task through TFX's own entry point, with its input adapted.

TFX's is written for Vertex AI. Open-source Kubeflow's launcher gives addresses that TensorFlow
cannot open, inputs without types, and an output for its logs that TFX has no class for.
"""

import argparse
import copy
import json
from pathlib import Path
from typing import Any

import yaml
from etils import epath

from ..components.embedder import Vectors
from ..components.report import RunReport
from ..components.reviewer import Review
from . import display, preflight

Message = dict[str, Any]
_OWN_TYPES = {kind.TYPE_NAME: kind for kind in (Review, RunReport, Vectors)}


def run_task(options: argparse.Namespace, beam: list[str], scratch: Path) -> None:
    given = json.loads(options.json_serialized_invocation_args)
    task = copy.deepcopy(given)
    inputs, outputs = task["inputs"], task["outputs"]
    if preflight.CONFIG in inputs.get("parameterValues", {}):
        inputs["parameterValues"] = preflight.settled(inputs["parameterValues"])
    if options.path:
        answer: Path | epath.Path = Path(outputs["outputFile"])
        _use_local_paths(task, options.path, scratch)
    else:
        # On Vertex AI. TFX keeps its scratch files beside this one, for Beam's workers too.
        outputs["outputFile"] = _in_bucket(outputs["outputFile"])
        answer = epath.Path(outputs["outputFile"])
    own = _set_aside_kubeflows_outputs(outputs["artifacts"])
    _restore_types(task, json.loads(options.json_serialized_inputs_spec_args))

    result = _run_tfx(task, options, beam)
    for key in result["artifacts"]:
        # The launcher takes this address for its own, and skips the upload of a local one.
        _only(result["artifacts"][key])["uri"] = _only(given["outputs"]["artifacts"][key])["uri"]
    if display.PAGE in own:
        report, page = _only(outputs["artifacts"]["report"]), _only(own[display.PAGE])
        shown = display.publish(epath.Path(report["uri"]), epath.Path(page["uri"]))
        for key, metadata in shown.items():
            uri = _only(given["outputs"]["artifacts"][key])["uri"]
            result["artifacts"][key] = {"artifacts": [{"uri": uri, "metadata": metadata}]}
    answer.parent.mkdir(parents=True, exist_ok=True)
    answer.write_text(json.dumps(result, allow_nan=False))


def _use_local_paths(task: Message, paths: list[str], scratch: Path) -> None:
    """The launcher does all the traffic with the store, so the image needs no client for it."""
    for number, option in enumerate(paths):
        name, _, text = option.partition("=")
        side, key, path = *name.split(".", 1), Path(text)
        # The launcher makes only an output's parent, and an empty folder is lost in the store.
        (path.parent if key in display.OUTPUTS else path).mkdir(parents=True, exist_ok=True)
        # Through a link, because etils takes the launcher's /s3/ for s3://.
        link = scratch / str(number)
        link.symlink_to(path.parent)
        _only(task[side]["artifacts"][key])["uri"] = str(link / path.name)
    task["outputs"]["outputFile"] = str(scratch / "task" / "output.json")


def _set_aside_kubeflows_outputs(outputs: Message) -> Message:
    """TFX would try to import `system.Artifact`, the type of `executor-logs`, and the like."""
    titles = {key: _only(output)["type"].get("schemaTitle", "") for key, output in outputs.items()}
    return {key: outputs.pop(key) for key, title in titles.items() if title.startswith("system.")}


def _restore_types(task: Message, declared: Message) -> None:
    for key, artifacts in task["inputs"].get("artifacts", {}).items():
        _only(artifacts)["type"] = declared["artifacts"][key]["artifactType"]
    both = [*task["inputs"].get("artifacts", {}).values(), *task["outputs"]["artifacts"].values()]
    for artifact in map(_only, both):
        # TFX allows one dot in a custom type's name, and yet imports the class by that name.
        schema = yaml.safe_load(artifact["type"].get("instanceSchema", "{}"))
        if kind := _OWN_TYPES.get(schema.get("title", artifact["type"].get("schemaTitle"))):
            artifact["type"] = {"schemaTitle": f"{kind.__module__}.{kind.__name__}"}


def _run_tfx(task: Message, options: argparse.Namespace, beam: list[str]) -> Message:
    # After `components`, which must choose Keras 2 before TensorFlow is loaded.
    from tfx.orchestration.kubeflow.v2.container import kubeflow_v2_run_executor

    adapted = vars(options) | {"json_serialized_invocation_args": json.dumps(task)}
    kubeflow_v2_run_executor.main((argparse.Namespace(**adapted), beam))
    return json.loads(epath.Path(task["outputs"]["outputFile"]).read_text())


def _in_bucket(path: str) -> str:
    return "gs://" + path.removeprefix("/gcs/") if path.startswith("/gcs/") else path


def _only(artifacts: Message) -> Message:
    [artifact] = artifacts["artifacts"]
    return artifact
