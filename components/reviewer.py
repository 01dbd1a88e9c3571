"""Reviewer: the labels that seem wrong, and the unlabelled rows that are most worth labelling."""

from etils import epath
from tfx import types
from tfx.dsl.components.base import base_executor, executor_spec
from tfx.types.standard_artifacts import Examples, Model, TransformGraph
from tfx.utils import path_utils

from ..modules.data import unlabelled
from ..modules.data.manifest import UNLABELLED, Manifest
from ..modules.evaluation.card import task_name_of
from ..modules.models.encoder.reading import index_of
from ..modules.models.family import Size
from ..modules.review import next_rows, suspects
from ..modules.review.sheets import NextRow
from ..modules.tuning.settings import ModelSettings
from ..serving.classifier import Classifier
from .embedder import VECTORS, Vectors
from .step import Artifacts, Properties, Step, config_of, folder, spec, split_folder, write_json
from .tuner import corpora

CHECKED, NEXT_ROWS = "checked.json", "next_rows.json"


class Review(types.Artifact):
    # TFX's Kubeflow compiler takes only `namespace.Name`.
    TYPE_NAME = "textmill.Review"


class Executor(base_executor.BaseExecutor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        manifest, review = Manifest.load(folder(inputs, "examples")), folder(outputs, "review")
        checked, listed = None, []
        # A labeler's labels are nobody's to correct.
        if manifest.has_labels:
            settings = ModelSettings(**config_of(properties)["model"]).resolved(has_labels=True)
            checked = _check(inputs, settings, Size.of(manifest))
        if split_folder(inputs, "ingested", UNLABELLED).exists():
            listed = _next_rows(folder(inputs, "ingested"), folder(inputs, "model"))
        write_json(review / CHECKED, checked)
        write_json(review / NEXT_ROWS, listed)


def _check(inputs: Artifacts, settings: ModelSettings, size: Size) -> suspects.Checked:
    train, validation = corpora(inputs)
    embedded = [each for each in settings.readings(size) if each.key in index_of(train.vectors)]
    # One without layers adds nothing to the same encoder with them.
    readings = [each for each in embedded if each.layers != 0] or embedded
    return suspects.check(train.joined(validation), readings, tuned=settings.tune)


def _next_rows(examples: epath.Path, exported: epath.Path) -> list[NextRow]:
    model = Classifier(path_utils.serving_model_path(str(exported)))
    first_round = not Manifest.load(examples).has_labels
    rows = unlabelled.read(examples, for_encoders=bool(model.card.get("encoders")))
    return next_rows.listing(rows, model, task_name_of(model.card), first_round=first_round)


class Reviewer(Step):
    """`ingested` is ExampleGen's examples, and `examples` is Transform's."""

    SPEC_CLASS = spec(
        "Reviewer",
        inputs={
            "ingested": Examples,
            "examples": Examples,
            "transform_graph": TransformGraph,
            "model": Model,
        },
        optional_inputs={VECTORS: Vectors},
        outputs={"review": Review},
    )
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
