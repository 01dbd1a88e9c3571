"""A run's summary as a person reads it in the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..modules.data.findings import names
from ..modules.data.manifest import STRAY
from ..modules.evaluation.scores import Headline
from ..modules.report.summary import Summary, goal_name, measure_name, varied_settings
from ..modules.terminal import printable

Line = tuple[str, str]


def describe(summary: Summary, workspace: Path) -> str:
    lines: list[Line] = []
    if summary["verdict"] != "stopped":
        lines += [*_rows(summary), *_trials(summary), *_scores(summary), *_checks(summary)]
    lines += [
        _verdict(summary),
        *_titled("Next", summary.get("advice", [])),
        ("Report", str(workspace / "runs" / summary["run"] / "report.html")),
    ]
    if summary["pushed"]:
        lines.append(("Model", str(workspace / "serving" / str(summary["version"]))))
    return "\n" + "\n".join(printable(f"{title:<11} {text}") for title, text in lines)


def table(rows: Sequence[Sequence[Any]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(f"{cell!s:<{w}}" for cell, w in zip(row, widths, strict=True)) for row in rows
    )
    return [printable(line.rstrip()) for line in lines]


def _rows(summary: Summary) -> Iterator[Line]:
    rows = summary["rows"]
    yield "Data", "; ".join([summary["data"]["source"], *summary["data"]["notes"][:1]])
    parts = ", ".join(f"{rows[split]:,} {split}" for split in ("train", "validation", "test"))
    yield "Rows", f"{rows['read']:,} read: {parts}"
    for reason, count in rows["skipped"].items():
        places = rows["skipped_at"].get(reason)
        where = f" (first at {places[0]})" if places else ""
        if reason == STRAY:
            where = f" ({names(rows['stray_classes'])})"
        yield "", f"{count:,} left out: {reason.replace('_', ' ')}{where}"
    if (conflicts := rows.get("conflicts")) and conflicts["texts"]:
        yield "", f"texts with conflicting labels: {conflicts['texts']:,}"


def _trials(summary: Summary) -> Iterator[Line]:
    trials, goal = summary["trials"], summary.get("goal", "accuracy")
    if "goal" in summary:
        yield "Goal", goal_name(summary)
    if len(trials) < 2:
        yield "Trained", f"{summary['model']}, not tuned"
        return
    key, heading = f"validation_{goal}", "macro-F1" if goal == "macro_f1" else "accuracy"
    scored = [
        pair for pair in zip(trials, varied_settings(trials), strict=True) if pair[0]["scores"]
    ]
    scored.sort(key=lambda pair: (not pair[0]["best"], -pair[0]["scores"][key]))
    best, varied = scored[0]
    varied |= {name: value for name, value in best["learned"].items() if name == "epochs"}
    settings = "".join(f", {name} {value}" for name, value in varied.items())
    score = f"{best['scores'][key]:.1%} on validation"
    yield "Best trial", f"{best['model']}{settings}: {score}, of {len(trials)} trials"
    leaders: dict[str, Any] = {}
    for trial, _ in scored:
        leaders.setdefault(trial["model"], trial)
    if len(leaders) > 1:
        rows = [("", heading, "loss", "size", "speed"), *(_cost(t, key) for t in leaders.values())]
        yield from (("", line) for line in table(rows))
        top = max(trial["scores"][key] for trial, _ in scored)
        if best["scores"][key] < top:
            yield "", f"(a lead in {heading} within chance gives way to the lower loss)"


def _cost(trial: dict[str, Any], key: str) -> tuple[str, ...]:
    return (
        trial["model"],
        f"{trial['scores'][key]:.1%}",
        f"{trial['scores']['validation_loss']:.3f}",
        f"{trial['megabytes']:.1f} MB",
        f"{trial['texts_per_second']:,} texts/s",
    )


def _scores(summary: Summary) -> Iterator[Line]:
    yield "Test", _score(measure_name(summary), summary["test"])
    if once := summary["test"].get("distinct"):
        yield "", f"with copies counted once: {_brief(once)}"
    if near := summary.get("near_copies"):
        others = f"; the others: {_brief(near['others'])}" if near["others"] else ""
        yield "", f"{near['share']:.0%} are near copies of training rows{others}"
    if gold := summary["gold"]:
        yield "Gold", _score("accuracy", gold) + f", on {gold['rows']:,} rows labelled by people"
        if (labeler := gold["labeler"]) and (model := gold["where_labeler_answers"]):
            yield (
                "",
                (
                    f"on the {labeler['coverage']:.1%} that the labeler answers: "
                    f"labeler {labeler['accuracy']:.1%}, "
                    f"model {model['accuracy']:.1%}"
                ),
            )


def _brief(scores: Headline) -> str:
    low, high = scores["accuracy_interval"]
    return f"{scores['accuracy']:.1%} ({low:.1%} to {high:.1%}) on {scores['rows']:,} rows"


def _score(name: str, scores: Headline) -> str:
    low, high = scores["accuracy_interval"]
    return (
        f"{name} {scores['accuracy']:.1%} ({low:.1%} to {high:.1%}), macro-F1 "
        f"{scores['macro_f1']:.1%}; commonest class {scores['majority_accuracy']:.1%}"
    )


def _checks(summary: Summary) -> Iterator[Line]:
    # A run with a grave anomaly got this far only because it was allowed or forced.
    results = [f"FAIL  {found['message']}" for found in summary["anomalies"] if found["grave"]]
    results += [f"{'pass' if c['passed'] else 'FAIL'}  {c['message']}" for c in summary["checks"]]
    return _titled("Gate", results)


def _verdict(summary: Summary) -> Line:
    if summary["verdict"] == "rejected":
        return "Verdict", "Rejected: nothing was pushed."
    verdict = summary["reason"]
    if summary["pushed"] and summary.get("allowed"):
        verdict += f" Allowed: {', '.join(summary['allowed'])}."
    if summary["pushed"] and summary["forced"]:
        verdict += " Forced past each FAIL above."
    return "Verdict", verdict


def _titled(title: str, texts: list[str]) -> Iterator[Line]:
    return (("" if place else title, text) for place, text in enumerate(texts))
