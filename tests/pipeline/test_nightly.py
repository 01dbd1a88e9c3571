"""One command, run again and again in one workspace, as its data and its settings change."""

import json
import os
import random
import shutil

from made_up import tickets

ALL = ["ExampleGen", "Labeler", "StatisticsGen", "SchemaGen", "Transform", "Tuner", "Trainer"]
ALL += ["Reviewer"]


def test_the_cache_follows_content_settings_and_damage(job):
    first = job.run()
    assert (job.ran, first["version"]) == (ALL, 1)

    job.data.touch()
    again = job.run()
    assert (job.ran, again["pushed"], job.versions) == ([], False, ["1"])
    assert "already in service as version 1" in again["reason"]
    assert job.errors.count("reused") == len(ALL)

    job.run("--set", "model.settings.alpha=0.5")
    assert job.ran == ["Tuner", "Trainer", "Reviewer"]

    for variables in job.workspace.glob("cache/artifacts/Trainer/model/*/*/variables"):
        shutil.rmtree(variables)
    job.run("--set", "model.settings.alpha=0.5")
    assert job.ran == ["Trainer", "Reviewer"]

    assert "Freed" in job.command("prune")
    assert len(list(job.workspace.glob("cache/artifacts/Tuner/tuner_results/*"))) == 1
    job.run("--set", "model.settings.alpha=0.5")
    assert (job.ran, job.versions) == ([], ["1", "2"])

    before, rows = job.data.stat(), tickets()
    rows[0]["team"], rows[2]["team"] = rows[2]["team"], rows[0]["team"]
    job.write(rows)
    os.utime(job.data, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert job.data.stat().st_size == before.st_size
    changed = job.run()
    assert job.ran == ALL
    assert changed["data"]["content"] != first["data"]["content"]


def test_the_gate_judges_by_the_serving_folder_and_a_rollback_holds(job):
    good = job.run()
    rejected = job.run("--set", "gate.must_pass={my invoice: outage}", status=3)
    assert rejected["reason"] == "'my invoice' must be 'outage', and the model says 'billing'."

    (job.workspace / "cache/metadata.sqlite").unlink()
    weak = ("--set", "model.settings.max_features=26")
    worse = job.run(*weak, status=3)
    assert [c["name"] for c in worse["checks"] if not c["passed"]] == [
        "test_no_worse_than_in_service"
    ]
    assert (worse["in_service"]["accuracy"], job.versions) == (good["test"]["accuracy"], ["1"])
    assert "Rejected" in (job.workspace / "runs/latest/report.html").read_text()

    assert job.run(*weak, "--force")["forced"]
    assert "Version 1 is back in service, as version 3" in job.command("rollback")
    assert "was rolled back" in job.run(*weak, "--force")["reason"]

    history = json.loads(job.command("runs", "--json"))
    verdicts = [run["verdict"] for run in history["runs"]]
    assert verdicts == ["pushed", "rejected", "rejected", "pushed", "unchanged"]
    first, forced, restored = history["versions"]
    assert "is worse than" in forced["overridden"][0]
    assert restored["fingerprint"] == first["fingerprint"] != forced["fingerprint"]
    assert "in service, rollback to 1" in job.command("runs")
    assert "FAIL" in job.command("report", "3")


def test_changed_data_is_stopped_or_rejected_with_the_reason(job):
    job.run()

    job.write([row | {"team": ""} if n % 10 else row for n, row in enumerate(tickets())])
    stopped = job.run(status=2)
    assert "90% of rows are left out" in job.errors
    assert "Transform" not in stopped["steps"]
    assert "Version 1 stays in service." in stopped["reason"]
    assert "--allow rows_left_out" in (job.workspace / "runs/latest/report.html").read_text()

    rows = tickets()
    teams = random.Random(0).sample([row["team"] for row in rows], len(rows))
    job.write([row | {"team": team} for row, team in zip(rows, teams, strict=True)])
    shuffled = job.run(status=3)
    assert "does not clearly beat" in shuffled["reason"]
    assert shuffled["trials"][0]["scores"]["validation_accuracy"] < 0.6, "the search starts afresh"

    added = [{"body": f"sales call {n}", "team": "sales", "region": "eu"} for n in range(60)]
    job.write([row | {"team": team} for row, team in zip(rows, teams, strict=True)] + added)
    assert job.run(status=3)["in_service"]["version"] == 1, "a new class does not end comparing"
    assert job.errors.index("Classes are new") < job.errors.index("Transform")

    job.write(rows)
    (job.workspace / "serving/1/saved_model.pb").write_bytes(b"damaged")
    assert (
        "version 1 cannot be read" in job.run("--set", "model.settings.alpha=2", status=3)["reason"]
    )
    job.write([row for row in rows if row["team"] != "outage"])
    assert "are gone: 'outage'. Version 1 stays" in job.run(status=2)["reason"]
    assert job.versions == ["1"]
