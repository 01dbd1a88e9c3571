"""The `kubeflow` part of the config. A local run ignores it."""

from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field, NonNegativeInt, field_validator

from ..modules.section import Section

Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
KubernetesName = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]


class TrainingResources(Section):
    """For Embedder, Tuner and Trainer. What is unset is as for the other steps."""

    cpu: Amount | None = None
    memory_gb: Amount | None = None
    gpus: NonNegativeInt = 0
    # Unset: `nvidia.com/gpu` on Kubeflow, `NVIDIA_TESLA_T4` on Vertex AI.
    gpu_type: Annotated[str, Field(pattern=r"^[\w./-]+$")] | None = None


class KubeflowSettings(Section):
    # The pipeline's name in Kubeflow.
    name: KubernetesName = "textmill"
    # The PersistentVolumeClaim for the data and the serving folder. Vertex AI has none.
    volume: KubernetesName = "textmill"
    # Where the steps see that volume; on Vertex AI, /gcs/BUCKET/FOLDER. Relative paths start
    # here, and models are pushed to `serving` in it.
    folder: str = "/mnt/textmill"
    # What each step asks for, and may use.
    cpu: Amount = 2
    memory_gb: Amount = 4
    training: TrainingResources = Field(default_factory=TrainingResources)

    @field_validator("folder")
    @classmethod
    def _is_absolute(cls, folder: str) -> str:
        path = PurePosixPath(folder)
        if not path.is_absolute() or not path.name:
            raise ValueError(f"give an absolute path, such as /mnt/textmill, not {folder!r}")
        return str(path)
