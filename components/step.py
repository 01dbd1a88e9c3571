"""What the steps share: a way to declare one, and to reach its artifacts."""

import json
from collections.abc import Mapping
from typing import Any

from etils import epath
from tfx import types
from tfx.components.util import examples_utils
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.dsl.components.base.base_component import BaseComponent
from tfx.proto import example_gen_pb2
from tfx.types import artifact_utils
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from ..modules.data import shards
from ..modules.data.manifest import GOLD, SPLITS, UNLABELLED, Manifest

Artifacts = dict[str, list[types.Artifact]]
Properties = dict[str, Any]
CUSTOM_CONFIG = "custom_config"


class Step(BaseComponent):
    """A component whose `custom_config` is its part of the config, and so of its cache key."""

    def __init__(self, custom_config: Mapping[str, Any], **arguments: Any) -> None:
        outputs = {name: types.Channel(type=o.type) for name, o in self.SPEC_CLASS.OUTPUTS.items()}
        settings = json.dumps(custom_config, sort_keys=True)
        # Past the stock component's __init__, which would build the stock spec.
        base = BaseBeamComponent if isinstance(self, BaseBeamComponent) else BaseComponent
        base.__init__(self, spec=self.SPEC_CLASS(custom_config=settings, **arguments, **outputs))


def spec(
    name: str,
    stock: Any = None,
    *,
    inputs: Mapping[str, type[types.Artifact]] | None = None,
    optional_inputs: Mapping[str, type[types.Artifact]] | None = None,
    outputs: Mapping[str, type[types.Artifact]] | None = None,
    parameters: Mapping[str, type] | None = None,
) -> type[types.ComponentSpec]:
    """A component spec with `custom_config`, and all that the `stock` component's has."""
    inherited = stock.SPEC_CLASS if stock else None
    added: dict[str, dict[str, Any]] = {
        "INPUTS": {
            key: ChannelParameter(type=kind, optional=key not in (inputs or {}))
            for key, kind in {**(inputs or {}), **(optional_inputs or {})}.items()
        },
        "OUTPUTS": {key: ChannelParameter(type=kind) for key, kind in (outputs or {}).items()},
        "PARAMETERS": {
            key: ExecutionParameter(type=kind)
            for key, kind in {CUSTOM_CONFIG: str, **(parameters or {})}.items()
        },
    }
    fields = {part: {**getattr(inherited, part, {}), **ours} for part, ours in added.items()}
    return type(f"{name}Spec", (inherited or types.ComponentSpec,), fields)


def config_of(properties: Properties) -> dict[str, Any]:
    return json.loads(properties[CUSTOM_CONFIG])


def folder(artifacts: Artifacts, key: str) -> epath.Path:
    return epath.Path(artifact_utils.get_single_uri(artifacts[key]))


def split_folder(artifacts: Artifacts, key: str, split: str) -> epath.Path:
    return shards.split_folder(folder(artifacts, key), split)


def publish_examples(
    artifacts: Artifacts, key: str, manifest: Manifest, splits: tuple[str, ...] = SPLITS
) -> None:
    [examples] = artifacts[key]
    optional = (name for name in (GOLD, UNLABELLED) if split_folder(artifacts, key, name).exists())
    names = [*splits, *optional]
    examples.split_names = artifact_utils.encode_split_names(names)
    examples_utils.set_payload_format(examples, example_gen_pb2.FORMAT_PARQUET)
    parquet = example_gen_pb2.FileFormat.Name(example_gen_pb2.FILE_FORMAT_PARQUET)
    examples_utils.set_file_format(examples, parquet)
    manifest.save(examples.uri)


def read_json(path: epath.Path) -> Any:
    return json.loads(path.read_text())


def write_json(path: epath.Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1, allow_nan=False))
