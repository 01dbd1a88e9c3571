"""Runs with a tiny encoder: the cache of vectors, fine-tuning, the blend, and a missing network."""

import json
import random
import shutil

import numpy as np
import pytest
import tiny_encoder
from made_up import FILLER, tagged_tickets, tickets, write_jsonl
from manual import check_with_tensorflow_alone
from textmill.modules.models.encoder import hub, vector_cache
from textmill.serving import Classifier


@pytest.fixture
def embedded(monkeypatch):
    """Every text that is handed to the workers."""
    texts, strings = [], vector_cache.shards.strings

    class Shards:
        def __getattr__(self, name):
            return getattr(real, name)

        def strings(self, values):
            texts.extend(values)
            return strings(values)

    real = vector_cache.shards
    monkeypatch.setattr(vector_cache, "shards", Shards())
    return texts


def test_no_text_is_embedded_twice_until_the_encoder_changes(job, tmp_path, embedded):
    folder = tiny_encoder.save(tmp_path / "encoder")
    options = ("--model", "encoder", "--set", f"model.settings.encoder={folder}", "--force")
    job.write(tickets(300) * 2)
    rows = job.run(*options)["rows"]
    assert len(embedded) == len(set(embedded)) == (rows["train"] + rows["validation"]) / 2
    [card] = Classifier(job.workspace).card["encoders"]
    assert (card["name"], card["licence"]) == (str(folder), "cc0-1.0")

    job.write(tickets(400))
    rows = job.run(*options)["rows"]
    assert len(embedded) == len(set(embedded)) == rows["train"] + rows["validation"]

    tiny_encoder.save(folder, seed=1)
    job.run(*options)
    assert len(embedded) == 2 * len(set(embedded))
    assert Classifier(job.workspace).card["encoders"][0]["revision"] != card["revision"]


def test_a_damaged_file_of_vectors_is_embedded_again(tmp_path, encoder_folder):
    reading, texts = vector_cache.Reading(str(encoder_folder), 16, None, None), ["a", "b"]

    def filled():
        cache = vector_cache.VectorCache(tmp_path / "cache", texts)
        missing = cache.missing_rows
        for source in cache.write_missing(texts, tmp_path):
            vector_cache.embed_shard(reading, "any", source, cache.folder)
        cache.refresh()
        return missing, cache.vectors_of(texts).tolist()

    _, vectors = filled()
    assert filled() == (0, vectors)
    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-40])
    assert filled() == (2, vectors)


def ordered(count):
    """The class is which of two words comes first, so only the positions can tell."""
    rng, rows = random.Random(0), tickets(count, teams=("billing",))
    for row in rows:
        words = row["body"].replace("c++", "").split()[:6]
        first = rng.choice(["crash", "login"])
        row["body"] = " ".join([first, *words, "login" if first == "crash" else "crash"])
        row["team"] = first
    return rows


def test_fine_tuning_learns_what_the_frozen_encoder_does_not_show(job, encoder_folder):
    job.write(ordered(500))
    options = ("--model", "encoder", "--set", f"model.settings.encoder={encoder_folder}", "--force")
    frozen = job.run(*options)["test"]["accuracy"]
    settings = "model.settings={fine_tune: true, epochs: 8, learning_rate: 0.003, batch_size: 16}"
    tuned = job.run(*options, "--set", settings)["test"]["accuracy"]
    assert tuned > max(0.97, frozen + 0.05)


def auto(job):
    columns = ("--text", "body", "--label", "team", "--workspace", job.workspace)
    settings = "model.settings={features: word_tfidf, c: 1, evidence: 0, penalty: 0.3, epochs: 1}"
    status, output, job.errors = job.textmill(
        "run", job.data, *columns, "--json", "--set", settings
    )
    assert status == 0, job.errors
    return json.loads(output)


def test_auto_goes_on_without_the_hub_and_blends_once_it_answers(job, encoder_folder, monkeypatch):
    rng, rows = random.Random(0), tickets(500)
    # Only an encoder reads these marks.
    for row in rows[::4]:
        row["body"] = " ".join(rng.choices(FILLER.split(), k=4))
        row["body"] += " " + {"billing": "$$$", "outage": "!!!", "account": "???"}[row["team"]]
    job.write(rows)
    without = auto(job)
    notes = [line for line in job.errors.splitlines() if "goes on without" in line]
    assert notes and len(set(notes)) == len(notes)
    assert "encoder" not in {trial["model"] for trial in without["trials"]}

    downloads = shutil.copytree(encoder_folder, job.workspace.parent / "abc123")
    monkeypatch.setattr(hub, "_snapshot", lambda *_: downloads)
    summary = auto(job)
    assert (summary["model"], summary["version"]) == ("blend", 2)
    assert summary["test"]["accuracy"] > without["test"]["accuracy"] + 0.03
    assert summary["test"]["calibration_error"] < 0.03

    shutil.rmtree(downloads)
    model, texts = Classifier(job.workspace), [row["body"] for row in rows[:40]]
    assert {encoder["revision"] for encoder in model.card["encoders"]} == {"abc123"}
    alone = np.concatenate([model.probabilities([text]) for text in texts])
    np.testing.assert_allclose(model.probabilities(texts), alone, atol=1e-5)
    assert model.explain("please refund my invoice").label == "billing"
    check_with_tensorflow_alone(job.workspace / "serving/2")


def test_several_labels_are_blended_and_fine_tuned(job, encoder_folder, tmp_path):
    rows = tagged_tickets(500)
    # Only an encoder reads these marks.
    for row in rows[::3]:
        row["body"], row["teams"] = f"!!! {row['body']} !!!", [*row["teams"], "urgent"]
    data = write_jsonl(tmp_path / "tagged.jsonl", rows)

    def run(model, settings):
        chosen = f"model.settings={{encoder: {encoder_folder}, {settings}}}"
        options = ("--text", "body", "--label", "teams", "--model", model, "--set", chosen)
        status, output, errors = job.textmill(
            "run", data, *options, "--json", "--force", "--workspace", job.workspace
        )
        assert status == 0, errors
        return json.loads(output)

    blend = run(
        "auto", "features: word_tfidf, c: 1, evidence: 0, epochs: 1, penalty: 0.03, threshold: 0.45"
    )
    assert set(blend["thresholds"].values()) == {0.45}
    assert (blend["model"], blend["test"]["micro_f1"] > 0.95) == ("blend", True)
    model, texts = Classifier(job.workspace), [row["body"] for row in rows[:40]]
    alone = np.concatenate([model.probabilities([text]) for text in texts])
    np.testing.assert_allclose(model.probabilities(texts), alone, atol=1e-5)
    assert sorted(model.predict("!!! my invoice refund !!!").labels) == ["billing", "urgent"]

    tuned = run("encoder", "fine_tune: true, epochs: 6, learning_rate: 0.003, penalty: 0.3")
    assert tuned["test"]["micro_f1"] > 0.9


def test_a_named_family_stops_without_its_encoder(job):
    job.run("--model", "encoder", status=2)
    assert "could not be downloaded" in job.errors
    assert "name a folder" in job.errors


@pytest.mark.slow
def test_auto_keeps_its_quality_on_real_text(real_data, textmill, tmp_path):
    columns = ("--text", "post", "--label", "tags", "--limit", 5000, "--workspace", tmp_path)
    data = real_data / "stackoverflow_titles.jsonl.gz"
    _, output, _ = textmill("run", data, *columns, "--set", "model.pretrained=false", "--json")
    assert json.loads(output)["test"]["accuracy"] > 0.85
