"""A stand-in for Kubeflow's driver and launcher, which runs a compiled file task by task.

It follows kubeflow/pipelines 2.17, whose files under backend/src/v2 the comments name. Each task
gets a fresh process and a fresh folder in place of a pod, and artifacts only through a store.
"""

import json
import re
import shutil
import subprocess
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path

import yaml
from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2 as protos

DEFAULT_ROOT = "minio://mlpipeline/v2/artifacts"
LOCAL_FOLDERS = {"minio": "minio", "s3": "s3", "gs": "gcs"}


@dataclass
class Task:
    status: int
    log: str
    # What the metadata store holds for each output: `type`, `uri` and `metadata`.
    outputs: dict = field(default_factory=dict)
    seconds: float = 0.0


def load(file):
    """Parses as strictly as the API server, and returns the spec and its Kubernetes part."""
    spec, *platforms = yaml.safe_load_all(file.read_text())
    json_format.ParseDict(spec, protos.PipelineSpec())
    json_format.ParseDict(spec["deploymentSpec"], protos.PipelineDeploymentConfig())
    assert spec["schemaVersion"] == "2.1.0"
    # Argo's rule for the names that the compiler hands it unchanged.
    assert all(re.fullmatch("[a-zA-Z0-9][-a-zA-Z0-9]*", t) for t in spec["root"]["dag"]["tasks"])
    for platform in platforms:
        json_format.ParseDict(platform, protos.PlatformSpec())
        return spec, platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    return spec, {}


class Cluster:
    """`images` gives each image's environment variables, and `volumes` each claim's folder."""

    def __init__(self, folder, images, volumes):
        self.folder, self.images, self.volumes = folder, images, volumes
        self.store = {}

    def run(self, file, parameters=None, *, root=DEFAULT_ROOT):
        """The tasks that ran, by name. Skipped ones, and those after a failed one, are left out."""
        tasks, done = load(file)[0]["root"]["dag"]["tasks"], {}
        needs = {name: task.get("dependentTasks", []) for name, task in tasks.items()}
        for name in TopologicalSorter(needs).static_order():
            ready = all(other in done and done[other].status == 0 for other in needs[name])
            if ready and _is_triggered(tasks[name], done):
                began = time.perf_counter()
                done[name] = self.run_task(file, name, done, parameters, root=root)
                done[name].seconds = time.perf_counter() - began
        return done

    def run_task(self, file, name, done, parameters=None, *, root=DEFAULT_ROOT):
        spec, kubernetes = load(file)
        task = spec["root"]["dag"]["tasks"][name]
        component = spec["components"][task["componentRef"]["name"]]
        label = component["executorLabel"]
        container = spec["deploymentSpec"]["executors"][label]["container"]
        pod = self.folder / f"pod-{uuid.uuid4().hex}"
        (pod / "tmp").mkdir(parents=True)
        given = {
            "inputs": _inputs(spec, task, done, parameters or {}),
            "outputs": _outputs(component, f"{root}/{name}/{uuid.uuid4()}", pod),
        }
        try:
            with self._mounted(kubernetes.get(label, {}).get("pvcMount", [])):
                return self._launch(container, given, pod)
        finally:
            shutil.rmtree(pod)

    @contextmanager
    def _mounted(self, mounts):
        for mount in mounts:
            Path(mount["mountPath"]).symlink_to(self.volumes[mount["constant"]])
        try:
            yield
        finally:
            for mount in mounts:
                Path(mount["mountPath"]).unlink()

    def _launch(self, container, given, pod):
        """component/launcher_v2.go."""
        for artifact in _each(given["inputs"]).values():
            self.download(artifact["uri"], _local(artifact["uri"], pod))
        outputs = _each(given["outputs"])
        for artifact in outputs.values():
            _local(artifact["uri"], pod).parent.mkdir(parents=True, exist_ok=True)
        process = subprocess.run(
            [_filled(word, given, pod) for word in container["command"] + container["args"]],
            env=self.images[container["image"]] | {"HOME": str(pod), "TMPDIR": str(pod / "tmp")},
            cwd=pod,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if process.returncode:
            return Task(process.returncode, process.stdout)

        answer, file = protos.ExecutorOutput(), Path(given["outputs"]["outputFile"])
        if file.exists():
            json_format.Parse(file.read_text(), answer)
        for key, artifact in _each(json_format.MessageToDict(answer)).items():
            outputs[key] |= {
                part: artifact[part] for part in ("uri", "metadata") if part in artifact
            }
        for artifact in outputs.values():
            # For an address that it does not know, the launcher only warns.
            if path := _local(artifact["uri"], pod):
                self._upload(path, artifact["uri"])
        return Task(0, process.stdout, {key: _recorded(key, a) for key, a in outputs.items()})

    def download(self, uri, path):
        for key, content in self.store.items():
            if key == uri or key.startswith(f"{uri}/"):
                file = Path(f"{path}{key.removeprefix(uri)}")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)

    def _upload(self, path, uri):
        for file in filter(Path.is_file, (path, *path.rglob("*"))):
            self.store[uri + str(file).removeprefix(str(path))] = file.read_bytes()


def _is_triggered(task, done):
    """expression/expression.go, for the one form of condition that its tests and our spec share."""
    if not (condition := task.get("triggerPolicy", {}).get("condition")):
        return True
    form = r"inputs\.artifacts\['(\w+)'\]\.artifacts\[0\]\.metadata\['(\w+)'\] == '(\w+)'"
    key, name, value = re.fullmatch(form, condition).groups()
    return _made(task["inputs"]["artifacts"][key], done)["metadata"][name] == value


def _made(source, done):
    producer = source["taskOutputArtifact"]
    return done[producer["producerTask"]].outputs[producer["outputArtifactKey"]]


def _inputs(spec, task, done, parameters):
    """driver/resolve.go. An input's type is always empty."""
    declared = spec["root"]["inputDefinitions"]["parameters"]
    chosen = {name: p["defaultValue"] for name, p in declared.items()} | parameters
    values, artifacts = {}, {}
    for key, source in task["inputs"].get("parameters", {}).items():
        name = source.get("componentInputParameter")
        values[key] = _floats(chosen[name] if name else source["runtimeValue"]["constant"])
    for key, source in task["inputs"].get("artifacts", {}).items():
        artifacts[key] = {"artifacts": [_made(source, done) | {"type": {"instanceSchema": ""}}]}
    inputs = {"parameterValues": values, "artifacts": artifacts}
    return {part: content for part, content in inputs.items() if content}


def _outputs(component, task_root, pod):
    """provisionOutputs in driver/driver.go."""
    declared = component.get("outputDefinitions", {}).get("artifacts", {})
    types = {key: output["artifactType"] for key, output in declared.items()}
    types["executor-logs"] = {"schemaTitle": "system.Artifact"}
    return {
        "artifacts": {
            key: {"artifacts": [{"name": key, "uri": f"{task_root}/{key}", "type": kind}]}
            for key, kind in types.items()
        },
        "outputFile": str(_local(task_root, pod) / "output_metadata.json"),
    }


def _filled(word, given, pod):
    """The whole input goes in first, so a placeholder inside a parameter is filled in too."""
    word = word.replace("{{$}}", json.dumps(given))
    for side in ("inputs", "outputs"):
        for key, artifact in _each(given[side]).items():
            placeholder = "{{$." + side + f".artifacts['{key}'].path" + "}}"
            word = word.replace(placeholder, str(_local(artifact["uri"], pod)))
    return word


def _recorded(key, artifact):
    """metadata/converter.go, and RecordArtifact in metadata/client.go."""
    metadata = {"display_name": key, "store_session_info": "{}"}
    for name, value in artifact.get("metadata", {}).items():
        assert value is not None, f"the launcher fails on the null in {name}"
        wrapper = {dict: "struct", list: "list"}.get(type(value))
        metadata[name] = {wrapper: value} if wrapper else _floats(value)
    kind = artifact["type"]
    title = kind.get("schemaTitle") or yaml.safe_load(kind["instanceSchema"])["title"]
    return {"name": str(id(artifact)), "type": title, "uri": artifact["uri"], "metadata": metadata}


def _local(uri, pod):
    scheme, _, rest = uri.partition("://")
    return pod / LOCAL_FOLDERS[scheme] / rest if scheme in LOCAL_FOLDERS else None


def _each(side):
    return {key: listed["artifacts"][0] for key, listed in side.get("artifacts", {}).items()}


def _floats(value):
    return float(value) if isinstance(value, int) else value
