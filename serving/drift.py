"""Tries the version in service on texts from production, and says whether they have drifted."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NotRequired, TypedDict, cast

import numpy as np

from ..modules import sources
from ..modules.errors import InputError
from ..modules.evaluation.card import task_name_of
from ..modules.monitoring import traffic
from ..modules.monitoring.drift import COMPARISONS, Measure, compare_with_card
from ..modules.report.details import shortened
from .classifier import Classifier
from .new_rows import TRAINED_ON, Rows, in_words, new_rows, sound_version
from .versions import EXTRAS, Versions

_STRANGEST_SHOWN, _FEW_TEXTS = 10, 100


class Strange(TypedDict):
    text: str
    # `file:line`
    where: str
    # One or the other, as in a prediction.
    label: NotRequired[str]
    labels: NotRequired[list[str]]
    known_words: float
    strangeness: float


class Drift(TypedDict):
    """docs/monitoring.md explains each key."""

    drifted: bool
    version: int
    rows: int
    test_rows: int
    left_out: dict[str, int]
    measures: list[Measure]
    not_compared: list[str]
    strangest: list[Strange]
    notes: list[str]


class _Watch:
    """Counts what the model makes of each batch, and keeps the strangest texts."""

    def __init__(self, model: Classifier) -> None:
        self._model = model
        self.counter = traffic.TrafficCounter()
        self.strangest: list[Strange] = []
        self.text_bytes = 0

    def add(self, batch: Rows) -> None:
        rows = list(compress(batch.rows, self.counter.admit(batch.keys)))
        texts = [row.text for row in rows]
        answers, _, sure = self._model.answers(texts)
        self.text_bytes += sum(len(text.encode()) for text in texts)
        known = np.ones(len(texts))
        if "sure" in self._model.card:
            words = self._model.familiarity(texts)
            known = words["known_words"]
            self._keep_strangest(rows, answers, known, words["strangeness"])
        self.counter.add(answers, sure, np.array([len(text) for text in texts], int), known)

    def _keep_strangest(
        self, rows: list[sources.Row], answers: np.ndarray, known: np.ndarray, strange: np.ndarray
    ) -> None:
        answer_format = self._model.answer_format
        kept = {each["text"]: each for each in self.strangest}
        for at in np.argsort(-strange, kind="stable")[: _STRANGEST_SHOWN * traffic.MOST_COPIES]:
            found = {
                "text": shortened(rows[at].text),
                "where": rows[at].where,
                answer_format.key: answer_format.unpacked(answers[at]),
                "known_words": round(float(known[at]), 3),
                "strangeness": round(float(strange[at]), 2),
            }
            kept.setdefault(shortened(rows[at].text), cast(Strange, found))
        ranked = sorted(kept.values(), key=lambda each: -each["strangeness"])
        self.strangest = ranked[:_STRANGEST_SHOWN]


def drift(versions: Versions, data: sources.DataSettings) -> Drift:
    version = sound_version(versions, versions.complete()[-1], {})
    card, tested_on = version.card, version.folder / EXTRAS / traffic.FILE_NAME
    notes, rows = sources.open_for_model(data, card["data"].get("text_columns", []), None)
    left_out: Counter[str] = Counter()
    watch = _Watch(version.model)
    # The test rows were new to the model, so only new texts can be set against them.
    for batch in new_rows(rows, [version], left_out):
        watch.add(batch)
    now = watch.counter.traffic()
    if not now["rows"] and not left_out[TRAINED_ON]:
        raise InputError(
            f"{data.address} has no text ({in_words(left_out)}). Name its column with --text."
        )
    if further_copies := now["all_rows"] - now["rows"]:
        left_out["further_copies"] = further_copies

    measures = []
    if tested_on.exists() and now["rows"]:
        measures = COMPARISONS[task_name_of(card)](json.loads(tested_on.read_bytes()), now)
    elif now["rows"]:
        measures = compare_with_card(card, now, watch.text_bytes / now["rows"])
    test_rows = card["scores"]["test"]["rows"]
    return {
        "drifted": any(measure["drifted"] for measure in measures),
        "version": version.number,
        "rows": now["rows"],
        "test_rows": test_rows,
        "left_out": dict(left_out),
        "measures": measures,
        "not_compared": [] if tested_on.exists() else ["sure", "new_words"],
        "strangest": watch.strangest,
        "notes": [*notes, *_notes(now, test_rows, has_record=tested_on.exists())],
    }


def _notes(now: traffic.Traffic, test_rows: int, *, has_record: bool) -> Iterator[str]:
    if not has_record:
        yield (
            "This version keeps nothing of its test rows, as none of release 0.1.0 does. So the "
            "sure share and new words cannot be compared, nor strange texts found. The answers and "
            "the mean length are set against all its labelled rows, which shows only a large "
            "change. The next version that `textmill run` pushes has it all."
        )
    if not now["rows"]:
        yield "The model was trained on every one of these texts, so there is nothing to compare."
    elif min(now["effective_rows"], test_rows) < _FEW_TEXTS:
        yield f"With under {_FEW_TEXTS} different texts on a side, only a large change can show."
