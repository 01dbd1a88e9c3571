"""Stray classes, renames, conflicts and changes since the version in service, without TFX."""

import json
import shlex
from collections import Counter
from functools import partial

import pyarrow as pa
import pytest
from etils import epath
from made_up import tickets, write_csv
from textmill.modules.data import anomalies, baseline, changes, shards, strays
from textmill.modules.data.baseline import Baseline
from textmill.modules.data.census import Census, split_files
from textmill.modules.data.findings import rename_option
from textmill.modules.data.ingest import ingest
from textmill.modules.data.manifest import GOLD, SPLITS, Manifest, SplitRule
from textmill.modules.data.splitting import SplitSettings, key_numbers, set_digest, text_key
from textmill.modules.data.tidying import tidy
from textmill.modules.data.training_record import SplitRecord, TrainingRecord
from textmill.modules.errors import InputError
from textmill.modules.label_sets import unpacked
from textmill.modules.sources import DataSettings
from textmill.pipeline.config import Config
from textmill.pipeline.config_yaml import parse_value

USUAL = {"Positive": 500, "Negative": 500}


def found(classes, skipped=None, before=USUAL, rename=None, went_to=None, text_bytes=50):
    rows = sum(classes.values()) + sum((skipped or {}).values())
    manifest = Manifest.model_construct(
        read=rows, skipped=skipped or {}, counts={"train": classes}, rename=rename or {}
    )
    now = Baseline.of_profile({"classes": classes, "mean_text_bytes": text_bytes})
    then = Baseline.of_profile({"classes": before, "mean_text_bytes": 50})
    return [
        *anomalies.find(manifest),
        *changes.missing_labels(manifest, {"rows": sum(before.values()), "classes": before}),
        *changes.find(manifest, before, lambda _: went_to or {}),
        *baseline.compare(now, then.renamed(rename or {})),
    ]


@pytest.mark.parametrize(
    ("now", "skipped", "grave", "words"),
    [
        ({"Positive": 50, "Negative": 50}, {"blank_label": 900}, True, "90% of rows are left out"),
        (USUAL, {"labeler_abstained": 1500}, True, "Set labeler.neutral"),
        (USUAL, {"blank_text": 200}, False, "17% of rows are left out"),
        ({"Positive": 500, "Other": 500}, None, True, "are gone: 'Negative'"),
        ({"Positive": 950, "Negative": 50}, None, True, "'Negative' from 500 rows to 50"),
        (USUAL | {"Neutral": 100}, None, False, "are new since the model in service: 'Neutral'"),
        (USUAL | {"Positve": 40}, None, False, "'Positve' looks like a misspelt 'Positive'"),
        (USUAL | {"positive": 400}, None, False, "'positive' looks like a misspelt 'Positive'"),
        ({"Positive": 1500, "Negative": 500}, None, False, "went from 50% to 75%"),
        ({"Positive": 200, "Negative": 200}, None, False, "fell from 1,000 to 400"),
    ],
)
def test_anomalies(now, skipped, grave, words):
    [anomaly] = [each for each in found(now, skipped) if words in each["message"]]
    assert anomaly["grave"] == grave


@pytest.mark.parametrize(
    ("before", "now", "graves"),
    [
        ((1000, 0), (100, 900), [True]),
        ((500, 9500), (50, 9950), [True]),
        ((10_000, 0), (100, 900), [True]),
        ((1000, 0), (800, 200), [False]),
        ((1000, 0), (1000, 9000), [False]),  # Only unlabelled rows were added.
        ((500, 9500), (600, 9400), []),
        ((500, 9500), (50, 950), []),
    ],
)
def test_blank_labels_stop_a_run_only_where_labels_went_missing(before, now, graves):
    manifest = Manifest.model_construct(
        read=sum(now), skipped={"blank_label": now[1]}, counts={"train": {"a": now[0]}}
    )
    profile = {"rows": sum(before), "classes": {"a": before[0]}}
    assert list(anomalies.find(manifest)) == []
    assert [each["grave"] for each in changes.missing_labels(manifest, profile)] == graves


def test_usual_data_has_no_anomaly_and_shorter_texts_have_one():
    assert found({"Positive": 560, "Negative": 510}, {"repeats_test": 5000}) == []
    assert [a["message"] for a in found(USUAL, text_bytes=9)] == [
        "The mean text went from 50 to 9 bytes."
    ]


@pytest.mark.parametrize(
    ("before", "now", "stops"),
    [
        (USUAL, {"Positive": 50, "Negative": 45}, False),  # Fewer rows of every class.
        (USUAL, {"Positive": 9000, "Negative": 500}, False),  # More of one.
        (USUAL | {"Positve": 20}, USUAL, False),  # A typo that was served is corrected.
        (USUAL | {"Odd": 3}, USUAL, False),
        (dict.fromkeys("abcdef", 10), dict.fromkeys("abcde", 10), True),
    ],
)
def test_only_a_class_that_was_meant_and_fell_alone_stops_a_run(before, now, stops):
    assert any(anomaly["grave"] for anomaly in found(now, before=before)) == stops


def test_the_rename_that_a_message_gives_settles_it():
    odd = 'it\'s "null": 😍'
    now = {"Positive": 500, odd: 500}
    earlier = {"Bad": "Negative"}
    [stop] = (a for a in found(now, rename=earlier, went_to={"Negative": odd}) if a["grave"])
    option = rename_option(earlier, {"Negative": odd})
    assert option in stop["message"]

    key, _, value = shlex.split(option)[1].partition("=")
    rename = Config.load(overrides={key: parse_value(value)}).data.rename
    assert rename == {"Bad": odd, "Negative": odd}
    assert found(now, rename=rename) == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"data.rename": {"a": "b", "b": "a"}}, "'a' becomes 'b', which becomes 'a'"),
        ({"data.rename": {"a": " "}}, "the new name of 'a' is blank"),
        ({"allow": ["class_gon"]}, "Did you mean class_gone?"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Config.load(overrides=settings)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (USUAL | {"label": 1, "age_limit": 2, "x": 4, "rare": 5}, ["age_limit", "label", "x"]),
        (
            USUAL | {"Positve": 20, "negative": 9, "Postiive": 7},
            ["Positve", "Postiive", "negative"],
        ),
        ({f"c{n}": 5 for n in range(77)}, []),
        ({f"c{n}": 1 + n % 9 for n in range(77)}, []),
        ({"head": 600} | {f"c{n}": 3 for n in range(100)}, []),
        ({"relevant": 900, "irrelevant": 18, "typical": 900, "atypical": 18}, []),
        ({"tier1": 900, "tier2": 18, "tier12": 18, "grade A": 900, "grade B": 18}, []),
        ({"c": 900, "c++": 18, "c#": 18, "Iran": 900, "Iraq": 18, "1": 900, "-1": 18}, []),
    ],
)
def test_a_stray_class_is_told_from_a_rare_one(texts, expected):
    assert strays.find(Counter(texts)) == expected


def test_the_setting_replaces_that_rule():
    texts = Counter(USUAL | {"Positve": 2, "rare": 30})
    assert (strays.find(texts, 1), strays.find(texts, 50)) == ([], ["Positve", "rare"])


def tidied(folder, rows, **settings):
    for key in settings.keys() & {"test", "gold"}:
        settings[key] = str(write_csv(folder / f"{key}.csv", settings[key]))
    address = str(write_csv(folder / "rows.csv", rows))
    data = DataSettings(address=address, text="body", label="team", **settings)
    examples = epath.Path(folder)
    manifest = ingest(data, SplitSettings(), partial(shards.split_folder, examples))

    def counts():
        batches = {s: shards.read(split_files(examples, [s])) for s in (*SPLITS, GOLD)}
        labels = {s: [x for b in batches[s] for x in shards.as_text(b["label"])] for s in batches}
        return {split: dict(Counter(names)) for split, names in labels.items() if names}

    manifest.counts = counts()
    tidy(examples, manifest)
    assert manifest.counts == counts()
    return manifest


def row(text, team):
    return {"body": text, "team": team, "region": "eu"}


def test_rows_are_renamed_left_out_and_counted(tmp_path):
    odd = [*[row("Body", "Team")] * 30, row("my card", "biling"), row("hello", "sales")]
    twice = [row("Two ways", "billing"), row("two  ways", "billing"), row("two ways", "account")]
    merged = [row("One way", "outage"), row("one way", "account")]
    manifest = tidied(tmp_path, tickets() + odd + twice + merged, rename={"outage": "account"})

    assert manifest.classes == ["account", "billing"]
    rows = manifest.row_summary()
    assert rows["stray_classes"] == {"Team": 30, "biling": 1, "sales": 1}
    assert rows["read"] == sum(rows[split] for split in SPLITS) + rows["skipped"]["stray_class"]
    assert rows["conflicts"] == {"texts": 1, "rows": 3}
    said = {anomaly["name"]: anomaly["message"] for anomaly in anomalies.find(manifest)}
    assert "'biling' (1 row, looks like a misspelt 'billing')" in said["stray_class"]
    assert "1 text has conflicting labels, in 3 rows" in said["conflicting_labels"]


def test_a_given_test_set_stays_whole_and_gold_rows_vouch_for_a_class(tmp_path):
    rows = [*tickets(), row("a", "sales"), row("b", "legal")]
    test, gold = [*tickets(30, seed=1), row("c", "sales")], [row("d", "legal")]
    manifest = tidied(tmp_path, rows, test=test, gold=gold)
    assert (manifest.rows("test"), manifest.stray_rows) == (31, {"sales": 1})
    assert "legal" in manifest.classes


def test_a_stray_second_class_is_named_in_the_refusal(tmp_path):
    manifest = tidied(tmp_path, [*tickets(teams=["billing"]), row("a", "fraud"), row("b", "fraud")])
    with pytest.raises(InputError, match=r"only one class.*'fraud' \(2 rows\).*min_class_rows=1"):
        anomalies.check_usable(manifest)


def census(labelled):
    classes = sorted({name for _, label in labelled for name in unpacked(label)})
    keys = key_numbers(text_key(text) for text, _ in labelled)
    return Census.of([(keys, pa.array([label for _, label in labelled]))], classes)


def test_a_record_knows_its_texts_and_their_classes_and_shows_none():
    trained = [(f"Secret {n}", "ab"[n % 2]) for n in range(1000)] + [("both", "a"), ("both", "b")]
    content = TrainingRecord.of(census(trained)).to_bytes()
    assert len(content) < 11 * len(trained)
    assert b"ecret" not in content
    assert not any(text_key(text)[:8] in content for text, _ in trained)

    record = TrainingRecord.from_bytes(content, ["a", "b"])
    assert not set(record.hashes) & set(TrainingRecord.of(census(trained)).hashes)
    assert record.unseen(["SECRET  7", "both", "Secret 1000", ""]).tolist() == [0, 0, 1, 1]
    today = [(f"secret {n}", "c" if n < 100 else "ab"[n % 2]) for n in range(2000)]
    moves = record.moves(census([*today, *today, ("both", "c")]), {"b": "B"})
    assert moves == {("a", "c"): 50, ("B", "c"): 50, ("a", "a"): 450, ("B", "b"): 450}


def test_a_version_without_a_record_is_known_by_its_split_rule():
    texts = [f"text {n}" for n in range(500)]
    held_out = [SplitSettings(seed=3).split_of(text_key(text)) == "test" for text in texts]
    assert SplitRecord(SplitRule(seed=3, test_share=0.2)).unseen(texts).tolist() == held_out

    name = set_digest(set(map(text_key, texts)))
    given = SplitRecord(SplitRule(seed=3, test_share=0.2, test_set=name))
    assert given.unseen(texts, name).all()
    assert not given.unseen(texts, "another").any()


def test_a_saved_baseline_loads_and_a_damaged_one_is_passed_over(tmp_path):
    classes = {'é "x"\n': 7, "01": 5}
    Baseline.of_profile({"classes": classes, "mean_text_bytes": 9}).save(tmp_path)
    assert Baseline.load(tmp_path).classes == classes
    (tmp_path / baseline.SCHEMA).write_text(json.dumps(classes))
    assert Baseline.load(tmp_path) is None
