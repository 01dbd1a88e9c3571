"""Suspect labels against labels changed on purpose, and label_next.csv against random rows."""

import json
import shutil
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .harness import Bench, read_jsonl, textmill

_CHANGED, _NOISE_SEED = 0.05, 2027
# Each set's encoder, the random labels that both ways start from, and the rounds of 200 after.
_LABELLING = {
    "banking77": ("FAST", 400, 8),
    "trec6": ("STRONG", 200, 6),
    "tweet_emotion": ("STRONG", 200, 6),
}
_SEEDS = range(3)
_GUIDE_CLASSES, _GUIDE_ROUNDS = 12, 2


def suspects(bench: Bench) -> Iterator[str]:
    rows = pd.DataFrame(read_jsonl(bench.data / "trec6_train.jsonl.gz"))[["text", "label"]]
    random, (labels, classes) = np.random.default_rng(_NOISE_SEED), pd.factorize(rows["label"])
    changed = random.choice(len(rows), round(_CHANGED * len(rows)), replace=False)
    labels[changed] += random.integers(1, len(classes), len(changed))
    rows.assign(label=classes[labels % len(classes)]).to_json(
        data := bench.scratch / "changed.jsonl", orient="records", lines=True
    )
    for name, options in (("auto", []), ("--no-tune", ["--no-tune"])):
        shutil.rmtree(workspace := bench.scratch / f"suspects-{name}", ignore_errors=True)
        run = textmill("run", data, "--label=label", "--json", "--workspace", workspace, *options)
        summary, listed = json.loads(run.output), workspace / "runs/latest/suspect_labels.csv"
        real = pd.read_csv(listed)["line"][: len(changed)].isin(changed + 1)
        added = summary["steps"]["Reviewer"]["seconds"]
        yield (
            f"trec6, {name}: {real.mean():.1%} of the first {len(changed)} suspects were changed; "
            f"the estimate is {summary['review']['suspects']['estimated_wrong']}; "
            f"the Reviewer adds {added / (run.seconds - added):.1%} to the run"
        )


def label_next(bench: Bench) -> Iterator[str]:
    from .rounds import Labelling  # It loads TensorFlow.

    for name, (encoder, start, rounds) in _LABELLING.items():
        data = Labelling(bench, name, encoder)
        counts = start + 200 * np.arange(rounds + 1)
        at_random, chosen = (
            np.mean([data.curve(seed, start, rounds, chooses) for seed in _SEEDS], 0)
            for chooses in (False, True)
        )
        yield f"{name}, with {counts.tolist()} labels:"
        yield f"  random rows {np.round(100 * at_random, 1).tolist()}"
        yield f"  label_next  {np.round(100 * chosen, 1).tolist()}"
        if chosen.max() >= at_random[-1]:
            needed = np.interp(at_random[-1], np.maximum.accumulate(chosen), counts)
            saved = 1 - needed / counts[-1]
            yield f"  {at_random[-1]:.1%} takes {needed:,.0f} labels, {saved:.0%} fewer"
        taught = np.mean([data.self_trained(seed, start) for seed in _SEEDS])
        yield f"  self-training takes the first {start} from {at_random[0]:.1%} to {taught:.1%}"


def guide(bench: Bench) -> Iterator[str]:
    """The steps of docs/guide.md, with Banking77's own labels standing in for the person."""
    train, test = (
        pd.DataFrame(read_jsonl(bench.data / f"banking77_{part}.jsonl.gz"))[["text", "label"]]
        for part in ("train", "test")
    )
    classes = sorted(set(train["label"]))[:: 77 // _GUIDE_CLASSES][:_GUIDE_CLASSES]
    train, test = (rows[rows["label"].isin(classes)] for rows in (train, test))
    data, gold, workspace = (bench.scratch / name for name in ("texts.csv", "gold.csv", "guide"))
    train[["text"]].to_csv(data, index=False)
    test.to_csv(gold, index=False)
    shutil.rmtree(workspace, ignore_errors=True)
    yield f"{len(train):,} texts and {len(test):,} gold rows of {len(classes)} classes"

    truth, rounds = dict(train.to_numpy()), []
    for number in range(_GUIDE_ROUNDS + 1):
        options = rounds or [f"--class={name}" for name in classes]
        run = textmill("run", data, "--gold", gold, *options, "--json", "--workspace", workspace)
        summary = json.loads(run.output)
        accuracy = summary["gold"]["accuracy"]
        yield f"{200 * number} labels: {accuracy:.1%} on gold. {summary['reason']}"
        listed = pd.read_csv(workspace / "runs/latest/label_next.csv")
        filled_in = bench.scratch / f"round{number + 1}.csv"
        listed.assign(label=listed["text"].map(truth)).to_csv(filled_in, index=False)
        rounds.append(f"--add-labels={filled_in}")
