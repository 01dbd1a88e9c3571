"""The plots of how far a model's confidence can be trusted, ready for the template."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..evaluation.reliability import Curves
from ..evaluation.scores import Sure

# Narrow enough for a phone to show them at nearly full size.
WIDTH, HEIGHT = 290, 180
# The heights that a plot of precision may span, each four steps of a round figure.
_SPANS = (0.02, 0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1.0)
# A dot of fewer rows is mostly luck, and the line passes it by.
_FEW_ROWS = 10


class Graph(NamedTuple):
    title: str
    # What the horizontal axis, from 0 to 100%, measures.
    across: str
    ticks: list[tuple[float, str]]
    # Points as SVG writes them.
    line: str
    guide: str
    # Each dot's x, y, radius and tooltip.
    dots: list[tuple[float, float, float, str]]


def coverage(curves: Curves, sure: Sure | None, promised: float | None) -> Graph:
    guide = [(0, promised), (1, promised)] if promised else []
    marked = [(sure["share"], sure["precision"] or 0)] if sure and sure["rows"] else []
    lowest = min(precision for _, precision in (*curves["coverage"], *guide, *marked))
    span = next(span for span in _SPANS if lowest >= 1 - span)
    dots = [(*_place(x, y, span), 5.5, f"{x:.1%} are sure, at {y:.1%}") for x, y in marked]
    line, title = _points(curves["coverage"], span), "Precision against coverage"
    return Graph(
        title, "share of the rows answered", _ticks(span), line, _points(guide, span), dots
    )


def reliability(curves: Curves) -> Graph:
    total = sum(each["rows"] for each in curves["bins"])
    points = [(each["confidence"], each["accuracy"]) for each in curves["bins"]]
    dots = [
        (
            *_place(x, y),
            2.5 + 6.5 * (each["rows"] / total) ** 0.5,
            f"{each['rows']:,} rows: {y:.1%}",
        )
        for (x, y), each in zip(points, curves["bins"], strict=True)
    ]
    steady = (
        p for p, each in zip(points, curves["bins"], strict=True) if each["rows"] >= _FEW_ROWS
    )
    diagonal = _points([(0, 0), (1, 1)])
    return Graph("Reliability", "confidence", _ticks(), _points(steady), diagonal, dots)


def class_reliability(curves: Curves) -> Graph:
    return reliability(curves)._replace(title="Reliability of the classes", across="probability")


def _place(x: float, y: float, span: float = 1) -> tuple[float, float]:
    return round(WIDTH * x, 1), round(HEIGHT * (1 - y) / span, 1)


def _points(points: Iterable[Sequence[float]], span: float = 1) -> str:
    return " ".join("{},{}".format(*_place(x, y, span)) for x, y in points)


def _ticks(span: float = 1) -> list[tuple[float, str]]:
    return [(HEIGHT * step / 4, f"{100 * (1 - span * step / 4):g}%") for step in range(5)]
