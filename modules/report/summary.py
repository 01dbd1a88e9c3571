"""summary.json: every figure of a run, and none of its texts. `summarising` fills it in."""

from typing import Any, Literal, TypedDict

from ..data.findings import Anomaly
from ..evaluation import checks
from ..evaluation.card import Check, Goal, Provenance, Sureness
from ..evaluation.scores import Headline, Scores
from ..label_sets import TaskName
from .layouts import layout_of

_LABELERS = {"textblob": "TextBlob", "vader": "VADER", "classes": "the class names"}


class InService(Headline, total=False):
    """The version that was in service, on the rows that are fair to both models."""

    version: int | None
    # The new model, on those same rows.
    this_model: Headline


class Labeler(Headline, total=False):
    # The share of the gold rows that it answers.
    coverage: float


class Gold(Scores, total=False):
    labeler: Labeler | None
    where_labeler_answers: Headline | None
    in_service: InService | None


class NearCopies(TypedDict):
    # Of the test rows.
    share: float
    others: Headline | None


class Promise(Sureness):
    # What to do, if few answers are sure.
    advice: str | None


class Suspects(TypedDict):
    # The labelled rows that were checked for mistakes and were not.
    checked: int
    unchecked: int
    # How many of the checked ones. None with several labels a row.
    estimated_wrong: int | None
    # The rows of suspect_labels.csv.
    listed: int


class Review(TypedDict):
    # The rows of label_next.csv.
    label_next: int
    # None if a labeler made the labels.
    suspects: Suspects | None


class Summary(TypedDict, total=False):
    """docs/runs.md explains each key. A run that stopped has only the first few."""

    verdict: Literal["pushed", "unchanged", "rejected", "stopped"]
    # None while a push is under way.
    pushed: bool | None
    reason: str
    run: str
    started: str
    steps: dict[str, dict[str, Any]]
    data: dict[str, Any]
    advice: list[str]

    version: int | None
    forced: bool
    allowed: list[str]
    checks: list[Check]
    anomalies: list[Anomaly]
    labeler: dict[str, Any] | None
    rows: dict[str, Any]
    model: str
    settings: dict[str, Any]
    seed: int
    task: TaskName
    classes: list[str]
    # With several labels a row: the probability from which each class is given.
    thresholds: dict[str, float]
    fingerprint: str
    goal: Goal
    encoders: list[Provenance]
    sure: Promise
    test: Scores
    near_copies: NearCopies | None
    in_service: InService | None
    gold: Gold | None
    review: Review | None
    trials: list[dict[str, Any]]
    training: dict[str, Any]
    libraries: dict[str, str]
    tensorboard: str


def stopped(source: str | None, reason: str, in_service: int | None = None) -> Summary:
    """The summary of a run that ended before its verdict."""
    stays = checks.what_stays(in_service)
    return {
        "verdict": "stopped",
        "pushed": False,
        "reason": reason,
        "advice": [] if stays in reason or in_service is None else [stays],
        "data": {"source": source},
    }


def measure_name(summary: Summary) -> str:
    return score_names(summary)["accuracy"]


def goal_name(summary: Summary) -> str:
    """The summaries of release 0.1.0 have no goal."""
    return score_names(summary)[summary.get("goal", "accuracy")]


def score_names(summary: Summary, agreement: str = "agreement with {}") -> dict[str, str]:
    """A labeler is not the truth, so a score against its labels is never called accuracy."""
    names = layout_of(summary).names
    if not summary["labeler"]:
        return names
    labeler = summary["labeler"]["name"]
    return names | {"accuracy": agreement.format(_LABELERS.get(labeler, labeler))}
