"""The scores of one model on one set of rows, as the summary holds them."""

from typing import Any, NotRequired, TypedDict

# Whose answers are scored. These also name the columns in the table of predictions.
MODEL, IN_SERVICE, BEST = "model", "in_service", "best"
# The model's answers again: with copies counted once; on the rows that the version in service is
# scored on; on those that the labeler answers; and on those that are no near copies.
DISTINCT, COMPARED, COVERED, NOVEL = "distinct", "compared", "covered", "novel"
# From this share of near copies on, the other test rows are scored apart.
MANY_NEAR_COPIES = 0.1


class ClassScores(TypedDict):
    rows: int
    precision: float
    recall: float
    f1: float
    # With several labels a row: its rows that are given it, and the other rows that are.
    found: NotRequired[int]
    wrongly_added: NotRequired[int]


class SliceScores(TypedDict):
    rows: int
    accuracy: float
    micro_f1: NotRequired[float]


class Headline(TypedDict):
    rows: int
    accuracy: float
    accuracy_interval: list[float]
    macro_f1: float
    macro_f1_interval: list[float]
    weighted_f1: float
    majority_class: str
    majority_accuracy: float

    # Only with several labels a row. `accuracy` is then exact match, and the majority a whole set.
    exact_match: NotRequired[float]
    micro_f1: NotRequired[float]
    micro_f1_interval: NotRequired[list[float]]
    # The best that giving every text the same classes can score.
    constant_micro_f1: NotRequired[float]
    constant_macro_f1: NotRequired[float]


class Sure(TypedDict):
    rows: int
    # Of all the rows.
    share: float
    # None if no answer is sure.
    precision: float | None
    precision_interval: list[float] | None


class Trust(TypedDict, total=False):
    """Only for a model's own test and gold rows. The summaries of release 0.1.0 have neither."""

    sure: Sure
    # The mean gap between confidence and accuracy, over ten equally wide ranges of confidence.
    calibration_error: float
    # With several labels a row: the same for the probabilities of the classes that are likely.
    class_calibration_error: float


class Scores(Headline, Trust):
    classes: dict[str, ClassScores]
    # By column, and then by value.
    slices: dict[str, dict[str, SliceScores]]
    # With each text counted once. Only where some have copies.
    distinct: NotRequired[Headline]


def view_name(split: str, kind: str = MODEL) -> str:
    return f"{split}/{kind}"


def only(kind: Any, scores: Scores) -> Any:
    """Those of the scores that a smaller TypedDict names."""
    return {key: value for key, value in scores.items() if key in kind.__annotations__}
