"""The common words that, alone, point the served model most surely to each class."""

from collections.abc import Callable, Sequence

import numpy as np

from ..label_sets import TaskName

_SHOWN = 8


def telling_words(
    words: Sequence[str],
    classes: list[str],
    logits: Callable[[Sequence[str]], np.ndarray],
    task: TaskName,
) -> dict[str, list[str]]:
    telling = {}
    for name, leads in zip(classes, _LEADS[task](logits(words)).T, strict=True):
        best = np.argsort(-leads, kind="stable")[:_SHOWN]
        telling[name] = [words[word] for word in best if leads[word] > 0]
    return telling


def _over_the_runner_up(scores: np.ndarray) -> np.ndarray:
    return scores - np.sort(scores, axis=1)[:, -2:-1]


def _over_the_usual_word(scores: np.ndarray) -> np.ndarray:
    """With several labels a row the classes do not compete, and a rare one would never lead."""
    return scores - np.median(scores, axis=0)


_LEADS = {"single_label": _over_the_runner_up, "multi_label": _over_the_usual_word}
