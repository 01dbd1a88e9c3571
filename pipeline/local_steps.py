"""Runs the graph under LocalDagRunner, one step at a time so that each can be shown as it ends."""

import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import ml_metadata as mlmd
from ml_metadata.proto import metadata_store_pb2 as store_pb2
from tfx.dsl.compiler import compiler, constants
from tfx.dsl.components.base.base_component import BaseComponent
from tfx.orchestration import metadata
from tfx.orchestration.local.local_dag_runner import LocalDagRunner
from tfx.orchestration.pipeline import Pipeline
from tfx.orchestration.portable import runtime_parameter_utils
from tfx.proto.orchestration import pipeline_pb2

from ..modules import labelers
from . import graph, worker_package
from .beam_options import beam_options
from .config import Config
from .workspace import Workspace


class Finished(NamedTuple):
    step: str
    seconds: float
    cached: bool
    # The address of each of its outputs.
    outputs: dict[str, str]


def run_steps(
    steps: list[BaseComponent], config: Config, workspace: Workspace
) -> Iterator[Finished]:
    connection = metadata.sqlite_metadata_connection_config(str(workspace.metadata))
    root = str(workspace.artifacts)
    if config.pipeline_root:
        root = f"{config.pipeline_root.rstrip('/')}/{workspace.cache_id}"

    def package() -> Path:
        return worker_package.build(workspace.cache, labelers.files(config.labeler))

    compiled = compiler.Compiler().compile(
        Pipeline(
            pipeline_name="textmill",
            pipeline_root=root,
            components=steps,
            enable_cache=True,
            metadata_connection_config=connection,
            beam_pipeline_args=beam_options(config.beam, package),
        )
    )
    runtime_parameter_utils.substitute_runtime_parameter(
        compiled, {constants.PIPELINE_RUN_ID_PARAMETER_NAME: uuid.uuid4().hex}
    )
    for step in steps:
        began = time.monotonic()
        LocalDagRunner().run_with_ir(_only(compiled, step.id))
        cached, outputs = _last_execution(mlmd.MetadataStore(connection))
        yield Finished(step.id, round(time.monotonic() - began, 2), cached, outputs)


def _only(compiled: pipeline_pb2.Pipeline, step: str) -> pipeline_pb2.Pipeline:
    pipeline = pipeline_pb2.Pipeline()
    pipeline.CopyFrom(compiled)
    for node in (node.pipeline_node for node in pipeline.nodes):
        if node.node_info.id != step:
            node.execution_options.skip.SetInParent()
        # TFX's own switch covers the whole pipeline.
        node.execution_options.caching_options.enable_cache = step not in graph.NEVER_CACHED
    return pipeline


def _last_execution(store: mlmd.MetadataStore) -> tuple[bool, dict[str, str]]:
    newest = mlmd.ListOptions(limit=1, order_by=mlmd.OrderByField.ID, is_asc=False)
    [execution] = store.get_executions(list_options=newest)
    outputs = {
        event.path.steps[0].key: store.get_artifacts_by_id([event.artifact_id])[0].uri
        for event in store.get_events_by_execution_ids([execution.id])
        if event.type == store_pb2.Event.OUTPUT
    }
    return execution.last_known_state == store_pb2.Execution.CACHED, outputs
