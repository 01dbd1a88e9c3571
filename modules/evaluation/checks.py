"""The names of the gate's checks, and what to do when each fails."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from ..data.findings import GRAVE
from ..data.manifest import GOLD, TEST
from .card import Check

FLOORS = ("min_accuracy", "min_micro_f1", "min_macro_f1", "min_recall", "min_slice_accuracy")

_WORSE = (
    "Look at the flipped predictions in the report, and at what changed in the rows, their labels "
    "or the settings since that version."
)
# These run on the test rows and on the gold rows, under names such as `test_beats_majority`.
_BY_SPLIT = {
    "beats_majority": (
        "Try more labelled rows, above all of the rarest classes; check the labels and the --text "
        "column; and let `--model auto` tune, without --no-tune."
    ),
    **dict.fromkeys(FLOORS, "Improve the rows or the model, or lower the floor."),
    "no_worse_than_in_service": _WORSE,
    "no_worse_than_best": _WORSE,
    "class_recall": "Check the rows and the labels of the classes whose recall fell.",
    "class_precision": "Check for training rows that were wrongly given those classes.",
}
_REMEDIES = {
    **{f"{split}_{name}": remedy for split in (TEST, GOLD) for name, remedy in _BY_SPLIT.items()},
    "comparable": (
        "Test on rows that neither model was trained on, and match renamed classes with "
        "data.rename. If the version is damaged, `textmill rollback` restores an earlier one."
    ),
    "labels_kept": "Check the export for labels that were swapped or misfiled.",
    "score_kept": "Check the export for texts that were cut or garbled, or a wrong column.",
    "sure_precision": (
        "The test rows are harder than the training rows, or labelled otherwise. Check their "
        "labels among the report's confident mistakes, and add training rows like them."
    ),
    "must_pass": "Add training rows like that sentence, or correct gate.must_pass.",
}
# What `--allow` takes.
NAMES = (*_REMEDIES, *GRAVE)


def known(names: Any) -> Any:
    """Raises ValueError for a name that no check has."""
    for name in names if isinstance(names, list | tuple) else ():
        if name not in NAMES:
            close = get_close_matches(str(name), NAMES, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(NAMES)}"
            raise ValueError(f"there is no check {name!r}. {hint}")
    return names


def check(name: str, passed: object, message: str) -> Check:
    return {"name": name, "passed": bool(passed), "message": message}


def remedies(failed: list[str]) -> list[str]:
    """What to do about the checks of these names."""
    steps = dict.fromkeys(_REMEDIES[name] for name in failed)
    return [*steps, f"To push it all the same, on record, run again with {allow_options(failed)}."]


def allow_options(names: Iterable[str]) -> str:
    return " ".join(f"--allow {name}" for name in dict.fromkeys(names))


def what_stays(in_service: int | None) -> str:
    return (
        "No model is in service."
        if in_service is None
        else f"Version {in_service} stays in service."
    )
