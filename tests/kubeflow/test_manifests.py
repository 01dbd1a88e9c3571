"""The manifests and the Dockerfile, against Kubernetes' schemas and the rest of the project."""

import re
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from textmill.pipeline import Config

CHECKOUT = Path(__file__).parents[2]
DEFAULTS = Config().kubeflow


def manifest(name):
    return list(yaml.safe_load_all((CHECKOUT / "kubeflow/manifests" / name).read_text()))


@pytest.mark.parametrize("version", ["1.29", "1.35"])
@pytest.mark.parametrize("name", ["volume.yaml", "shell.yaml", "tf-serving.yaml"])
def test_it_follows_the_published_schema(name, version):
    for resource in manifest(name):
        assert kubernetes_validate.validate(resource, version, strict=True).startswith(version)


def test_the_pods_mount_the_volume_where_the_steps_do():
    [claim], [shell] = manifest("volume.yaml"), manifest("shell.yaml")
    deployment, _ = manifest("tf-serving.yaml")
    assert claim["metadata"]["name"] == DEFAULTS.volume
    for pod in (shell["spec"], deployment["spec"]["template"]["spec"]):
        assert pod["volumes"][0]["persistentVolumeClaim"]["claimName"] == DEFAULTS.volume
        assert pod["containers"][0]["volumeMounts"][0]["mountPath"] == DEFAULTS.folder


def test_both_servers_load_what_pusher_writes_with_the_images_tensorflow():
    [stack] = re.findall(r"ARG TFX=(\S+)", (CHECKOUT / "kubeflow/Dockerfile").read_text())
    pins = (CHECKOUT / f"constraints/tfx-{stack}.txt").read_text()
    [tensorflow] = re.findall(r"^tensorflow==(\d+\.\d+\.)", pins, re.MULTILINE)
    [server] = manifest("tf-serving.yaml")[0]["spec"]["template"]["spec"]["containers"]
    assert f"--model_base_path={DEFAULTS.folder}/serving" in server["args"]
    assert server["image"].startswith(f"tensorflow/serving:{tensorflow}")
    model = manifest("kserve.yaml")[0]["spec"]["predictor"]["model"]
    assert model["storageUri"] == f"pvc://{DEFAULTS.volume}/serving"
    assert model["runtimeVersion"].startswith(tensorflow)


def test_the_workers_image_has_the_entry_point_of_each_stacks_own_beam():
    root = Path(__file__).parents[2]
    dockerfile = (root / "kubeflow/Dockerfile").read_text()
    stages = dict(re.findall(r"_sdk:(\S+) AS beam-(\S+)", dockerfile))
    pinned = {
        re.findall(r"^apache-beam==(\S+)", file.read_text(), re.M)[0]: file.stem.removeprefix(
            "tfx-"
        )
        for file in root.glob("constraints/tfx-*.txt")
    }
    assert stages == pinned
