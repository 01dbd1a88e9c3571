"""ExampleGen: the user's rows, split by the hash of their text.

TFX's own reads few formats, hashes the whole record, so that copies of a text and a new column
move rows between splits, and holds every row in memory to shuffle them.
"""

from functools import partial

from tfx.dsl.components.base import base_executor, executor_spec
from tfx.types.standard_artifacts import Examples

from ..modules.data.ingest import ingest
from ..modules.data.splitting import SplitSettings
from ..modules.sources import DataSettings
from .step import Artifacts, Properties, Step, config_of, publish_examples, spec, split_folder


class Executor(base_executor.BaseExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config = config_of(properties)
        chosen = {"address": properties["address"], "limit": int(properties["limit"]) or None}
        data = DataSettings(**config["data"] | chosen)
        folder_of = partial(split_folder, outputs, "examples")
        split = SplitSettings(**config["split"])
        dataset = ingest(data, split, folder_of, to_be_labelled=config["to_be_labelled"])
        publish_examples(outputs, "examples", dataset)


class ExampleGen(Step):
    """`address` and `limit` (0 for none) stand apart so that a run can be given them."""

    SPEC_CLASS = spec(
        "ExampleGen", outputs={"examples": Examples}, parameters={"address": str, "limit": int}
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
