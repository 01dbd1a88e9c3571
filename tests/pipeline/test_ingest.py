"""Splitting and counting, without TFX."""

from functools import partial

import pytest
from etils import epath
from made_up import tickets, write_csv
from textmill.modules.data import shards, unlabelled
from textmill.modules.data.ingest import ingest
from textmill.modules.data.splitting import SplitSettings
from textmill.modules.errors import InputError
from textmill.modules.sources import DataSettings


def split_up(folder, rows, **files):
    folder.mkdir()
    addresses = {
        key: str(write_csv(folder / f"{key}.csv", part))
        for key, part in {"address": rows, **files}.items()
    }
    folder_of = partial(shards.split_folder, epath.Path(folder))
    manifest = ingest(
        DataSettings(text="body", label="team", **addresses), SplitSettings(), folder_of
    )
    texts = {
        split: [
            x
            for b in shards.read(shards.paths(folder_of(split)))
            for x in shards.as_text(b["text"])
        ]
        for split in ("train", "validation", "test", "gold", "unlabelled")
    }
    return manifest, texts


def test_copies_share_a_split_and_new_rows_and_columns_move_nothing(tmp_path):
    copies = [{**tickets(1)[0], "body": "A  Copy" if n % 2 else "a copy\n"} for n in range(100)]
    _, before = split_up(tmp_path / "before", tickets(2000) + copies)
    assert sorted(sum("copy" in x.lower() for x in texts) for texts in before.values()) == [
        0,
        0,
        0,
        0,
        100,
    ]
    assert len(before["test"]) == pytest.approx(420, abs=90)

    grown = [
        {"id": n, **row} for n, row in enumerate(tickets(500, seed=1) + copies + tickets(2000))
    ]
    _, after = split_up(tmp_path / "after", grown)
    assert all(set(before[split]) <= set(after[split]) for split in before)


def test_test_and_gold_texts_never_reach_training_and_every_row_is_counted(tmp_path):
    rows = tickets(300)
    shouted = [row | {"body": row["body"].upper()} for row in rows[20:30]]
    blanks = [rows[0] | {"body": " "}, rows[100] | {"team": ""}]
    manifest, texts = split_up(tmp_path / "data", rows + blanks, test=rows[:20], gold=shouted)

    assert manifest.skipped == {
        "repeats_test": 20,
        "repeats_gold": 10,
        "blank_text": 1,
        "blank_label": 1,
    }
    assert manifest.skipped_at["blank_text"] == [f"{tmp_path}/data/address.csv:302"]
    assert sorted(texts["train"] + texts["validation"]) == sorted(row["body"] for row in rows[30:])
    assert (manifest.read, len(texts["test"]), len(texts["gold"])) == (322, 20, 10)


def test_unlabelled_rows_are_counted_and_kept_once_unless_their_text_has_a_label(tmp_path):
    rows = tickets(300)
    blank = [row | {"team": ""} for row in rows]
    manifest, texts = split_up(tmp_path / "data", blank + rows[10:100] + blank, gold=rows[:10])
    assert (manifest.read, manifest.skipped) == (690, {"blank_label": 600})
    assert sorted(texts["unlabelled"]) == sorted(row["body"] for row in rows[100:])

    files = shards.paths(shards.split_folder(epath.Path(tmp_path / "data"), "unlabelled"))
    places = dict(zip(texts["unlabelled"], shards.texts(files, "place"), strict=True))
    assert places[rows[100]["body"]] == f"{tmp_path}/data/address.csv:102"


@pytest.mark.parametrize(("bound", "most"), [("MOST_ROWS", 50), ("MOST_CHARACTERS", 2500)])
def test_the_unlabelled_sample_is_bounded_in_any_order(tmp_path, monkeypatch, bound, most):
    monkeypatch.setattr(unlabelled, bound, most)
    rows = [row | {"team": ""} for row in tickets(1000)]
    kept = split_up(tmp_path / "forth", rows)[1]["unlabelled"]
    assert kept == split_up(tmp_path / "back", rows[::-1])[1]["unlabelled"]
    assert 0.9 * most < (len(kept) if bound == "MOST_ROWS" else len("".join(kept))) <= most


def test_rows_that_a_labeler_will_label_can_be_kept_for_people_too(tmp_path):
    rows, folder_of = tickets(100), partial(shards.split_folder, epath.Path(tmp_path))
    gold = write_csv(tmp_path / "gold.csv", [{"text": rows[0]["body"], "label": "billing"}])
    data = DataSettings(address=write_csv(tmp_path / "data.csv", rows), text="body", gold=gold)
    assert ingest(data, SplitSettings(), folder_of).unlabelled == 0
    assert ingest(data, SplitSettings(), folder_of, to_be_labelled=True).unlabelled == 99


def test_a_column_of_ids_is_refused_as_soon_as_it_passes_the_limit(tmp_path):
    rows = [row | {"team": f"id{n}"} for n, row in enumerate(tickets(3000))]
    with pytest.raises(InputError, match="2,001 classes in 2,001 rows"):
        split_up(tmp_path / "data", rows)
