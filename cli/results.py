"""A run's summary as a person reads it in the terminal."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..modules.data.findings import names
from ..modules.data.manifest import STRAY
from ..modules.evaluation.scores import Scores
from ..modules.report.layouts import Layout, layout_of
from ..modules.report.summary import Summary, Suspects, goal_name, measure_name, score_names
from ..modules.report.trials import TrialRow, described
from ..modules.review import LABEL_NEXT, SUSPECTS
from .lines import Line, shown, table, titled


def describe(summary: Summary, workspace: Path) -> str:
    folder = workspace / "runs" / summary["run"]
    lines: list[Line] = []
    if summary["verdict"] != "stopped":
        lines += [*_rows(summary), *_trials(summary), *_encoders(summary), *_scores(summary)]
        lines += [*_sure(summary), *_checks(summary)]
    lines += [
        _verdict(summary),
        *titled("Next", summary.get("advice", [])),
        *_review(summary, folder),
        ("Report", str(folder / "report.html")),
    ]
    if summary["pushed"]:
        lines.append(("Model", str(workspace / "serving" / str(summary["version"]))))
    return "\n" + shown(lines)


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
    if (sentences := rows.get("sentences")) and sentences["added"]:
        yield "", _sentences(sentences)
    if (conflicts := rows.get("conflicts")) and conflicts["texts"]:
        yield "", f"texts with conflicting labels: {conflicts['texts']:,}"


def _sentences(counts: Mapping[str, int]) -> str:
    added, rows, left_out = counts["added"], counts["rows"], counts["left_out"]
    use = f"learnt only from {added:,} clearly polar" if counts["alone"] else f"added {added:,}"
    return f"{use} sentences of {rows:,} training rows; {left_out:,} others left out"


def _trials(summary: Summary) -> Iterator[Line]:
    goal = summary.get("goal", "accuracy")
    trials, key = described(summary["trials"], goal), f"validation_{goal}"
    if "goal" in summary:
        yield "Goal", goal_name(summary)
    if len(trials) < 2:
        yield "Trained", f"{summary['model']}, not tuned"
        return
    best, title, varied, stages = trials[0]
    varied |= {name: value for name, value in best["learned"].items() if name == "epochs"}
    settings = "".join(f", {name} {value}" for name, value in varied.items())
    where = "in cross-validation" if best.get("folds", 1) > 1 else "on validation"
    score = f"{best['scores'][key]:.1%} {where}"
    yield "Best trial", f"{title}{settings}: {score}, of {len(trials)} trials"
    yield from titled("", _leaders(trials, key, layout_of(summary).names[goal]))
    if stages:
        rows = [
            (f"{n}.", name, f"answers {share:.1%}") for n, (name, share) in enumerate(stages, 1)
        ]
        yield from titled("Stages", table(rows))


def _encoders(summary: Summary) -> Iterator[Line]:
    encoders = summary.get("encoders", [])
    return titled(
        "Encoders", [f"{e['name']} (licence: {e['licence'] or 'not stated'})" for e in encoders]
    )


def _leaders(trials: list[TrialRow], key: str, heading: str) -> list[str]:
    """A table of the best trial of each family and of each encoder, if there are several."""
    leaders: dict[str, Any] = {}
    for row in trials:
        if row.trial["scores"]:
            leaders.setdefault(row.title, row.trial)
    if len(leaders) < 2:
        return []
    rows = [(name, f"{t['scores'][key]:.1%}", *_costs(t)) for name, t in leaders.items()]
    lines = table([("", heading, "loss", "size", "speed"), *rows])
    chosen, runner_up = (row.trial for row in trials[:2])
    if runner_up["scores"][key] > chosen["scores"][key]:
        winner = "the blend" if chosen["model"] == "blend" else "the lower loss"
        lines.append(f"(a lead in {heading} within chance gives way to {winner})")
    return lines


def _costs(trial: dict[str, Any]) -> tuple[str, str, str]:
    """Size and speed are measured only where families compete."""
    loss = f"{trial['scores']['validation_loss']:.3f}"
    if trial["megabytes"] is None:
        return loss, "", ""
    return loss, f"{trial['megabytes']:.1f} MB", f"{trial['texts_per_second']:,} texts/s"


def _scores(summary: Summary) -> Iterator[Line]:
    layout = layout_of(summary)
    lead = layout.lead
    yield "Test", _score(layout._replace(names=score_names(summary)), summary["test"])
    if summary.get("goal") == "macro_f1":
        yield from _rarest_class(summary["test"])
    if once := summary["test"].get("distinct"):
        yield "", f"with copies counted once: {_brief(once, lead)}"
    if near := summary.get("near_copies"):
        others = f"; the others: {_brief(near['others'], lead)}" if near["others"] else ""
        yield "", f"{near['share']:.0%} are near copies of training rows{others}"
    if gold := summary["gold"]:
        yield "Gold", _score(layout, gold) + f", on {gold['rows']:,} rows labelled by people"
        if (labeler := gold["labeler"]) and (model := gold["where_labeler_answers"]):
            theirs, ours = (layout.lead_score(each) for each in (labeler, model))
            rows = f"on the {labeler['coverage']:.1%} that the labeler answers"
            yield "", f"{rows}: labeler {theirs:.1%}, model {ours:.1%}"


def _sure(summary: Summary) -> Iterator[Line]:
    if not (promise := summary.get("sure")):
        return
    measure, asked = measure_name(summary), f" ({100 * promise['precision']:g}% asked)"
    lines = [_sure_share(summary["test"], "test", measure, asked)]
    if gold := summary["gold"]:
        lines.append(_sure_share(gold, "gold", layout_of(summary).names["accuracy"]))
    if summary["labeler"]:
        lines.append(f"confidence and `sure` mean {measure}, not being right")
    yield from titled("Sure", [*lines, *filter(None, [promise["advice"]])])


def _sure_share(scores: Scores, split: str, measure: str, asked: str = "") -> str:
    sure = scores["sure"]
    line = f"{sure['rows']:,} of {scores['rows']:,} {split} rows ({sure['share']:.1%})"
    if sure["rows"]:
        line += f", with {measure} {sure['precision']:.1%}{asked}"
    return f"{line}; calibration error {scores['calibration_error']:.3f}"


def _rarest_class(scores: Scores) -> Iterator[Line]:
    present = [(name, found) for name, found in scores["classes"].items() if found["rows"]]
    if present:
        name, found = min(present, key=lambda pair: pair[1]["rows"])
        figures = f"precision {found['precision']:.1%}, recall {found['recall']:.1%}"
        yield "", f"rarest class {name!r}: {figures}, on {found['rows']:,} rows"


def with_interval(scores: Mapping[str, Any], key: str) -> str:
    low, high = scores[f"{key}_interval"]
    return f"{scores[key]:.1%} ({low:.1%} to {high:.1%})"


def _brief(scores: Mapping[str, Any], key: str) -> str:
    return f"{with_interval(scores, key)} on {scores['rows']:,} rows"


def _score(layout: Layout, scores: Mapping[str, Any]) -> str:
    (lead, lead_name), *others = layout.names.items()
    figures = [f"{lead_name} {with_interval(scores, lead)}"]
    figures += [f"{name} {scores[key]:.1%}" for key, name in others]
    return f"{', '.join(figures)}; {layout.trivial} {layout.trivial_score(scores):.1%}"


def _checks(summary: Summary) -> Iterator[Line]:
    # A run with a grave anomaly got this far only because it was allowed or forced.
    results = [f"FAIL  {found['message']}" for found in summary["anomalies"] if found["grave"]]
    results += [f"{'pass' if c['passed'] else 'FAIL'}  {c['message']}" for c in summary["checks"]]
    return titled("Gate", results)


def _review(summary: Summary, folder: Path) -> Iterator[Line]:
    if not (review := summary.get("review")):
        return
    if found := review["suspects"]:
        yield "Suspects", _suspects(found, folder / SUSPECTS)
    if rows := review["label_next"]:
        how = "replace each --class with" if summary["labeler"] else "add"
        yield (
            "Label next",
            f"{rows:,} rows: fill in `label`, and {how} --add-labels {folder / LABEL_NEXT}",
        )


def _suspects(found: Suspects, file: Path) -> str:
    if found["estimated_wrong"] is None:
        line = f"{found['checked']:,} labels were checked"
        listed = f"the {found['listed']:,} most doubtful are in {file}"
    else:
        line = f"about {found['estimated_wrong']:,} of {found['checked']:,} labels seem wrong"
        listed = f"{file} lists {found['listed']:,} in doubt"
    if found["unchecked"]:
        line += f" ({found['unchecked']:,} more were not checked)"
    return f"{line}; {listed}" if found["listed"] else line


def _verdict(summary: Summary) -> Line:
    if summary["verdict"] == "rejected":
        return "Verdict", "Rejected: nothing was pushed."
    verdict = summary["reason"]
    if summary["pushed"] and summary.get("allowed"):
        verdict += f" Allowed: {', '.join(summary['allowed'])}."
    if summary["pushed"] and summary.get("forced"):
        verdict += " Forced past each FAIL above."
    return "Verdict", verdict
