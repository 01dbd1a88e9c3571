"""A run's summary as a person reads it in the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..modules.report.summary import Summary, measure_name, varied_settings
from ..modules.terminal import printable

Line = tuple[str, str]


def describe(summary: Summary, workspace: Path) -> str:
    lines: list[Line] = []
    if summary["verdict"] != "stopped":
        lines += [*_rows(summary), *_trials(summary), *_scores(summary), *_checks(summary)]
    lines += [
        _verdict(summary),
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
        yield "", f"{count:,} left out: {reason.replace('_', ' ')}{where}"


def _trials(summary: Summary) -> Iterator[Line]:
    trials = summary["trials"]
    if len(trials) < 2:
        yield "Trained", f"{summary['model']}, not tuned"
        return
    scored = [
        pair for pair in zip(trials, varied_settings(trials), strict=True) if pair[0]["scores"]
    ]
    scored.sort(key=lambda pair: (not pair[0]["best"], -pair[0]["scores"]["validation_accuracy"]))
    best, varied = scored[0]
    varied |= {key: value for key, value in best["learned"].items() if key == "epochs"}
    settings = "".join(f", {key} {value}" for key, value in varied.items())
    score = f"{best['scores']['validation_accuracy']:.1%} on validation"
    yield "Best trial", f"{best['model']}{settings}: {score}, of {len(trials)} trials"
    leaders: dict[str, Any] = {}
    for trial, _ in scored:
        leaders.setdefault(trial["model"], trial)
    if len(leaders) > 1:
        rows = [("", "accuracy", "loss", "size", "speed"), *map(_cost, leaders.values())]
        yield from (("", line) for line in table(rows))
        top = max(trial["scores"]["validation_accuracy"] for trial, _ in scored)
        if best["scores"]["validation_accuracy"] < top:
            yield "", "(a lead in accuracy within chance gives way to the lower loss)"


def _cost(trial: dict[str, Any]) -> tuple[str, ...]:
    return (
        trial["model"],
        f"{trial['scores']['validation_accuracy']:.1%}",
        f"{trial['scores']['validation_loss']:.3f}",
        f"{trial['megabytes']:.1f} MB",
        f"{trial['texts_per_second']:,} texts/s",
    )


def _scores(summary: Summary) -> Iterator[Line]:
    yield "Test", _score(measure_name(summary), summary["test"])
    if gold := summary["gold"]:
        yield "Gold", _score("accuracy", gold) + f", on {gold['rows']:,} rows labelled by people"
        if labeler := gold["labeler"]:
            yield (
                "",
                (
                    f"on the {labeler['coverage']:.1%} that the labeler answers: "
                    f"labeler {labeler['accuracy']:.1%}, "
                    f"model {gold['where_labeler_answers']['accuracy']:.1%}"
                ),
            )


def _score(name: str, scores: dict[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    return (
        f"{name} {scores['accuracy']:.1%} ({low:.1%} to {high:.1%}), macro-F1 "
        f"{scores['macro_f1']:.1%}; commonest class {scores['majority_accuracy']:.1%}"
    )


def _checks(summary: Summary) -> Iterator[Line]:
    for place, check in enumerate(summary["checks"]):
        yield (
            "" if place else "Gate",
            f"{'pass' if check['passed'] else 'FAIL'}  {check['message']}",
        )


def _verdict(summary: Summary) -> Line:
    if summary["verdict"] == "rejected":
        return "Verdict", "Rejected: nothing was pushed. --force overrides the gate, on record."
    forced = " Forced past the checks above." if summary.get("forced") and summary["pushed"] else ""
    return "Verdict", summary["reason"] + forced
