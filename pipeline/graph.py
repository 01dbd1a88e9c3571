"""The one graph, built from the config. It knows nothing of the runner."""

from collections.abc import Callable, Mapping
from typing import Any

from tfx.components import SchemaGen
from tfx.dsl.components.base.base_component import BaseComponent

from ..components.embedder import VECTORS, Embedder
from ..components.evaluator import Evaluator
from ..components.example_gen import ExampleGen
from ..components.example_validator import ExampleValidator
from ..components.labeler import Labeler
from ..components.pusher import Pusher
from ..components.report import Report
from ..components.reviewer import Reviewer
from ..components.statistics_gen import statistics_gen
from ..components.study import Study
from ..components.trainer import Trainer
from ..components.transform import ENCODED, GRAPH, Transform
from ..components.tuner import Tuner
from ..modules.evaluation.checks import FLOORS
from .config import Config

# They read the serving folder, which no cache key covers.
NEVER_CACHED = ("ExampleValidator", "Evaluator", "Pusher", "Report")


def run_parameters(config: Config) -> dict[str, Any]:
    """The settings that a runner may let each run choose."""
    floors = {key: getattr(config.gate, key) for key in FLOORS}
    return {"address": config.data.address, "limit": config.data.limit or 0, **floors}


def build(
    config: Config,
    *,
    serving: str | None,
    study: str | None = None,
    trials: str | None = None,
    vectors: str | None = None,
    answers: str | None = None,
    fingerprints: Mapping[str, str] | None = None,
    parameter: Callable[[str, Any], Any] = lambda _name, value: value,
) -> list[BaseComponent]:
    """The steps, in order. Each gets only its own part of the config, and its fingerprint.

    A `study` ends after Transform in a step of its own, and has no serving folder.
    """
    config = config.with_named_classes()
    values = config.model_dump(mode="json")
    # Handed only to the steps that read it, so that a new one repeats as little as can be.
    precision = values["model"].pop("precision")
    chosen = {name: parameter(name, value) for name, value in run_parameters(config).items()}

    def part(step: str, *sections: str, **more: Any) -> dict[str, Any]:
        fingerprint = (fingerprints or {}).get(step)
        return {name: values[name] for name in sections} | more | {"fingerprint": fingerprint}

    ingest = ExampleGen(
        part("ExampleGen", "data", "split", to_be_labelled=bool(config.labeler.classes)),
        address=chosen["address"],
        limit=chosen["limit"],
    )
    # A study follows its source, and given labels have no labeler to ask.
    sentences = (
        None if study or config.data.label else config.labeler.sentence_use(config.model.name)
    )
    embedding = {VECTORS: vectors, "local": not config.beam}
    label = Labeler(
        part("Labeler", "labeler", sentences=sentences, answers=answers, **embedding),
        examples=ingest.outputs["examples"],
    )
    examples = label.outputs["labelled"]
    statistics = statistics_gen(examples)
    schema = SchemaGen(statistics=statistics.outputs["statistics"], infer_feature_shape=True)
    validate = ExampleValidator(
        part("ExampleValidator", "force", "allow", serving=serving),
        examples=examples,
        statistics=statistics.outputs["statistics"],
        schema=schema.outputs["schema"],
    )
    transform = Transform(
        part("Transform", "text"), examples=examples, schema=schema.outputs["schema"]
    )
    # Only an ordering edge: the validator's output is new in every run, and would spoil the cache.
    transform.add_upstream_node(validate)
    encoded = {"examples": transform.outputs[ENCODED], GRAPH: transform.outputs[GRAPH]}
    preparation = [ingest, label, statistics, schema, validate, transform]
    if study:
        design = part("Study", name=study, seed=config.model.seed, trials=trials)
        return [*preparation, Study(design, labelled=examples, **encoded)]

    if config.model.may_embed:
        settings = part("Embedder", "model", **embedding)
        embed = Embedder(
            settings, examples=encoded["examples"], ingested=ingest.outputs["examples"]
        )
        preparation.append(embed)
        encoded[VECTORS] = embed.outputs[VECTORS]
    # A blend's cascade is fitted to it.
    cascade = {"precision": precision} if config.model.may_embed else {}
    tune = Tuner(part("Tuner", model=values["model"] | cascade, trials=trials), **encoded)
    train = Trainer(
        part("Trainer", seed=config.model.seed, precision=precision),
        tuner_results=tune.outputs["tuner_results"],
        hyperparameters=tune.outputs["best_hyperparameters"],
        **encoded,
    )
    model, anomalies = train.outputs["model"], validate.outputs["anomalies"]
    review = Reviewer(
        part("Reviewer", "model"), ingested=ingest.outputs["examples"], model=model, **encoded
    )
    evaluate = Evaluator(
        part("Evaluator", "gate", "force", "allow", serving=serving, local=not config.beam),
        examples=examples,
        model=model,
        anomalies=anomalies,
        **{key: chosen[key] for key in FLOORS},
    )
    blessing = evaluate.outputs["blessing"]
    push = Pusher(part("Pusher", serving=serving), model=model, model_blessing=blessing)
    report = Report(
        part("Report"),
        examples=examples,
        anomalies=anomalies,
        tuner_results=tune.outputs["tuner_results"],
        model_run=train.outputs["model_run"],
        evaluation=evaluate.outputs["evaluation"],
        blessing=blessing,
        pushed_model=push.outputs["pushed_model"],
        review=review.outputs["review"],
    )
    return [*preparation, tune, train, review, evaluate, push, report]
