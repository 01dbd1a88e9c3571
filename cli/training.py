"""`textmill run`, `study` and `label`."""

import json
from argparse import Namespace
from contextlib import nullcontext

from ..modules import sources
from ..modules.errors import InputError
from ..modules.study.designs import DESIGNS, SEEDS
from ..modules.terminal import printable, say
from ..pipeline import local
from ..pipeline.checks import checked
from ..pipeline.study import study as run_study
from ..pipeline.workspace import Workspace
from . import results
from .main import DONE, REJECTED
from .options import config_from, inputs_of

_CLASSES_SHOWN = 10


def run(options: Namespace) -> int:
    config = config_from(options)
    summary = local.run(config)
    if options.json:
        say(" ".join([summary["reason"], *summary["advice"]]))
        if advice := summary["sure"]["advice"]:
            say(f"note: {advice}")
        print(json.dumps(summary, indent=1))
    else:
        print(results.describe(summary, config.workspace))
    return REJECTED if summary["verdict"] == "rejected" else DONE


def study(options: Namespace) -> None:
    if not options.preset:
        raise InputError(f"Name the experiment to rerun with --preset: {', '.join(DESIGNS)}.")
    seeds = list(dict.fromkeys(options.seeds or SEEDS))
    if not all(0 <= seed < 2**31 for seed in seeds):
        raise InputError("A seed is a whole number from 0 to 2147483647.")
    folder = run_study(config_from(options), options.preset, seeds)
    print((folder / "results.md").read_text(encoding="utf-8"))
    say(f"The tables and plots are in {folder}")


def label(options: Namespace) -> None:
    config = config_from(options)
    sources.check_output(options.output, inputs_of(options, config))
    config, description = checked(config)
    for note in description.notes:
        say(f"note: {note}")
    from ..modules.labelers.table import write_labels

    # A function that takes lists keeps its answers there, and a run then finds them.
    workspace = Workspace(config.workspace)
    with workspace.locked() if config.labeler.batch_size else nullcontext():
        written = write_labels(config.data, config.labeler, options.output, workspace.answers)
    counts = [f"{rows:,} {name}" for name, rows in written.classes.most_common()]
    if len(counts) > _CLASSES_SHOWN:
        counts[_CLASSES_SHOWN:] = ["…"]
    if written.skipped:
        counts.append(f"{written.skipped.total():,} without a label")
    total = written.labelled + written.skipped.total()
    print(printable(f"Wrote {total:,} rows to {options.output}: {', '.join(counts)}"))
    for reason, rows in written.skipped.most_common():
        first = written.first_at[reason]
        print(printable(f"  {rows:,} {reason.replace('_', ' ')}, first at {first}"))
