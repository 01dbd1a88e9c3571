"""Compiles the graph with TFX's Kubeflow runner, and adds what that runner leaves out."""

import json
from copy import deepcopy
from typing import Any

from tfx.orchestration.data_types import RuntimeParameter
from tfx.orchestration.kubeflow.v2 import kubeflow_v2_dag_runner as runner
from tfx.orchestration.pipeline import Pipeline

from ..pipeline import graph
from ..pipeline.beam_options import beam_options
from ..pipeline.config import Config
from ..pipeline.kubeflow_settings import KubeflowSettings
from . import display, placeholders, preflight, verdict
from .job import ENTRY_POINT
from .targets import KUBEFLOW, VERTEX

Spec = dict[str, Any]
_TRAINING = ("Embedder", "Tuner", "Trainer")
_GPUS = {KUBEFLOW: "nvidia.com/gpu", VERTEX: "NVIDIA_TESLA_T4"}


def compile_pipeline(config: Config, image: str, target: str) -> list[Spec]:
    """The YAML documents, for a config that `targets.check` has passed."""
    spec = _from_tfx(config, image, target)
    if config.pipeline_root:
        spec["defaultPipelineRoot"] = config.pipeline_root
    # TFX keeps the defaults in a job around the spec, which Kubeflow does not take.
    for name, value in graph.run_parameters(config).items():
        _run_parameters(spec)[name] |= {"defaultValue": value, "isOptional": True}
    _add_preflight(spec, config)
    _outputs(spec, "Report").update(
        {key: {"artifactType": _type(title)} for key, title in display.OUTPUTS.items()}
    )
    for step, task in _tasks(spec).items():
        _escape_config(task)
        _set_up_container(spec, step, config.kubeflow, target)
    mounts = _mounts(spec, config.kubeflow)
    _add_verdict(spec, image)
    for task in _tasks(spec).values():
        # Kubeflow's cache key covers neither the data's content nor the serving folder.
        task["cachingOptions"] = {"enableCache": False}
    return [spec, mounts] if target == KUBEFLOW else [spec]


def _from_tfx(config: Config, image: str, target: str) -> Spec:
    steps = graph.build(
        config,
        serving=f"{config.kubeflow.folder}/serving",
        # The Tuner needs a local folder, and on Vertex AI its scratch folder is in the bucket.
        trials="/tmp/textmill-trials" if target == VERTEX else None,
        # On the volume, so that a text is encoded and labelled once for all runs.
        vectors=f"{config.kubeflow.folder}/cache/vectors",
        answers=f"{config.kubeflow.folder}/cache/answers",
        parameter=lambda name, value: RuntimeParameter(name, ptype=type(value)),
    )
    pipeline = Pipeline(
        pipeline_name=config.kubeflow.name,
        pipeline_root=config.pipeline_root or "",
        components=steps,
        beam_pipeline_args=[*beam_options(config.beam)],
    )
    settings = runner.KubeflowV2DagRunnerConfig(
        default_image=image,
        default_commands=["python", "-m", ENTRY_POINT],
        use_pipeline_spec_2_1=True,
    )
    return runner.KubeflowV2DagRunner(settings).run(pipeline, write_out=False)["pipelineSpec"]


def _add_preflight(spec: Spec, config: Config) -> None:
    """The first task also gets the whole config and every run parameter, to check them."""
    declared = spec["components"]["ExampleGen"]["inputDefinitions"]["parameters"]
    given = _tasks(spec)["ExampleGen"]["inputs"]["parameters"]
    for name, parameter in _run_parameters(spec).items():
        declared[name] = {"parameterType": parameter["parameterType"]}
        given[name] = {"componentInputParameter": name}
    whole = json.dumps(config.model_dump(mode="json", exclude={"workspace"}))
    declared[preflight.CONFIG] = {"parameterType": "STRING"}
    given[preflight.CONFIG] = {"runtimeValue": {"constant": placeholders.escaped_json(whole)}}


def _escape_config(task: Spec) -> None:
    if parameter := task["inputs"].get("parameters", {}).get("custom_config"):
        value = parameter["runtimeValue"]
        value["constant"] = placeholders.escaped_json(value["constant"])


def _set_up_container(spec: Spec, step: str, settings: KubeflowSettings, target: str) -> None:
    container = _container(spec, step)
    container["resources"] = _resources(settings, step, target)
    container["args"].append(f"--folder={settings.folder}")
    if "accelerator" in container["resources"]:
        container["args"].append("--needs_gpu")
    if target == KUBEFLOW:
        container["args"] += _local_paths(spec, step)


def _local_paths(spec: Spec, step: str) -> list[str]:
    """Where the launcher downloads each input to, and uploads each output from."""
    inputs = spec["components"][step]["inputDefinitions"].get("artifacts", {})
    return [
        f"--path={side}.{key}={placeholders.path(side, key)}"
        for side, keys in (("inputs", inputs), ("outputs", _outputs(spec, step)))
        for key in sorted(keys)
    ]


def _resources(settings: KubeflowSettings, step: str, target: str) -> Spec:
    """Kubernetes takes a limit as the request too. Every backend reads these, the older fields."""
    limits: Spec = {"cpuLimit": settings.cpu, "memoryLimit": settings.memory_gb}
    if step in _TRAINING:
        own = settings.training
        limits["cpuLimit"] = own.cpu or settings.cpu
        limits["memoryLimit"] = own.memory_gb or settings.memory_gb
        if own.gpus:
            limits["accelerator"] = {"type": own.gpu_type or _GPUS[target], "count": own.gpus}
    return limits


def _mounts(spec: Spec, settings: KubeflowSettings) -> Spec:
    """Kubeflow takes volumes from a second document, which TFX does not write."""
    executors = {
        label: {"pvcMount": [{"constant": settings.volume, "mountPath": settings.folder}]}
        for label in spec["deploymentSpec"]["executors"]
    }
    return {"platforms": {"kubernetes": {"deploymentSpec": {"executors": executors}}}}


def _add_verdict(spec: Spec, image: str) -> None:
    name, label, keys = verdict.TASK, f"{verdict.TASK}_executor", ("report", display.SCORES)
    sources = {
        key: {"taskOutputArtifact": {"producerTask": "Report", "outputArtifactKey": key}}
        for key in keys
    }
    # The API gives a task's state and not its exit code. So this one starts only for a rejected
    # model, and then its failure means a rejection even if its pod was evicted.
    rejected = (
        f"inputs.artifacts['{display.SCORES}'].artifacts[0].metadata['verdict'] == 'rejected'"
    )
    _tasks(spec)[name] = {
        "taskInfo": {"name": name},
        "componentRef": {"name": name},
        "dependentTasks": ["Report"],
        "inputs": {"artifacts": sources},
        "triggerPolicy": {"condition": rejected},
    }
    types = {key: deepcopy(_outputs(spec, "Report")[key]) for key in keys}
    spec["components"][name] = {"executorLabel": label, "inputDefinitions": {"artifacts": types}}
    container = {
        "image": image,
        "command": ["python", "-m", verdict.__name__],
        "args": [placeholders.path("inputs", "report")],
        # A namespace with a quota refuses a pod that states none.
        "resources": {"cpuLimit": 0.5, "memoryLimit": 0.5},
    }
    spec["deploymentSpec"]["executors"][label] = {"container": container}


def _type(title: str) -> Spec:
    return {"schemaTitle": title, "schemaVersion": "0.0.1"}


def _run_parameters(spec: Spec) -> Spec:
    return spec["root"]["inputDefinitions"]["parameters"]


def _tasks(spec: Spec) -> Spec:
    return spec["root"]["dag"]["tasks"]


def _outputs(spec: Spec, step: str) -> Spec:
    return spec["components"][step]["outputDefinitions"]["artifacts"]


def _container(spec: Spec, step: str) -> Spec:
    label = spec["components"][step]["executorLabel"]
    return spec["deploymentSpec"]["executors"][label]["container"]
