"""Labeler: the custom component that gives each text its class, on Beam."""

from collections import Counter
from pathlib import Path
from typing import Any

from etils import epath
from tfx.dsl.components.base import base_beam_executor, executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types.standard_artifacts import Examples

from ..modules import labelers
from ..modules.data import anomalies, shard_jobs, shards
from ..modules.data.census import split_files
from ..modules.data.manifest import ABSTAINED, GOLD, SPLITS, TEXT, TRAIN, Manifest, digest
from ..modules.data.tidying import tidy
from ..modules.labelers import LabelerSettings, classes, sentences, student
from ..modules.labelers.rows import label_shard, sharing_of_cores
from ..modules.terminal import progress
from .step import Artifacts, Properties, Step, config_of, folder, publish_examples, spec
from .vectors import VECTORS, filled_cache

# These keys of the config say where results are kept, and change none of them.
_CACHES = ("answers", VECTORS)

Job = tuple[LabelerSettings | None, str, epath.Path, epath.Path]
Counted = tuple[dict[str, int], int]


class Executor(base_beam_executor.BaseBeamExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        source, target = folder(inputs, "examples"), folder(outputs, "labelled")
        config, manifest = config_of(properties), Manifest.load(source)
        settings = None if manifest.has_labels else LabelerSettings(**config["labeler"])
        labeler = settings and self._labeler(settings, source, manifest, config)
        jobs = [
            (settings, split, path, shards.split_folder(target, split) / path.name)
            for split in (*SPLITS, GOLD)
            for path in split_files(source, [split])
        ]
        if settings and labeler and (settings.classes or settings.batch_size):
            results = _label_here(jobs, labeler, manifest.read)
        else:
            side_by_side = sharing_of_cores(settings, manifest.read) if config["local"] else None
            results = self._label_on_beam(jobs, manifest.read, side_by_side=side_by_side)
        for (_, split, _, _), (counts, abstained) in zip(jobs, results, strict=True):
            manifest.counts[split] = dict(Counter(manifest.counts.get(split)) + Counter(counts))
            if abstained:
                manifest.skipped[ABSTAINED] = manifest.skipped.get(ABSTAINED, 0) + abstained
        manifest.labeler = settings.model_dump(mode="json") if settings else None
        manifest.lineage = digest(manifest.lineage, config | dict.fromkeys(_CACHES))
        if settings and settings.classes:
            # A class that the user named is meant, however few texts it draws.
            manifest.min_class_rows = manifest.min_class_rows or 1
        tidy(target, manifest)
        # Here rather than in ExampleValidator, since StatisticsGen fails on an empty split.
        anomalies.check_usable(manifest)
        if settings and labeler and config["sentences"]:
            sentences.add(target, manifest, settings, labeler, config["sentences"])
        if manifest.is_student:
            student.bound_held_out(target, manifest)
        publish_examples(outputs, "labelled", manifest)

    def _labeler(
        self,
        settings: LabelerSettings,
        source: epath.Path,
        manifest: Manifest,
        config: dict[str, Any],
    ) -> labelers.Labeler:
        if not settings.classes:
            return labelers.labeler_of(settings, config["answers"] and Path(config["answers"]))
        training = shards.texts(split_files(source, [TRAIN]), TEXT)
        sample = classes.sample_of(training, manifest.read)
        encoders = classes.encoders_for(settings, sample, manifest.read)
        files = split_files(source, [*SPLITS, GOLD])
        filled = [filled_cache(self, *encoder, files, config) for encoder in encoders]
        return classes.Matcher(settings, encoders, filled, sample)

    def _label_on_beam(
        self, jobs: list[Job], rows: int, *, side_by_side: shard_jobs.SideBySide
    ) -> list[Counted]:
        return shard_jobs.write(
            self._make_beam_pipeline(),
            label_shard,
            jobs,
            epath.Path(self._get_tmp_dir()),
            title="labelling",
            rows=rows,
            side_by_side=side_by_side,
        )


def _label_here(jobs: list[Job], labeler: labelers.Labeler, rows: int) -> list[Counted]:
    """For a labeler that works from a cache, which remote workers may not reach."""
    results = []
    with progress("labelling", rows) as bar:
        for job in jobs:
            results.append(label_shard(*job, labeler))
            bar.update(rows / len(jobs))
    return results


class Labeler(Step, BaseBeamComponent):
    SPEC_CLASS = spec("Labeler", inputs={"examples": Examples}, outputs={"labelled": Examples})
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)
