"""How often the gate rejects an honest rerun with 150 classes, and how often it names a lost one.

The gate's own functions judge scikit-learn's quick models, which makes hundreds of nights cheap.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from textmill.modules.evaluation import gate
from textmill.modules.evaluation.fairness import Rival
from textmill.modules.evaluation.settings import GateSettings

from .harness import Bench, read_jsonl

SEED, SPLITS, NIGHTS, LOST_CLASSES = 2, 4, 25, 10
FAMILIES = {"SVM": lambda: LinearSVC(tol=0.01), "naive Bayes": lambda: MultinomialNB(alpha=0.05)}
# Each night's model gets a random share of the training rows, so all are equally good.
SHARES = (0.97, 0.8)


def false_alarms(bench: Bench) -> Iterator[str]:
    rows = pd.DataFrame(read_jsonl(bench.data / "clinc150_train.jsonl.gz"))
    random = np.random.default_rng(SEED)
    for family in FAMILIES:
        for share in SHARES:
            counts: Counter[str] = Counter()
            for _ in range(SPLITS):
                labels, scores = _models(rows, family, share, random)
                counts += _honest_nights(labels, scores) + _lost_classes(labels, scores, random)
            yield (
                f"{family} on {share:.0%} of the rows: of {counts['nights']} honest nights, "
                f"{counts['rejected']} rejected, {counts['test_class_recall']} for a class; "
                f"{counts['named']} of {counts['lost']} lost classes named"
            )


def _models(
    rows: pd.DataFrame, family: str, share: float, random: np.random.Generator
) -> tuple[np.ndarray, list[pd.DataFrame]]:
    """The test rows' labels, and the score of each class by the first model and each night's."""
    is_test = random.random(len(rows)) < 0.2
    words = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(rows["text"][~is_test])
    features, labels = words.transform(rows["text"]), rows["label"].to_numpy()
    scores = []
    for _ in range(1 + NIGHTS):
        chosen = ~is_test & (random.random(len(rows)) < share)
        model = FAMILIES[family]().fit(features[chosen], labels[chosen])
        score = getattr(model, "decision_function", None) or model.predict_log_proba
        scores.append(pd.DataFrame(score(features[is_test]), columns=model.classes_))
    return labels[is_test], scores


def _honest_nights(labels: np.ndarray, scores: list[pd.DataFrame]) -> Counter[str]:
    answers = [each.idxmax(axis=1) for each in scores]
    counts: Counter[str] = Counter()
    versions = {"in_service": 0}
    for night in range(1, len(answers)):
        failed, best = _judge(labels, answers[night], answers, versions)
        counts.update(["nights", *failed])
        if failed:
            counts["rejected"] += 1
        else:
            versions = {"in_service": night} | ({} if best is None else {"best": best})
    return counts


def _lost_classes(
    labels: np.ndarray, scores: list[pd.DataFrame], random: np.random.Generator
) -> Counter[str]:
    """The second model never answers one class, and the first is in service."""
    first, counts = scores[0].idxmax(axis=1), Counter[str]()
    for name in random.choice(scores[0].columns, LOST_CLASSES, replace=False).tolist():
        without = scores[1].drop(columns=name).idxmax(axis=1)
        failed, _ = _judge(labels, without, [first], {"in_service": 0})
        counts.update(lost=1, named=repr(name) in failed.get("test_class_recall", ""))
    return counts


def _judge(
    labels: np.ndarray, ours: pd.Series, answers: list[pd.Series], versions: dict[str, int]
) -> tuple[dict[str, str], int | None]:
    """The failed checks' messages, and the best version."""
    table = pd.DataFrame({"split": "test", "key": ours.index, "label": labels, "model": ours})
    rivals = gate.Rivals()
    for column, version in versions.items():
        table[column], table[f"unseen_by_{column}"] = answers[version], True
        rivals.by_column[column] = Rival(column, version, frozenset(labels))
    checks = gate.against_rivals(GateSettings(), "accuracy", "test", table, rivals)
    failed = {check["name"]: check["message"] for check in checks if not check["passed"]}
    return failed, gate.best_version("accuracy", table, rivals)
