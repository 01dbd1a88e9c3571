"""Each study's tables and plots, from its trials on every seed."""

from pathlib import Path
from typing import Any

import pandas as pd

from .document import Document

_PAPER_ROWS = {
    "accuracy": "Accuracy",
    "loss": "Loss",
    "validation_accuracy": "Validation accuracy",
    "validation_loss": "Validation loss",
    "test_accuracy": "Test accuracy",
}


def write_up(name: str, results: list[dict[str, Any]], folder: Path) -> None:
    """`results` holds, for each seed, its `seed`, `source`, `classes`, `rows` and `trials`."""
    trials = pd.DataFrame(
        {"seed": result["seed"], "model": trial["model"], "share": trial["share"]}
        | {"training_rows": trial["training_rows"], **trial["settings"], **trial["scores"]}
        for result in results
        for trial in result["trials"]
        if trial["scores"]
    )
    first = results[0]
    sizes = ", ".join(
        f"{first['rows'][split]:,} {split}" for split in ("train", "validation", "test")
    )
    document = Document(folder, f"The {name} study")
    document.text(f"Data: {first['source']}. Seed {first['seed']} has {sizes} rows.")
    for note in first["notes"]:
        document.text(f"Note: {note}.")
    if first["labeler"]:
        document.text(
            f"The labels are {first['labeler']['name']}'s, so each accuracy is agreement with it."
        )
    sections = {"reddit": _reddit, "stackoverflow": _stackoverflow, "news": _news, "imdb": _imdb}
    sections[name](document, trials, first["classes"])
    document.save()


def _over_seeds(trials: pd.DataFrame, by: list[str], score: str) -> pd.DataFrame:
    spread = trials.groupby(by, sort=False)[score].agg(["mean", "std", "min", "max"])
    return spread.rename(columns={"std": "standard deviation"}).reset_index()


def _matrix(counts: list[list[int]], classes: list[str]) -> pd.DataFrame:
    return pd.DataFrame(counts, pd.Index(classes, name="label \\ answer"), classes)


def _reddit(document: Document, trials: pd.DataFrame, classes: list[str]) -> None:
    for seed, rows in trials.groupby("seed"):
        names = [f"{row.epochs} epochs, batch {row.batch_size}" for row in rows.itertuples()]
        table = rows.set_index(pd.Index(names))[list(_PAPER_ROWS)].rename(columns=_PAPER_ROWS).T
        document.table(f"Seed {seed}", table.rename_axis("score").reset_index())
    spread = _over_seeds(trials, ["epochs", "batch_size"], "test_accuracy")
    document.table("Test accuracy over the seeds", spread)
    document.lines("Test accuracy by epochs", spread, x="epochs", line="batch_size")


def _stackoverflow(document: Document, trials: pd.DataFrame, classes: list[str]) -> None:
    document.table("Accuracy", trials[["seed", "accuracy", "validation_accuracy", "test_accuracy"]])
    first = trials.iloc[0]
    document.matrix(
        f"Test confusion matrix, seed {first.seed}", _matrix(first.test_confusion, classes)
    )
    samples = pd.DataFrame(first.samples, columns=["text (normalised)", "label", "prediction"])
    document.table("Sample predictions", samples)


def _news(document: Document, trials: pd.DataFrame, classes: list[str]) -> None:
    is_cnn = trials["model"] == "cnn"
    epochs = trials["epochs"].astype("Int64")
    detail = (epochs.astype(str) + " epochs").where(is_cnn, trials["features"])
    trials = trials.assign(model=trials["model"] + ", " + detail, epochs=epochs)
    by_size = _over_seeds(trials, ["model", "share"], "test_weighted_f1")
    document.table("Weighted F1 by share of the training rows", by_size)
    document.lines("Weighted F1 by training size", by_size, x="share", line="model")
    by_epochs = _over_seeds(trials[is_cnn], ["epochs", "share"], "test_weighted_f1")
    document.table("Weighted F1 of the CNN", by_epochs)
    document.lines("Weighted F1 of the CNN by epochs", by_epochs, x="epochs", line="share")


def _imdb(document: Document, trials: pd.DataFrame, classes: list[str]) -> None:
    first = trials.iloc[0]
    setting = f"length {first.length}, {first.optimizer}, seed {first.seed}"
    for split in ("training", "test"):
        matrix = _matrix(first[f"{split}_confusion"], classes)
        document.matrix(f"{split.capitalize()} confusion matrix, {setting}", matrix)
    spread = _over_seeds(trials, ["length", "optimizer"], "test_accuracy")
    document.table("Test accuracy over the seeds", spread)
    document.lines("Test accuracy by length", spread, x="length", line="optimizer")
