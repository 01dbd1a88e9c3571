"""The common words that, alone, point the served model most surely to each class."""

from collections.abc import Callable

import numpy as np

_COMMONEST, _SHOWN = 3000, 12


def telling_words(
    vocabulary: list[str], classes: list[str], probabilities: Callable[[list[str]], np.ndarray]
) -> dict[str, list[str]]:
    words = vocabulary[:_COMMONEST]
    scores = probabilities(words).astype(np.float64)
    answers = scores.argmax(1)
    # The rest's probability, unlike the answer's, does not round to 1 for a strong word.
    doubt = np.where(answers[:, None] == np.arange(len(classes)), 0, scores).sum(1)
    ranked = np.argsort(doubt, kind="stable")
    return {
        name: [words[word] for word in ranked[answers[ranked] == place][:_SHOWN]]
        for place, name in enumerate(classes)
    }
