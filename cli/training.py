"""`textmill run`, `study` and `textmill label`."""

import json
from argparse import Namespace
from pathlib import Path

from ..modules import sources
from ..modules.errors import InputError
from ..modules.study.designs import DESIGNS, SEEDS
from ..modules.terminal import printable, say
from ..pipeline import local
from ..pipeline.checks import checked
from ..pipeline.study import study as run_study
from . import results
from .main import DONE, REJECTED
from .options import config_from


def run(options: Namespace) -> int:
    config = config_from(options)
    summary = local.run(config)
    if options.json:
        say(summary["reason"])
        print(json.dumps(summary, indent=1))
    else:
        print(results.describe(summary, config.workspace))
    return REJECTED if summary["verdict"] == "rejected" else DONE


def study(options: Namespace) -> None:
    if not options.preset:
        raise InputError(f"Name the document to study with --preset: {', '.join(DESIGNS)}.")
    seeds = list(dict.fromkeys(options.seeds or SEEDS))
    if not all(0 <= seed < 2**31 for seed in seeds):
        raise InputError("A seed is a whole number from 0 to 2147483647.")
    folder = run_study(config_from(options), options.preset, seeds)
    print((folder / "results.md").read_text(encoding="utf-8"))
    say(f"The tables and plots are in {folder}")


def label(options: Namespace) -> None:
    sources.check_output(options.output)
    config, description = checked(config_from(options))
    source, output = Path(str(config.data.address)), Path(options.output)
    if output.exists() and output.resolve() == source.resolve():
        raise InputError(f"{output} is the input, whose other columns would be lost. Name another.")
    for note in description.notes:
        say(f"note: {note}")
    from ..modules.labelers.rows import write_labels

    counts = write_labels(config.data, config.labeler, options.output)
    classes = [f"{rows:,} {name or 'without a label'}" for name, rows in counts.most_common()]
    shown = ", ".join(classes[:10]) + (", …" if len(classes) > 10 else "")
    print(printable(f"Wrote {counts.total():,} rows to {output}: {shown}"))
