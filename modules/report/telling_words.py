"""The common words that, alone, point the served model most surely to each class."""

from collections.abc import Callable, Sequence

import numpy as np

_SHOWN = 8


def telling_words(
    words: Sequence[str], classes: list[str], logits: Callable[[Sequence[str]], np.ndarray]
) -> dict[str, list[str]]:
    scores = logits(words)
    # With several labels a row there may be only one class, and so no runner-up.
    padded = np.pad(scores, [(0, 0), (1, 0)], constant_values=scores.min(initial=0))
    runner_up, winner = np.sort(padded, axis=1)[:, -2:].T
    ranked = np.argsort(runner_up - winner, kind="stable")
    answers = scores.argmax(1)[ranked]
    return {
        name: [words[word] for word in ranked[answers == place][:_SHOWN]]
        for place, name in enumerate(classes)
    }
