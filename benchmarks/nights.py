"""Thirty nights of a cron job on real rows: a harmless change on most, and a harmful one on five.

A harmless change stays in the export. A harmful one is put right the next day.
"""

import shutil
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from .harness import Bench, read_jsonl

SEEDS, NIGHTS = (1, 2), 30
CLASSES, FIRST_SHARE, ROWS_A_NIGHT, WRONG_LABELS = 24, 0.65, 30, 0.03


class Export:
    """The table that is exported each night, and the settings of the job that reads it."""

    def __init__(self, rows: pd.DataFrame, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        rows = rows.assign(truth=rows["label"]).sample(frac=1, random_state=self.random)
        names = self.random.permutation(sorted(set(rows["label"])))
        used = rows[rows["label"].isin(names[:CLASSES])]
        first = round(FIRST_SHARE * len(used))
        self.rows, self.waiting = scrambled(self, used[:first], WRONG_LABELS), used[first:]
        self.unused = [rows[rows["label"] == name] for name in names[CLASSES:]]
        self.rename: dict[str, str] = {}
        self.split_seed = 0

    def classes(self, count: int) -> list[str]:
        sizes = self.rows["label"].value_counts().sort_index()
        return self.random.choice(sizes.index[sizes >= 40], count, replace=False).tolist()

    def append(self, rows: pd.DataFrame) -> None:
        self.rows = pd.concat([self.rows, rows], ignore_index=True)

    def grow(self) -> None:
        self.append(self.waiting[:ROWS_A_NIGHT])
        self.waiting = self.waiting[ROWS_A_NIGHT:]

    def relabel(self, names: dict[str, str]) -> None:
        """As its owner would, with the `data.rename` that the gate asks for."""
        names_in = {"label": names, "truth": names}
        self.rows, self.waiting = self.rows.replace(names_in), self.waiting.replace(names_in)
        self.rename = {old: names.get(new, new) for old, new in self.rename.items()} | names


def only_new_rows(export: Export) -> None:
    """Every night has those."""


def corrected_labels(export: Export) -> None:
    rows = export.rows
    wrong = rows.index[rows["label"] != rows["truth"]][:15]
    rows.loc[wrong, "label"] = rows.loc[wrong, "truth"]


def new_class(export: Export) -> None:
    export.append(export.unused.pop()[:60])


def renamed_class(export: Export) -> None:
    export.relabel({name: f"new_{name}" for name in export.classes(1)})


def merged_classes(export: Export) -> None:
    names = export.classes(2)
    export.relabel(dict.fromkeys(names, "_or_".join(names)))


def misspelt_label(export: Export) -> None:
    [name] = export.classes(1)
    row = export.rows.index[export.rows["label"] == name][0]
    export.rows.loc[row, "label"] = name[:2] + name[3:]


def class_of_two_rows(export: Export) -> None:
    export.append(export.unused.pop()[:2])


def second_header(export: Export) -> None:
    export.append(pd.DataFrame([{"text": "Text", "label": "Label", "truth": "Label"}]))


def repeated_rows(export: Export) -> None:
    export.append(export.rows.sample(100, random_state=export.random))


def oldest_rows_dropped(export: Export) -> None:
    export.rows = export.rows[100:]


def new_split_seed(export: Export) -> None:
    export.split_seed += 1


def scrambled(export: Export, rows: pd.DataFrame, share: float = 0.3) -> pd.DataFrame:
    drawn = export.random.permutation(rows["label"])
    return rows.assign(label=rows["label"].mask(export.random.random(len(rows)) < share, drawn))


def class_misfiled(export: Export, rows: pd.DataFrame) -> pd.DataFrame:
    lost, other = export.classes(2)
    misfiled = (rows["label"] == lost) & (export.random.random(len(rows)) < 0.85)
    return rows.assign(label=rows["label"].mask(misfiled, other))


def classes_swapped(export: Export, rows: pd.DataFrame) -> pd.DataFrame:
    first, second = export.classes(2)
    return rows.assign(label=rows["label"].map(lambda x: {first: second, second: first}.get(x, x)))


def texts_cut(export: Export, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(text=rows["text"].str[:16])


def export_cut_short(export: Export, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[: len(rows) // 5]


HARMLESS = (
    only_new_rows, corrected_labels, new_class, renamed_class, merged_classes, misspelt_label,
    class_of_two_rows, second_header, repeated_rows, oldest_rows_dropped, new_split_seed,
)  # fmt: skip
HARMFUL = (scrambled, class_misfiled, classes_swapped, texts_cut, export_cut_short)


def nights(bench: Bench) -> Iterator[str]:
    for seed in SEEDS:
        yield from _month(bench, seed)


def _month(bench: Bench, seed: int) -> Iterator[str]:
    export = Export(pd.DataFrame(read_jsonl(bench.data / "banking77_train.jsonl.gz")), seed)
    shutil.rmtree(bench.scratch / "nights", ignore_errors=True)
    yield f"at the start, {len(export.rows):,} rows: {_run(bench, export, export.rows)[1]}"

    plan: list[Callable[..., Any]] = [*HARMFUL, *(HARMLESS * NIGHTS)][:NIGHTS]
    blocked = {True: 0, False: 0}
    for night, place in enumerate(export.random.permutation(NIGHTS), 1):
        change = plan[place]
        export.grow()
        if harmful := change in HARMFUL:
            rows = change(export, export.rows)
        else:
            change(export)
            rows = export.rows
        stopped, outcome = _run(bench, export, rows)
        blocked[harmful] += stopped
        yield f"  night {night}, {len(rows):,} rows, {change.__name__}: {outcome}"
    yield (
        f"seed {seed} blocked {blocked[True]} of {len(HARMFUL)} harmful nights, and "
        f"{blocked[False]} of {NIGHTS - len(HARMFUL)} harmless ones"
    )


def _run(bench: Bench, export: Export, rows: pd.DataFrame) -> tuple[bool, str]:
    """Whether the night was blocked, and what happened. One process runs all, to load TFX once."""
    from textmill.pipeline import Config, InputError, run

    file = bench.scratch / "export.csv"
    rows[["text", "label"]].to_csv(file, index=False)
    config = Config(
        data={"address": str(file), "text": "text", "label": "label", "rename": export.rename},
        split={"seed": export.split_seed},
        model={"name": "svm", "tune": False},
        workspace=bench.scratch / "nights",
    )
    try:
        summary = run(config)
    except InputError as stop:
        return True, f"stopped: {stop}"
    failed = "".join(f", {check['name']}" for check in summary["checks"] if not check["passed"])
    outcome = f"{summary['verdict']} at {summary['test']['accuracy']:.1%}{failed}"
    return summary["verdict"] == "rejected", outcome
