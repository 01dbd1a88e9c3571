"""A study's results.md, with a CSV file for each table and a PNG file for each plot."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from ..escapes import escaped
from ..sources import write_table


class Document:
    def __init__(self, folder: Path, title: str) -> None:
        self._folder, self._parts = folder, [f"# {title}"]

    def text(self, sentence: str) -> None:
        self._parts.append(_escaped(sentence))

    def table(self, title: str, table: pd.DataFrame) -> None:
        rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        write_table(self._path(title, "csv"), list(table.columns), rows)
        lines = [
            map(_cell, table.columns),
            ["---"] * table.shape[1],
            *(map(_cell, row) for row in rows),
        ]
        self._parts += [f"## {title}", "\n".join(f"| {' | '.join(line)} |" for line in lines)]

    def lines(self, title: str, spread: pd.DataFrame, *, x: str, line: str) -> None:
        """The mean over the seeds, with a bar from the lowest to the highest."""
        figure = Figure((8, 4.5), layout="constrained")
        axes = figure.subplots()
        groups = spread.groupby(line, sort=False)
        axes.set_prop_cycle(color=colormaps["tab10" if len(groups) <= 10 else "tab20"].colors)  # type: ignore[attr-defined]
        for name, rows in groups:
            bars = abs(rows[["min", "max"]].to_numpy().T - rows["mean"].to_numpy())
            axes.errorbar(
                rows[x].astype(float), rows["mean"], bars, marker="o", capsize=3, label=name
            )
        axes.set(title=title, xlabel=x, xticks=spread[x].astype(float).unique())
        axes.grid(alpha=0.3)
        figure.legend(title=line.replace("_", " "), loc="outside right upper")
        self._plot(title, figure)

    def matrix(self, title: str, counts: pd.DataFrame) -> None:
        self.table(title, counts.reset_index(allow_duplicates=True))
        side = min(4 + 0.2 * len(counts), 16)
        figure = Figure((side + 1, side), layout="constrained")
        axes = figure.subplots()
        figure.colorbar(axes.imshow(counts, cmap="Blues", vmin=0), shrink=0.7)
        axes.set_xticks(range(len(counts)), counts.columns, rotation=90, parse_math=False)
        axes.set_yticks(range(len(counts)), counts.index, parse_math=False)
        axes.set(xlabel="answer", ylabel="label")
        self._plot(title, figure)

    def save(self) -> None:
        (self._folder / "results.md").write_text("\n\n".join(self._parts) + "\n", encoding="utf-8")

    def _plot(self, title: str, figure: Figure) -> None:
        figure.savefig(path := self._path(title, "png"), dpi=110)
        self._parts.append(f"![{title}]({path.name})")

    def _path(self, title: str, suffix: str) -> Path:
        return self._folder / f"{re.sub('[^a-z0-9]+', '-', title.lower())}.{suffix}"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return "" if value is None else _escaped(str(value))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", escaped(" ".join(text.split())))
