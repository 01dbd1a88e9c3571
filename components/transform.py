"""Transform: TFX analyses and saves the graph, and the examples are encoded a batch at a time.

The stock executor writes its examples through a Python dictionary for each row.
"""

import json
from collections import Counter
from typing import Any

from etils import epath
from tensorflow_metadata.proto.v0 import schema_pb2
from tfx import components, types
from tfx.components.transform import executor
from tfx.dsl.components.base import executor_spec
from tfx.proto import transform_pb2
from tfx.types.standard_artifacts import Schema
from tfx.utils import io_utils

from ..modules.data import shard_jobs, shards
from ..modules.data.manifest import SENTENCES, TEXT, TRAIN, VALIDATION, Manifest, digest
from ..modules.text.encoding import encode_shard
from ..modules.text.language import is_english
from ..modules.text.preprocessing import preprocessing_fn
from ..modules.text.transform_graph import WORDS_FILE
from .step import (
    CUSTOM_CONFIG,
    Artifacts,
    Properties,
    config_of,
    folder,
    publish_examples,
    split_folder,
)

ENCODED, GRAPH = "transformed_examples", "transform_graph"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        scratch = epath.Path(self._get_tmp_dir())
        words_file = str(folder(outputs, GRAPH) / WORDS_FILE)
        analysis = config | {"rows": manifest.rows(TRAIN), "words_file": words_file}
        super().Do(
            inputs | {"schema": [_text_only(folder(inputs, "schema"), scratch / "schema")]},
            {GRAPH: outputs[GRAPH]},
            properties | {CUSTOM_CONFIG: json.dumps(analysis)},
        )
        manifest.lineage = digest(manifest.lineage, config)
        graph = str(folder(outputs, GRAPH))
        # To the steps that follow, sentences are training rows like any other.
        targets = {TRAIN: TRAIN, SENTENCES: TRAIN, VALIDATION: VALIDATION}
        if manifest.sentences.alone:
            del targets[TRAIN]
        jobs = [
            (graph, manifest.lineage, path, split_folder(outputs, ENCODED, target) / path.name)
            for split, target in targets.items()
            for path in shards.paths(split_folder(inputs, "examples", split))
        ]
        rows = sum(map(manifest.rows, targets)) + manifest.sentences.added
        sizes = shard_jobs.write(
            self._make_beam_pipeline(), encode_shard, jobs, scratch, title="encoding", rows=rows
        )
        size = sum(map(Counter, sizes), Counter[str]())
        manifest.words, manifest.text_bytes = size["words"], size["bytes"]
        manifest.english = is_english(
            english=size["english"], foreign=size["foreign"], words=size["words"]
        )
        publish_examples(outputs, ENCODED, manifest, (TRAIN, VALIDATION))


def _text_only(schema_folder: epath.Path, target: epath.Path) -> types.Artifact:
    """The saved graph asks for every feature of its schema, and clients send only the text."""
    schema = io_utils.SchemaReader().read(io_utils.get_only_uri_in_dir(str(schema_folder)))
    [text] = (feature for feature in schema.feature if feature.name == TEXT)
    text.ClearField("domain")
    io_utils.write_pbtxt_file(str(target / "schema.pbtxt"), schema_pb2.Schema(feature=[text]))
    artifact = Schema()
    artifact.uri = str(target)
    return artifact


class Transform(components.Transform):
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)

    def __init__(self, custom_config: dict[str, Any], **channels: types.Channel) -> None:
        super().__init__(
            preprocessing_fn=f"{preprocessing_fn.__module__}.{preprocessing_fn.__name__}",
            splits_config=transform_pb2.SplitsConfig(
                analyze=[TRAIN], transform=[TRAIN, VALIDATION]
            ),
            disable_analyzer_cache=True,
            disable_statistics=True,
            custom_config=custom_config,
            **channels,
        )
