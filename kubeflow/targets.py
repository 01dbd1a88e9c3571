"""What Kubeflow and Vertex AI each need of a config, checked before TFX is loaded."""

import re

from ..modules.errors import InputError
from ..pipeline.beam_options import has_worker_image, remote_runner
from ..pipeline.config import Config
from .placeholders import check_plain

KUBEFLOW, VERTEX = "kubeflow", "vertex"
_STORES = {KUBEFLOW: ("minio://", "s3://", "gs://"), VERTEX: ("gs://",)}


def check(config: Config, image: str, target: str) -> None:
    """The data is the cluster's to read, so its checks wait for the first task."""
    if not config.data.address:
        raise InputError(
            "Name the DATA to learn from: a path on the volume, a remote address, tfds:NAME or "
            "`sample`. A run can name other data."
        )
    if not re.fullmatch(r"[A-Za-z0-9][\w.:/@-]*", image, re.ASCII):
        raise InputError(f"{image!r} is not an image. Name one as REGISTRY/textmill:TAG.")
    root, folder = config.pipeline_root, config.kubeflow.folder
    for name, text in (
        ("DATA", config.data.address),
        ("kubeflow.folder", folder),
        ("pipeline_root", root or ""),
        *(("beam", option) for option in config.beam),
    ):
        check_plain(name, text)
    if root and not root.startswith(_STORES[target]):
        stores = " or ".join(_STORES[target])
        raise InputError(f"On {target}, pipeline_root must start with {stores}, unlike {root!r}.")
    if target == VERTEX and not folder.startswith("/gcs/"):
        raise InputError(
            "Vertex AI mounts buckets, not volumes. Add --set kubeflow.folder=/gcs/BUCKET/FOLDER."
        )
    _check_beam(config.beam, target)


def _check_beam(options: tuple[str, ...], target: str) -> None:
    for option in options:
        if not option.startswith("--") or option == "--runner":
            raise InputError(f"Write each of Beam's options as --NAME=VALUE, unlike {option!r}.")
    runner = remote_runner(options)
    if runner and target == KUBEFLOW:
        raise InputError(
            f"Beam's {runner} cannot reach the artifacts, which Kubeflow copies into each "
            "step's pod. Remove that option and raise kubeflow.cpu, or use --target vertex."
        )
    if runner and not has_worker_image(options):
        raise InputError(
            f"The workers of Beam's {runner} need an image with Beam's entry point. Build one with "
            "`docker build -f kubeflow/Dockerfile --target worker`, and add "
            "--sdk_container_image=IMAGE to `beam`."
        )
