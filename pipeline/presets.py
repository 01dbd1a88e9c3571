"""The job of each of the four documents that textmill reproduces."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "reddit": {
        "data": {"address": "tfds:reddit"},
        "model": {"name": "embedding"},
    },
    "stackoverflow": {"model": {"name": "bag_of_words"}},
    "news": {
        "split": {"test": 0.1, "validation": 1 / 9},
        "model": {"name": "cnn", "settings": {"stop_words": True, "stems": "english"}},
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
