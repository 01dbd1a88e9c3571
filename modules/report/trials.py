"""A run's trials, as the terminal and the report list them."""

from typing import Any, NamedTuple

from ..evaluation.card import Goal, title_of

_MAY_BE_BY_CLASS = ("temperature", "shifts", "threshold")


class TrialRow(NamedTuple):
    trial: dict[str, Any]
    title: str
    # The settings that tell it from the other trials of that title.
    varied: dict[str, Any]
    # A blend's stages, each with the share of the held-out texts that it answers.
    stages: list[tuple[str, float]]


def described(trials: list[dict[str, Any]], goal: Goal) -> list[TrialRow]:
    """The chosen one first, then the others by their score."""
    key = f"validation_{goal}"
    trials = sorted(trials, key=lambda t: (not t["best"], -t["scores"][key] if t["scores"] else 1))
    # The summaries of release 0.1.0 have no titles.
    titles = [title_of(trial["model"], trial["settings"]) for trial in trials]
    settings: dict[str, list[dict[str, Any]]] = {}
    for title, trial in zip(titles, trials, strict=True):
        settings.setdefault(title, []).append(trial["settings"])
    return [
        TrialRow(trial, title, _varied(trial["settings"], settings[title]), _stages(trial))
        for title, trial in zip(titles, trials, strict=True)
    ]


def _varied(ours: dict[str, Any], peers: list[dict[str, Any]]) -> dict[str, Any]:
    settings = _brief(ours).items()
    return {key: value for key, value in settings if any(p[key] != value for p in peers)}


def final_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that are set. A blend's stages are shown with its trial."""
    unset = (None, False)
    return {k: v for k, v in _brief(settings).items() if v not in unset and k != "stages"}


def _brief(settings: dict[str, Any]) -> dict[str, Any]:
    """Without those that have a number for each class."""
    return {
        key: value
        for key, value in settings.items()
        if not (key in _MAY_BE_BY_CLASS and isinstance(value, list))
    }


def _stages(trial: dict[str, Any]) -> list[tuple[str, float]]:
    shares = (trial["scores"] or {}).get("answered_by_stage", [])
    stages = trial["settings"]["stages"] if shares else []
    titles = (title_of(stage["model"], stage["settings"]) for stage in stages)
    return list(zip(titles, shares, strict=True))
