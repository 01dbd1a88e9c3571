"""With several labels a row: how often the gate rejects an honest rerun, and names a broken class.

As in false_alarms.py, its own functions judge scikit-learn's quick models. Each gets a random
share of the rows and chooses its thresholds on a fifth of them, so those move from night to night.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import precision_recall_curve
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC
from textmill.modules.evaluation import gate
from textmill.modules.evaluation.card import Goal
from textmill.modules.evaluation.fairness import Rival
from textmill.modules.evaluation.settings import GateSettings
from textmill.modules.label_sets import packed

from .false_alarms import SHARES
from .harness import Bench, read_jsonl

SETS = ("goemotions", "reuters90", "nlupp_banking")
SEED, NIGHTS, BROKEN_CLASSES, MOST_ROWS = 3, 25, 20, 15_000
# A class with this many held-out rows has a threshold halfway from the common one to its own best.
HALFWAY_ROWS = 10
# A broken class must be one that the version in service finds this often.
FEWEST_FOUND = 6


class Nights(NamedTuple):
    """Tables of test rows by classes: the truth, and the answers of each night's model."""

    classes: np.ndarray
    labels: np.ndarray
    answers: list[np.ndarray]


def false_alarms(bench: Bench) -> Iterator[str]:
    for name, share in product(SETS, SHARES):
        rows = pd.DataFrame(read_jsonl(bench.data / f"{name}_train.jsonl.gz"))[:MOST_ROWS]
        random = np.random.default_rng(SEED)
        nights = _nights(rows, share, random)
        test_rows, classes = nights.labels.shape
        yield f"{share:.0%} of {name}: {test_rows:,} test rows, {classes} classes"
        for goal in ("micro_f1", "macro_f1"):
            yield f"  {goal}, {NIGHTS} honest nights: {dict(_honest(nights, goal))}"
        yield f"  broken classes: {dict(_broken(nights, random))}"


def _nights(rows: pd.DataFrame, share: float, random: np.random.Generator) -> Nights:
    is_test, is_held_out = random.random((2, len(rows))) < 0.2
    words = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=5000)
    features = words.fit(rows["text"][~is_test]).transform(rows["text"])
    classes = MultiLabelBinarizer().fit(rows["labels"])
    labels = classes.transform(rows["labels"]).astype(bool)
    answers = []
    for _ in range(1 + NIGHTS):
        chosen = ~is_test & (random.random(len(rows)) < share)
        train, held_out = chosen & ~is_held_out, chosen & is_held_out
        learnt, scores = features[train], np.full(labels.shape, -9.0)
        for place in np.flatnonzero(labels[train].any(0)):
            model = LinearSVC(C=0.3, tol=0.1, dual=True, random_state=0)
            scores[:, place] = model.fit(learnt, labels[train, place]).decision_function(features)
        answers.append(scores[is_test] >= _thresholds(scores[held_out], labels[held_out]))
    return Nights(classes.classes_, labels[is_test], answers)


def _thresholds(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    def best(scores: np.ndarray, labels: np.ndarray) -> float:
        precision, recall, at = precision_recall_curve(labels, scores)
        return at[np.argmax((precision * recall / (precision + recall + 1e-9))[:-1])]

    common, rows = best(scores.ravel(), labels.ravel()), labels.sum(0)
    own = [best(s, y) if y.any() else common for s, y in zip(scores.T, labels.T, strict=True)]
    return common + (np.array(own) - common) * rows / (rows + HALFWAY_ROWS)


def _honest(nights: Nights, goal: Goal) -> Counter[str]:
    counts, versions = Counter(rejected=0), {"in_service": 0}
    for night in range(1, len(nights.answers)):
        table, rivals = _table(nights, nights.answers[night], versions)
        if failed := _failed(table, rivals, goal):
            counts.update(["rejected", *failed])
        else:
            best = gate.best_version(goal, table, rivals)
            versions = {"in_service": night} | ({} if best is None else {"best": best})
    return counts


def _broken(nights: Nights, random: np.random.Generator) -> Counter[str]:
    """The second model never gives one class, or gives it to twice its rows more, at random."""
    counts: Counter[str] = Counter()
    found = np.flatnonzero((nights.labels & nights.answers[0]).sum(0) >= FEWEST_FOUND)
    for place in random.permutation(found)[:BROKEN_CLASSES]:
        noise = random.random(len(nights.labels)) < 2 * nights.labels[:, place].mean()
        faults = {"lost": False, "flooded": nights.answers[1][:, place] | noise}
        counts["tried"] += 1
        for fault, column in faults.items():
            answers = nights.answers[1].copy()
            answers[:, place] = column
            failed = _failed(*_table(nights, answers, {"in_service": 0}), "micro_f1")
            counts[f"{fault} and named"] += repr(nights.classes[place]) in "".join(failed.values())
    return counts


def _table(
    nights: Nights, ours: np.ndarray, versions: dict[str, int]
) -> tuple[pd.DataFrame, gate.Rivals]:
    columns = {"label": nights.labels, "model": ours}
    columns |= {column: nights.answers[version] for column, version in versions.items()}
    table = pd.DataFrame(
        {name: [packed(nights.classes[row]) for row in rows] for name, rows in columns.items()}
    )
    table = table.assign(
        split="test", key=table.index, unseen_by_in_service=True, unseen_by_best=True
    )
    shared = frozenset(nights.classes)
    rivals = {c: Rival(c, number, shared, task="multi_label") for c, number in versions.items()}
    return table, gate.Rivals(rivals)


def _failed(table: pd.DataFrame, rivals: gate.Rivals, goal: Goal) -> dict[str, str]:
    checks = gate.against_rivals(GateSettings(), goal, "test", table, rivals)
    return {check["name"]: check["message"] for check in checks if not check["passed"]}
