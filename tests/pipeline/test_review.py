"""From a few labels, some wrong, through two rounds of labelling."""

import csv
import json

import pytest
from made_up import tickets, write_csv
from textmill.modules.review import suspects


def read(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_wrong_labels_are_found_and_rounds_of_labels_add_up(job, monkeypatch):
    truth, latest = tickets(1000), job.workspace / "runs/latest"
    teams = {row["body"]: row["team"] for row in truth}
    rows = [row | {"team": ""} if n >= 300 else row for n, row in enumerate(truth)]
    wrong = range(0, 280, 14)
    for n in wrong:
        rows[n] = rows[n] | {"team": truth[n + 1 + n % 4 // 2]["team"]}
    job.write(rows)
    review = job.run()["review"]["suspects"]
    assert (review["checked"], review["unchecked"]) == (300, 0)
    assert job.summary["review"]["label_next"] == 200
    assert 15 <= review["estimated_wrong"] <= 25
    doubted = read(latest / "suspect_labels.csv")[:20]
    assert {(row["file"], int(row["line"]), row["label"], row["suggested"]) for row in doubted} == {
        (str(job.data), n + 2, rows[n]["team"], truth[n]["team"]) for n in wrong
    }
    assert "Suspect labels" in (latest / "report.html").read_text()
    assert doubted[0]["text"] not in json.dumps(job.summary, ensure_ascii=False)
    pushed = (path for path in (job.workspace / "serving").rglob("*") if path.is_file())
    assert not any(b"tickets.csv:" in path.read_bytes() for path in pushed)

    def fill_in():
        listed = read(latest / "label_next.csv")
        filled = [row | {"label": teams[row["text"]]} for row in listed[:100]] + listed[100:]
        return write_csv(latest / "label_next.csv", filled).resolve()

    first = fill_in()
    corrected = [row | {"corrected": row["suggested"]} for row in doubted]
    corrections = ("--add-labels", write_csv(job.data.with_name("corrections.csv"), corrected))
    second_run = job.run("--add-labels", latest / "label_next.csv", *corrections, "--force")
    assert second_run["rows"]["skipped"] == {"blank_label": 600}
    assert second_run["review"]["suspects"]["estimated_wrong"] == 0

    second = fill_in()
    monkeypatch.setattr(suspects, "_WORK_IF_UNTUNED", 3000)
    review = job.run("--add-labels", second, *corrections, "--force")["review"]["suspects"]
    assert f"100 labels of {first} are not in this run" in job.errors
    assert review["checked"] + review["unchecked"] == 400 > review["checked"] > 200

    both = ("--add-labels", job.workspace / "runs/000[12]/label_next.csv", *corrections, "--force")
    assert job.run(*both)["rows"]["skipped"] == {"blank_label": 500}
    files = {
        name: (latest / name).read_bytes() for name in ("label_next.csv", "suspect_labels.csv")
    }
    job.run(*both)
    assert job.ran == []
    assert files == {name: (latest / name).read_bytes() for name in files}


def test_labels_that_go_missing_stop_the_run(job):
    job.run()
    assert not (job.workspace / "runs/latest/label_next.csv").exists()
    job.write([row | {"team": ""} if n % 10 else row for n, row in enumerate(tickets())])
    job.run(status=2)
    assert "90% of rows are left out for a blank label" in job.errors
    assert job.versions == ["1"]


def test_the_tuner_tries_learning_from_the_unlabelled_rows_of_each_run(job, encoder_folder):
    def losses(seed):
        job.write(tickets(150) + [row | {"team": ""} for row in tickets(300, seed=seed)])
        encoder = (
            f"--set=model.settings.encoder={encoder_folder}",
            "--set=model.settings.penalty=1",
        )
        job.command("run", job.data, "--label=team", "--model=encoder", *encoder, "--force")
        trials = job.summary["trials"]
        return {t["settings"]["self_training"]: t["scores"]["validation_loss"] for t in trials}

    first, second = losses(1), losses(2)
    assert first[False] == pytest.approx(second[False])
    assert len({first[False], first[True], second[True]}) == 3
