"""The model card, `assets.extra/model_card.json`. It holds no row's text.

Three steps write it: the Trainer's export a ModelCard, the Evaluator the rest of a Card, and the
push its stamp. An entry that is NotRequired is absent from some cards, as from those of format 1.
This module imports nothing heavy, since every prediction reads a card.
"""

from types import UnionType
from typing import (
    Any,
    Literal,
    NotRequired,
    TypedDict,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from ..label_sets import TaskName

Goal = Literal["accuracy", "micro_f1", "macro_f1"]


class Provenance(TypedDict):
    """A pretrained encoder inside the model."""

    name: str
    # The hub's commit, or the hash of a folder's files.
    revision: str
    licence: str | None


class Sureness(TypedDict):
    """The rule behind the output `sure`."""

    precision: float
    # None if the held-out rows could not promise the precision, so that no answer is sure.
    least_confidence: float | None
    held_out_rows: int


class ModelCard(TypedDict):
    """What the export writes."""

    format: int
    fingerprint: str
    classes: list[str]
    model: NotRequired[str]
    settings: NotRequired[dict[str, Any]]
    seed: NotRequired[int]
    goal: NotRequired[Goal]
    encoders: NotRequired[list[Provenance]]
    sure: NotRequired[Sureness]
    task: NotRequired[TaskName]
    # With several labels a row: the probability from which each of `classes` is given.
    thresholds: NotRequired[list[float]]
    # And whether the class that comes nearest is given, where none reaches its threshold.
    at_least_one: NotRequired[bool]


class Profile(TypedDict):
    rows: int
    # The usable rows of each class.
    classes: dict[str, int]
    mean_text_bytes: float
    # The usable rows. With several labels a row, `classes` does not add up to them.
    labelled: NotRequired[int]


class Split(TypedDict):
    """The manifest's SplitRule."""

    seed: int
    test_share: float
    test_set: str | None
    gold_set: str | None


class Data(TypedDict):
    source: str
    content: str
    split_rule: Split
    profile: Profile
    text_columns: NotRequired[list[str]]
    label_columns: NotRequired[list[str]]
    label_separator: NotRequired[str | None]
    rename: NotRequired[dict[str, str]]


class BriefScores(TypedDict):
    rows: int
    accuracy: float
    accuracy_interval: list[float]
    macro_f1: float
    majority_accuracy: float
    # With several labels a row, where `accuracy` is exact match.
    micro_f1: NotRequired[float]


class ScoresBySplit(TypedDict):
    test: BriefScores
    gold: NotRequired[BriefScores]


class Check(TypedDict):
    name: str
    passed: bool
    message: str


class Card(ModelCard):
    """A judged model's card."""

    data: Data
    labeler: dict[str, Any] | None
    scores: ScoresBySplit
    checks: list[Check]
    # The message of each failed check and grave anomaly that `--force` or `--allow` passed.
    overridden: list[str]
    # Whether `--force` was needed for any, and the names of those that `--allow` passed.
    forced: NotRequired[bool]
    allowed: NotRequired[list[str]]
    # The version that later models must keep up with too, if it is not this one.
    best_version: int | None
    libraries: dict[str, str]

    # The push's stamp.
    version: NotRequired[int]
    pushed_at: NotRequired[str]
    checksums: NotRequired[dict[str, str]]
    # The fingerprints of the models that were rolled back, and the version that this one restores.
    rolled_back: NotRequired[list[str]]
    rollback_to: NotRequired[int]


def goal_of(card: ModelCard) -> Goal:
    return card.get("goal", "accuracy")


def task_name_of(card: ModelCard) -> TaskName:
    return card.get("task", "single_label")


def thresholds_of(card: ModelCard) -> dict[str, float]:
    """By class. With one label a row there are none."""
    return dict(zip(card["classes"], card.get("thresholds", []), strict=False))


def title_of(model: str, settings: dict[str, Any]) -> str:
    """What a model competes as: each encoder stands for itself, beside the other families."""
    layers = settings.get("layers")
    return settings.get("encoder", model) + ("" if layers is None else f", {layers} layers")


def missing_entry(values: Any, kind: Any) -> str | None:
    """The dotted name of the first entry that a dictionary of this kind must have, and lacks."""
    for name, inner in get_type_hints(kind).items():
        if name not in kind.__required_keys__:
            continue
        if not isinstance(values, dict) or name not in values:
            return name
        if is_typeddict(inner):
            if missing := missing_entry(values[name], inner):
                return f"{name}.{missing}"
        elif not isinstance(values[name], _classes(inner)):
            return name
    return None


def _classes(annotation: Any) -> tuple[type, ...]:
    options = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    return tuple(get_origin(option) or option for option in options)
