"""Runs the named benchmarks, or all but the longest, and prints a line for each figure."""

import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from . import (
    accuracy,
    drift,
    encoders,
    false_alarms,
    inputs,
    interfaces,
    nights,
    no_labels,
    prediction,
    review,
    scale,
    several_alarms,
    tags,
    training,
    whole_runs,
)
from .harness import Bench

BENCHMARKS = {
    "run": whole_runs.without_tuning,
    "grid": whole_runs.with_the_grid,
    "labelling": whole_runs.labelling,
    "steps": training.steps,
    "fasttext": training.against_fasttext,
    "savedmodel": prediction.saved_model,
    "predict": prediction.whole_file,
    "latency": prediction.latency,
    "server": prediction.server,
    "accuracy": accuracy.against_peers,
    "short": encoders.short_texts,
    "tags": tags.against_fasttext,
    "cascade": encoders.serving,
    "sure": encoders.sureness,
    "few": encoders.few_labels,
    "calibration": encoders.calibration,
    "sentences": no_labels.short_texts,
    "student": no_labels.student,
    "classes": no_labels.class_names,
    "families": accuracy.families,
    "formats": inputs.formats,
    "shapes": accuracy.shapes,
    "sizes": interfaces.sizes,
    "kubeflow": interfaces.kubeflow,
    "nights": nights.nights,
    "alarms": false_alarms.false_alarms,
    "tag_alarms": several_alarms.false_alarms,
    "drift": drift.drift,
    "suspects": review.suspects,
    "label_next": review.label_next,
    "guide": review.guide,
    "limits": scale.limits,
    "scale": scale.growth,
}
ON_REQUEST = (
    "calibration",
    "families",
    "formats",
    "shapes",
    "sizes",
    "kubeflow",
    "nights",
    "alarms",
    "tag_alarms",
    "drift",
    "suspects",
    "label_next",
    "guide",
    "limits",
    "scale",
)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--data", type=Path, required=True, help="the sets in docs/results.md")
    parser.add_argument("--baseline", type=Path, required=True, help="holds stock_tfx.py")
    parser.add_argument("--peers", type=Path, required=True, help="the Python for encoder_peers.py")
    parser.add_argument("--scratch", type=Path, help="keeps the workspaces here, to use again")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}")
    for folder in (options.data, options.baseline):
        if not folder.is_dir():
            parser.error(f"{folder} is missing; docs/results.md says what it holds")
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.scratch or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(
            options.data.resolve(), options.baseline.resolve(), folder.resolve(), options.peers
        )
        for name in options.names or [name for name in BENCHMARKS if name not in ON_REQUEST]:
            for line in BENCHMARKS[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
