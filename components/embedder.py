"""Embedder: each training row's vectors from each encoder that the Tuner will try, on Beam."""

import io

import numpy as np
from etils import epath
from tfx import types
from tfx.dsl.components.base import base_beam_executor, executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types.standard_artifacts import Examples

from ..modules.data import shards, unlabelled
from ..modules.data.manifest import PROVISIONAL, TEXT, TRAIN, VALIDATION, Manifest
from ..modules.errors import InputError
from ..modules.models.encoder import hub
from ..modules.models.encoder.reading import INDEX
from ..modules.models.family import Size
from ..modules.terminal import say
from ..modules.tuning.settings import AUTO, ModelSettings
from .step import Artifacts, Properties, Step, config_of, folder, spec, split_folder, write_json
from .vectors import VECTORS, filled_cache


class Vectors(types.Artifact):
    # TFX's Kubeflow compiler takes only `namespace.Name`.
    TYPE_NAME = "textmill.Vectors"


class Executor(base_beam_executor.BaseBeamExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        settings = ModelSettings(**config["model"]).resolved(has_labels=manifest.has_labels)
        splits = (split_folder(inputs, "examples", split) for split in (TRAIN, VALIDATION))
        files = [path for split in splits for path in shards.paths(split)]
        artifact, index = folder(outputs, VECTORS), {}
        size, texts = Size.of(manifest), []
        if any(getattr(family, "self_training", False) for family in settings.candidates(size)):
            texts = unlabelled.to_learn_from(folder(inputs, "ingested"))
        more = [epath.Path(self._get_tmp_dir()) / "unlabelled.parquet"] if texts else []
        for path in more:
            shards.write(path, [{TEXT: shards.strings(texts)}])
        readings = list(settings.readings(size))
        # An encoder may be read in several ways, and each try at a download may wait and warn.
        names = dict.fromkeys(reading.encoder for reading in readings)
        fetched = {name: _fetch(name, settings) for name in names}
        for reading in readings:
            if not (pretrained := fetched[reading.encoder]):
                (artifact / PROVISIONAL).write_text("")
                continue
            cache = filled_cache(self, reading, pretrained, files + more, config)
            for shard in files:
                vectors = cache.vectors_of(list(shards.texts([shard], TEXT)))
                _save(reading.path_in(artifact, shard), vectors)
            if texts:
                _save(reading.unlabelled_path_in(artifact), cache.vectors_of(texts))
            index[reading.key] = pretrained.provenance
        write_json(artifact / INDEX, index)


def _save(path: epath.Path, vectors: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Through memory, since NumPy cannot write to a bucket's file.
    np.save(content := io.BytesIO(), vectors)
    path.write_bytes(content.getvalue())


def _fetch(name: str, settings: ModelSettings) -> hub.Pretrained | None:
    """Only `auto` can go on without an encoder, and not past a name that the user got wrong."""
    try:
        return hub.find(name)
    except hub.Unavailable as error:
        if settings.name != AUTO or (error.refused and settings.chooses("encoder")):
            raise InputError(
                f"{error} Check its name and the network, or name a folder that holds it as "
                "model.settings.encoder."
            ) from error
        say(
            f"note: {error} `auto` goes on without this pretrained encoder, "
            "and will try again in the next run."
        )
        return None


class Embedder(Step, BaseBeamComponent):
    SPEC_CLASS = spec(
        "Embedder", inputs={"examples": Examples, "ingested": Examples}, outputs={VECTORS: Vectors}
    )
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)
