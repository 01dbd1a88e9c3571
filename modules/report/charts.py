"""What the report's charts and its table of classes show, ready for the template."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from .layouts import layout_of
from .summary import Summary

PLOT_WIDTH, PLOT_HEIGHT = 360, 170
# Past this, a matrix is too fine to read, and only the largest classes are drawn.
MATRIX_CLASSES = 100
CONFUSIONS_SHOWN, MISTAKEN_FOR_SHOWN = 10, 2
# A label, an answer, and how many test rows have both.
Counts = list[tuple[str, str, int]]


class Cell(NamedTuple):
    rows: int
    # Of the rows with this label.
    share: float


class Confusion(NamedTuple):
    names: list[str]
    cell_size: int
    # By label and answer.
    cells: dict[tuple[str, str], Cell]
    has_mistakes: bool


class ClassRow(NamedTuple):
    name: str
    scores: Any
    # The commonest wrong answers with their rows, and the rows that got any other.
    mistaken_for: list[tuple[str, int]]
    other_mistakes: int


class Plot(NamedTuple):
    title: str
    epochs: int
    ticks: list[tuple[float, str]]
    # Each line's style, and its points as SVG writes them.
    lines: list[tuple[str, str]]


def confusion(classes: list[str], counts: Counts) -> Confusion:
    totals: Counter[str] = Counter(dict.fromkeys(classes, 0))
    for label, _, rows in counts:
        totals[label] += rows
    names = sorted((name for name, _ in totals.most_common(MATRIX_CLASSES)), key=_natural)
    cells = {(label, answer): Cell(rows, rows / totals[label]) for label, answer, rows in counts}
    size = max(11, min(64, 600 // len(names)))
    return Confusion(names, size, cells, any(label != answer for label, answer in cells))


def weakest_first(classes: dict[str, Any], counts: Counts) -> list[ClassRow]:
    """A class with no test rows has no score, so it comes last."""
    wrong = defaultdict(list)
    for label, answer, rows in commonest_mistakes(counts):
        wrong[label].append((answer, rows))
    table = []
    for name, scores in classes.items():
        shown, others = wrong[name][:MISTAKEN_FOR_SHOWN], wrong[name][MISTAKEN_FOR_SHOWN:]
        table.append(ClassRow(name, scores, shown, sum(rows for _, rows in others)))
    return sorted(table, key=lambda row: (not row.scores["rows"], row.scores["f1"]))


def most_mistakes_first(classes: dict[str, Any]) -> list[tuple[str, Any]]:
    """For several labels a row, where the weakest are a long tail of classes with a row or two."""
    mistakes = {name: c["rows"] - c["found"] + c["wrongly_added"] for name, c in classes.items()}
    return sorted(classes.items(), key=lambda pair: -mistakes[pair[0]])


def commonest_mistakes(counts: Counts) -> Counts:
    return sorted((cell for cell in counts if cell[0] != cell[1]), key=lambda cell: -cell[2])


def _natural(name: str) -> tuple[int, str]:
    return (len(name) if name.isdecimal() else 0), name


def learning_curves(summary: Summary) -> list[Plot]:
    """The winning trial's whole training, over the other trials' validation curves."""
    trials = [trial for trial in summary["trials"] if len(trial["curve"]) > 1]
    best = next((trial for trial in trials if trial["best"]), None)
    plots = []
    accuracy = layout_of(summary).names["accuracy"].capitalize()
    for title, key in ((accuracy, "accuracy"), ("Loss", "loss")):
        series = [("other", [e[f"validation_{key}"] for e in trial["curve"]]) for trial in trials]
        curve = best["curve"] if best else summary["training"]["curve"]
        if len(curve) > 1:
            series.append(("training", [epoch[key] for epoch in curve]))
        if best:
            series.append(("validation", [epoch[f"validation_{key}"] for epoch in curve]))
        if series:
            plots.append(_plot(title, series, "{:.1%}" if key == "accuracy" else "{:.2f}"))
    return plots


def _plot(title: str, series: list[tuple[str, list[Any]]], tick_format: str) -> Plot:
    values = [value for _, line in series for value in line]
    low, span = min(values), (max(values) - min(values)) or 0.01
    epochs = max(len(line) for _, line in series)

    def height(value: float) -> float:
        return round(PLOT_HEIGHT * (1 - (value - low) / span), 1)

    def points(line: list[float]) -> str:
        return " ".join(
            f"{PLOT_WIDTH * i / (epochs - 1):.1f},{height(y)}" for i, y in enumerate(line)
        )

    levels = [low + span * part / 4 for part in range(5)]
    ticks = [(height(level), tick_format.format(level)) for level in levels]
    return Plot(title, epochs, ticks, [(style, points(line)) for style, line in series])
