"""`textmill runs`, `report`, `rollback` and `prune`."""

import json
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..modules import atomic
from ..modules.errors import InputError
from ..modules.report.layouts import layout_of
from ..modules.report.summary import Summary
from ..pipeline import artifacts
from ..pipeline.workspace import Workspace
from ..serving.contract import DEFAULT_WORKSPACE
from ..serving.versions import Versions
from . import results
from .lines import table


def runs(options: Namespace) -> None:
    workspace = _workspace(options)
    summaries = {run: _summary(run) for run in workspace.run_folders()}
    cards = {number: _card(workspace.versions, number) for number in workspace.versions.complete()}
    if options.json:
        print(
            json.dumps(
                {"runs": list(summaries.values()), "versions": list(cards.values())}, indent=1
            )
        )
        return
    rows = [("Run", "Started", "Data", "Rows", "Model", "Test", "Verdict", "Config")]
    rows += [
        _run_row(summary, run.relative_to(workspace.folder)) for run, summary in summaries.items()
    ]
    print("\n".join(table(rows)), end="\n\n")
    versions = [("Version", "Pushed", "Data", "Model", "Test", "")]
    versions += [_version_row(card, cards[max(cards)]) for card in cards.values()]
    print("\n".join(table(versions)) if cards else "No version has been pushed.")


def report(options: Namespace) -> None:
    workspace = _workspace(options)
    found = [run for run in workspace.run_folders() if options.run in (None, int(run.name))]
    if not found:
        raise InputError("There is no such run. `textmill runs` lists them.")
    print(results.describe(_summary(found[-1]), Path(options.workspace or DEFAULT_WORKSPACE)))


def rollback(options: Namespace) -> None:
    # Only the serving folder is needed, so this works on a cluster's volume too.
    earlier, new = Versions.find(options.workspace or DEFAULT_WORKSPACE).roll_back(options.to)
    print(f"Version {earlier} is back in service, as version {new}.")


def prune(options: Namespace) -> None:
    if options.keep < 0:
        raise InputError("--keep takes a number of runs, 0 or more.")
    freed = artifacts.prune(_workspace(options), options.keep)
    print(f"Freed {freed / 1e6:,.1f} MB. Pushed versions and the runs' reports are untouched.")


def _workspace(options: Namespace) -> Workspace:
    return Workspace.existing(options.workspace or DEFAULT_WORKSPACE)


def _summary(run: Path) -> Summary:
    summary: Any = atomic.read_json(run / "summary.json", dict)
    # Whatever cannot be shown is damaged.
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        _run_row(summary, run)
        results.describe(summary, run)
        return summary
    reason = "It left no readable summary."
    return {"run": run.name, "verdict": "stopped", "pushed": None, "reason": reason}


def _card(versions: Versions, number: int) -> dict[str, Any]:
    with suppress(InputError):
        return {**versions.card(number), "version": number}
    return {"version": number}


def _data(data: dict[str, Any]) -> str:
    content = f" ({data['content'][:8]})" if "content" in data else ""
    return str(data.get("source", ""))[-40:] + content


def _test_score(record: Mapping[str, Any], scores: Mapping[str, Any]) -> str:
    """Any score but accuracy is named, as a workspace may hold runs of both tasks."""
    layout = layout_of(record)
    name = "" if layout.lead == "accuracy" else f" {layout.names[layout.lead]}"
    return f"{scores[layout.lead]:.1%}{name}"


def _run_row(summary: Summary, folder: Path) -> Any:
    finished = summary["verdict"] != "stopped"
    verdict = f"pushed as {summary['version']}" if summary["pushed"] else summary["verdict"]
    return (
        summary["run"],
        summary.get("started", "")[:16],
        _data(summary.get("data", {})),
        f"{summary['rows']['read']:,}" if finished else "",
        summary.get("model", ""),
        _test_score(summary, summary["test"]) if finished else "",
        verdict + (", forced" if summary.get("forced") else ""),
        folder / "config.yaml",
    )


def _version_row(card: dict[str, Any], current: dict[str, Any]) -> Any:
    notes = {
        "in service": card is current,
        f"rollback to {card.get('rollback_to')}": "rollback_to" in card,
        "rolled back": card.get("fingerprint") in current.get("rolled_back", ()),
        f"allowing {' and '.join(card.get('allowed', ()))}": card.get("allowed"),
        "forced": card.get("forced", card.get("overridden")),
        "no model card": "scores" not in card,
    }
    return (
        card["version"],
        card.get("pushed_at", "")[:16],
        _data(card.get("data", {})),
        card.get("model", ""),
        _test_score(card, card["scores"]["test"]) if "scores" in card else "",
        ", ".join(note for note, holds in notes.items() if holds),
    )
