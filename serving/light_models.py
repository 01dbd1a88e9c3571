"""TensorFlow's settings for a process that runs one model and nothing else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ..modules.evaluation.card import ModelCard

# These spend their time on strings and look-ups, where the others multiply large matrices.
_LIGHT_FAMILIES = ("embedding", "logistic", "naive_bayes", "svm")
_LIGHT_SETTINGS = {
    # Looking for ops that oneDNN could run is a third of the loading.
    "TF_ENABLE_ONEDNN_OPTS": "0",
    # Batches already run side by side, so sharing out each op only adds waiting.
    "TF_NUM_INTRAOP_THREADS": "1",
}


@contextmanager
def process_set_up_for(card: ModelCard) -> Iterator[None]:
    """Load the model inside this. TensorFlow keeps the settings until the process ends."""
    settings = _LIGHT_SETTINGS if card.get("model") in _LIGHT_FAMILIES else {}
    added = {name: value for name, value in settings.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
