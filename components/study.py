"""Study: takes the place of the Tuner and all after it, and pushes nothing."""

from dataclasses import replace

from etils import epath
from tfx.dsl.components.base import base_executor, executor_spec
from tfx.types import standard_artifacts as standard

from ..modules.data import shards
from ..modules.data.manifest import TEST, Manifest
from ..modules.study.designs import DESIGNS
from ..modules.study.experiment import experiment
from ..modules.text.encoding import encode_shard
from ..modules.tuning.held_out import HeldOut
from ..modules.tuning.search import Search
from .step import Artifacts, Properties, Step, config_of, folder, spec, split_folder, write_json
from .tuner import corpora, store_of


class Executor(base_executor.BaseExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        scratch = epath.Path(self._get_tmp_dir())
        train, validation = corpora(inputs)
        store = store_of(train, config, config["trials"])
        search = Search(HeldOut.validation(train, validation), config["seed"], "accuracy", store)
        # Transform leaves the test rows alone, so that no step of a run can tune on them.
        graph = str(folder(inputs, "transform_graph"))
        for path in shards.paths(split_folder(inputs, "labelled", TEST)):
            encode_shard(graph, manifest.lineage, path, scratch / TEST / path.name)
        classes = [*manifest.classes, *sorted(manifest.counts[TEST].keys() - set(manifest.classes))]
        test = replace(validation, files=shards.paths(scratch / TEST), classes=classes)
        results = {
            "seed": config["seed"],
            "classes": classes,
            "rows": manifest.row_summary(),
            "trials": experiment(DESIGNS[config["name"]](), search, test),
            **manifest.model_dump(include={"source", "notes", "labeler"}),
        }
        write_json(folder(outputs, "results") / "results.json", results)


class Study(Step):
    SPEC_CLASS = spec(
        "Study",
        inputs={
            "examples": standard.Examples,
            "labelled": standard.Examples,
            "transform_graph": standard.TransformGraph,
        },
        outputs={"results": standard.TunerResults},
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
