"""Embedder: each training row's vectors from each encoder that the Tuner will try, on Beam."""

from importlib.metadata import version
from typing import Any

import numpy as np
from etils import epath
from tfx import types
from tfx.dsl.components.base import base_beam_executor, executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types.standard_artifacts import Examples

from ..modules.data import shard_jobs, shards
from ..modules.data.manifest import PROVISIONAL, TEXT, TRAIN, VALIDATION, Manifest, digest
from ..modules.errors import InputError
from ..modules.models.encoder import hub, transformer
from ..modules.models.encoder.reading import INDEX, Reading
from ..modules.models.encoder.vector_cache import VectorCache, embed_shard
from ..modules.models.family import Size
from ..modules.terminal import say
from ..modules.tuning.settings import AUTO, ModelSettings
from .step import Artifacts, Properties, Step, config_of, folder, spec, split_folder, write_json

VECTORS = "vectors"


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
        for reading in settings.readings(Size.of(manifest)):
            if not (pretrained := _fetch(reading, settings)):
                (artifact / PROVISIONAL).write_text("")
                continue
            cache = self._filled_cache(reading, pretrained, files, config)
            for shard in files:
                (path := reading.path_in(artifact, shard)).parent.mkdir(parents=True, exist_ok=True)
                with shards.opened(path, "w") as file:
                    np.save(file, cache.vectors_of(list(shards.texts([shard], TEXT))))
            index[reading.key] = pretrained.provenance
        write_json(artifact / INDEX, index)

    def _filled_cache(
        self,
        reading: Reading,
        pretrained: hub.Pretrained,
        files: list[epath.Path],
        config: dict[str, Any],
    ) -> VectorCache:
        # An encoder that cannot be used is refused here, in plain words, rather than on a worker.
        transformer.frozen(pretrained, reading.pieces, reading.prefix)
        key = digest(reading, pretrained.revision, version("textmill"), config["fingerprint"])
        scratch = epath.Path(self._get_tmp_dir()) / key
        cache = VectorCache(epath.Path(config[VECTORS] or scratch) / key, shards.texts(files, TEXT))
        # Remote workers reach the pipeline's root, and may not reach the cache.
        target = cache.folder if config["local"] else scratch
        sources = cache.write_missing(shards.texts(files, TEXT), scratch)
        jobs = [(reading, pretrained.revision, source, target) for source in sources]
        title = f"embedding with {pretrained.name.rpartition('/')[2]}"
        pipeline = self._make_beam_pipeline()
        shard_jobs.run(pipeline, embed_shard, jobs, scratch, title=title, rows=cache.missing_rows)
        for path in scratch.glob("*.npz"):
            (cache.folder / path.name).write_bytes(path.read_bytes())
        cache.refresh()
        return cache


def _fetch(reading: Reading, settings: ModelSettings) -> hub.Pretrained | None:
    """Only `auto` can go on without an encoder, and not past a name that the user got wrong."""
    try:
        return hub.find(reading.encoder)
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
    SPEC_CLASS = spec("Embedder", inputs={"examples": Examples}, outputs={VECTORS: Vectors})
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)
