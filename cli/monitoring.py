"""`textmill evaluate` and `textmill drift`."""

import json
import os
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..modules.report.layouts import layout_of
from ..modules.terminal import chatter_to
from ..pipeline import monitoring
from ..serving.drift import Drift
from ..serving.evaluation import Evaluation
from ..serving.new_rows import in_words
from .lines import Line, shown, table, titled
from .main import DONE, DRIFTED
from .options import config_from
from .results import with_interval

_STRANGEST_SHOWN, _CHARACTERS_SHOWN = 5, 100


def evaluate(options: Namespace) -> None:
    with chatter_to(Path(os.devnull)):
        results = monitoring.evaluate(config_from(options), versions=options.version or ())
    print(json.dumps(results, indent=1) if options.json else shown([*_evaluated(results)]))


def drift(options: Namespace) -> int:
    with chatter_to(Path(os.devnull)):
        found = monitoring.drift(config_from(options))
    print(json.dumps(found, indent=1) if options.json else shown([*_drifted(found)]))
    return DRIFTED if found["drifted"] else DONE


def _evaluated(results: list[Evaluation]) -> Iterator[Line]:
    newest = results[-1]
    yield "Data", newest["source"]
    yield "Rows", f"{newest['rows']:,} scored{_left_out(newest['left_out'])}"
    layout = layout_of(newest)
    heading = ("version", "model", *layout.names.values(), "sure", "of those right", "")
    yield from titled("Scores", table([heading, *map(_scores, results)]))
    yield "", f"{layout.trivial} {layout.trivial_score(newest):.1%}"
    yield from titled("Compared", [line for each in results if (line := each["comparison"])])
    yield from titled("Notes", list(dict.fromkeys(n for each in results for n in each["notes"])))
    yield "Report", newest["report"]


def _scores(result: Mapping[str, Any]) -> tuple[str, ...]:
    (lead, *others), sure = layout_of(result).names, result["sure"]
    return (
        str(result["version"]),
        result["model"],
        with_interval(result, lead),
        *(f"{result[key]:.1%}" for key in others),
        f"{sure['share']:.1%}" if sure else "-",
        f"{sure['precision']:.1%}" if sure and sure["rows"] else "-",
        "in service" if result["in_service"] else "",
    )


def _drifted(found: Drift) -> Iterator[Line]:
    against = f"against the {found['test_rows']:,} test rows of version {found['version']}"
    if found["not_compared"]:
        against = f"against the card of version {found['version']}"
    yield "Rows", f"{found['rows']:,}, {against}{_left_out(found['left_out'])}"
    for measure in found["measures"]:
        result = "DRIFT" if measure["drifted"] else "ok"
        yield measure["name"].replace("_", " ").capitalize(), f"{result:<7}{measure['message']}"
    strangest = [
        f"{each['where']}  {each['text'][:_CHARACTERS_SHOWN]}"
        for each in found["strangest"][:_STRANGEST_SHOWN]
    ]
    yield from titled("Strangest", strangest)
    yield from titled("Notes", found["notes"])
    yield "Verdict", "The texts have drifted." if found["drifted"] else "No drift was found."
    if found["drifted"]:
        yield "Next", "Label some, and see the cost with `textmill evaluate`. Then train on them."


def _left_out(counts: dict[str, int]) -> str:
    return f"; left out: {in_words(counts)}" if counts else ""
