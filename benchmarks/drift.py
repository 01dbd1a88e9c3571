"""How often `drift` alarms on real texts that have not drifted, and on those that have.

A quick model answers every text once. Each trial then draws test rows and a sample anew, and gives
them to the command's own counting and comparison.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from textmill.modules.data.splitting import key_numbers, text_key
from textmill.modules.monitoring.drift import compare
from textmill.modules.monitoring.traffic import Traffic, TrafficCounter
from textmill.serving import Classifier

from .harness import Bench, read_jsonl

SEED, TRAINING_ROWS, QUIET_TRIALS, DRIFTED_TRIALS = 1, 6000, 50, 20
# Each set's column of texts, and the set from which foreign texts come.
SETS = {
    "clinc150_train": ("text", "clinc150_out_of_scope"),
    "huffpost_headlines_41": ("headline", "banking77_test"),
    "goemotions_polar_train": ("text", "sst2_test"),
}
TEST_ROWS, SAMPLE_ROWS, EVERY_ROW = (200, 2000), (20, 100, 1000), 10**6

# From the rows that are not test rows, shuffled, to a sample of so many.
Draw = Callable[[pd.DataFrame, int], pd.DataFrame]


def drift(bench: Bench, seed: int = SEED) -> Iterator[str]:
    random = np.random.default_rng(seed)
    for name, (column, other) in SETS.items():
        data = bench.data / f"{name}.jsonl.gz"
        quick = ("--model", "naive_bayes", "--no-tune", "--limit", TRAINING_ROWS)
        columns = ("--text", column, "--label", "label")
        model = Classifier(bench.workspace(f"drift-{name}", data, *columns, *quick))
        rows = pd.DataFrame(read_jsonl(data))[TRAINING_ROWS:].reset_index()
        pool = _answered(model, rows[column]).assign(label=rows["label"])
        halves = _answered(model, rows[column].map(lambda text: text[: len(text) // 2]))
        others = pd.DataFrame(read_jsonl(bench.data / f"{other}.jsonl.gz"))["text"]

        for test_rows in TEST_ROWS:
            for size in (*SAMPLE_ROWS, EVERY_ROW):
                alarms = _alarms(pool, pd.DataFrame.head, test_rows, size, QUIET_TRIALS, random)
                size = min(size, len(pool) - test_rows)
                yield f"{name}, no drift, {size:,} against {test_rows:,}: {alarms}"
        alarms = _alarms(pool, _trivial, TEST_ROWS[-1], EVERY_ROW, QUIET_TRIALS, random)
        yield f"{name}, a tenth of one class gone, every row: {alarms}"
        for kind, draw in _drifts(_answered(model, others), halves, random).items():
            for size in SAMPLE_ROWS:
                alarms = _alarms(pool, draw, TEST_ROWS[-1], size, DRIFTED_TRIALS, random)
                yield f"{name}, {kind}, {size:,}: {alarms}"


def _answered(model: Classifier, texts: pd.Series) -> pd.DataFrame:
    answers, _, sure = model.answers(texts)
    known = model.familiarity(texts)["known_words"]
    keys = key_numbers(map(text_key, texts))
    return pd.DataFrame(
        {"key": keys, "answer": answers, "sure": sure, "length": texts.str.len(), "known": known}
    )


def _trivial(rest: pd.DataFrame, size: int) -> pd.DataFrame:
    of_class = rest.index[rest["label"] == rest["label"].iloc[0]]
    return rest.drop(of_class[::10])[:size]


def _drifts(
    foreign: pd.DataFrame, halves: pd.DataFrame, random: np.random.Generator
) -> dict[str, Draw]:
    def with_foreign(share: float) -> Draw:
        return lambda rest, size: pd.concat(
            [foreign.sample(round(share * size), random_state=random), rest]
        )[:size]

    def half_the_classes(rest: pd.DataFrame, size: int) -> pd.DataFrame:
        return rest[rest["label"].isin(rest["label"].unique()[::2])][:size]

    def surge(rest: pd.DataFrame, size: int) -> pd.DataFrame:
        # Copies stand in where a class has too few rows.
        of_class = rest[size:][rest["label"][size:] == rest["label"].iloc[0]]
        added = of_class.sample(size // 5, replace=len(of_class) < size // 5, random_state=random)
        return pd.concat([added, rest])[:size]

    return {
        "all foreign": with_foreign(1),
        "a fifth foreign": with_foreign(0.2),
        "texts cut in half": lambda rest, size: halves.loc[rest.index[:size]],
        "half of the classes gone": half_the_classes,
        "a fifth more of one class": surge,
    }


def _alarms(
    pool: pd.DataFrame,
    draw: Draw,
    test_rows: int,
    size: int,
    trials: int,
    random: np.random.Generator,
) -> str:
    alarms = 0
    for _ in range(trials):
        rows = pool.sample(frac=1, random_state=random)
        measures = compare(_traffic(rows[:test_rows]), _traffic(draw(rows[test_rows:], size)))
        alarms += any(measure["drifted"] for measure in measures)
    return f"{alarms} of {trials} alarm"


def _traffic(rows: pd.DataFrame) -> Traffic:
    counter = TrafficCounter()
    rows = rows[counter.admit(rows["key"].to_numpy())]
    counter.add(*(rows[name].to_numpy() for name in ("answer", "sure", "length", "known")))
    return counter.traffic()
