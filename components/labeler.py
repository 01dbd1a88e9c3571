"""Labeler: the custom component that gives each text its class, on Beam."""

from collections import Counter

from etils import epath
from joblib import cpu_count
from tfx.dsl.components.base import base_beam_executor, executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types.standard_artifacts import Examples

from ..modules.data import anomalies, shard_jobs, shards
from ..modules.data.manifest import ABSTAINED, GOLD, SPLITS, Manifest, digest
from ..modules.data.tidying import tidy
from ..modules.labelers import LabelerSettings
from ..modules.labelers.rows import label_shard, repays_processes
from .step import (
    Artifacts,
    Properties,
    Step,
    config_of,
    folder,
    publish_examples,
    spec,
    split_folder,
)


class Executor(base_beam_executor.BaseBeamExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        config, manifest = config_of(properties), Manifest.load(folder(inputs, "examples"))
        labeler = None if manifest.has_labels else LabelerSettings(**config["labeler"])
        jobs = [
            (labeler, split, path, split_folder(outputs, "labelled", split) / path.name)
            for split in (*SPLITS, GOLD)
            for path in shards.paths(split_folder(inputs, "examples", split))
        ]
        side_by_side = config["local"] and repays_processes(labeler, manifest.read)
        results = shard_jobs.run(
            self._make_beam_pipeline(),
            label_shard,
            jobs,
            epath.Path(self._get_tmp_dir()),
            title="labelling",
            rows=manifest.read,
            # Unlike os.cpu_count, this knows a container's limit from its node's cores.
            processes=cpu_count() if side_by_side else 1,
        )
        for (_, split, _, _), (counts, abstained) in zip(jobs, results, strict=True):
            manifest.counts[split] = dict(Counter(manifest.counts.get(split)) + Counter(counts))
            if abstained:
                manifest.skipped[ABSTAINED] = manifest.skipped.get(ABSTAINED, 0) + abstained
        manifest.labeler = labeler.model_dump() if labeler else None
        manifest.lineage = digest(manifest.lineage, config)
        tidy(folder(outputs, "labelled"), manifest)
        # Here rather than in ExampleValidator, since StatisticsGen fails on an empty split.
        anomalies.check_usable(manifest)
        publish_examples(outputs, "labelled", manifest)


class Labeler(Step, BaseBeamComponent):
    SPEC_CLASS = spec("Labeler", inputs={"examples": Examples}, outputs={"labelled": Examples})
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)
