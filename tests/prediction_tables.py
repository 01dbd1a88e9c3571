"""Tables of predictions made by hand, and the gate's verdicts on them."""

import apache_beam as beam
import pandas as pd
from textmill.modules.evaluation import gate, metrics, views
from textmill.modules.evaluation.fairness import Rival
from textmill.modules.evaluation.settings import GateSettings
from textmill.modules.label_sets import class_counts
from textmill.pipeline.beam_options import beam_options


def table(labels, model, **more):
    columns = {"split": "test", "labeler": "", "slice_0": "all"}
    columns |= {"confidence": 0.9, "sure": True}
    columns |= {"unseen_by_in_service": True, "unseen_by_best": True}
    columns |= {"key": range(len(labels)), "position": range(len(labels))}
    return pd.DataFrame(columns | {"label": labels, "model": model} | more)


def scored(folder, rows, rival=None, near=None, task="single_label"):
    pipeline = beam.Pipeline(argv=beam_options((), None))
    parts = views.views(rows, rival, near or {})
    return metrics.compute(parts, ["region"], 50, pipeline, str(folder), task)


def failed(checks):
    return {check["name"]: check["message"] for check in checks if not check["passed"]}


def rivals_of(rows, new=(), task="single_label", **versions):
    shared = frozenset(class_counts(dict.fromkeys(rows["label"], 1))) - set(new)
    versions = versions or {"in_service": 1}
    return gate.Rivals(
        {c: Rival(c, n, shared, frozenset(new), task=task) for c, n in versions.items()}
    )


def compared(rows, rivals=None, goal="accuracy", **settings):
    rivals = rivals or rivals_of(rows)
    return list(gate.against_rivals(GateSettings(**settings), goal, "test", rows, rivals))
