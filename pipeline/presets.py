"""The settings of the four published experiments that textmill reproduces."""

from collections.abc import Mapping
from typing import Any

from ..modules.errors import InputError
from ..modules.models.word_family import WordFamily

PRESETS: dict[str, dict[str, Any]] = {
    "reddit": {
        "data": {"address": "tfds:reddit"},
        "model": {"name": "embedding"},
    },
    "stackoverflow": {"model": {"name": "bag_of_words"}},
    "news": {
        "split": {"test": 0.1, "validation": 1 / 9},
        "model": {
            "name": "cnn",
            "settings": {"deep": True, "stop_words": True, "stems": "english"},
        },
    },
    "imdb": {
        "data": {"address": "tfds:imdb_reviews"},
        "model": {
            "name": "embedding",
            "grid": {"length": [100, 200, 500], "optimizer": ["rmsprop", "adamax", "adam"]},
        },
    },
}

# The data of these has no address that lasts.
NEEDS = {
    "stackoverflow": "Stack Overflow questions with one tag each, as a file or a bigquery: query",
    "news": "news items with a category each, such as the HuffPost News Category Dataset",
}


def preset_under(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    """The named preset, without what would clash with the user's `values`."""
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Use {', '.join(PRESETS)}.")
    ours = dict(PRESETS[name]["model"])
    theirs = values["model"] if isinstance(values.get("model"), dict) else {}
    # Another model keeps only the preset's way of reading words. All of it gives way to the user.
    if theirs.get("name", ours["name"]) != ours["name"]:
        ours.pop("grid", None)
        settings = ours.get("settings", {}).items()
        ours["settings"] = {key: value for key, value in settings if key in WordFamily.model_fields}
    for part, other in (("grid", "settings"), ("settings", "grid")):
        if part in ours and isinstance(theirs.get(other), dict):
            ours[part] = {
                key: value for key, value in ours[part].items() if key not in theirs[other]
            }
    return PRESETS[name] | {"model": ours}
