"""Bad input ends in exit 2 and a sentence, before training, and leaves the workspace usable."""

import pytest
from made_up import tickets, write_csv
from textmill.pipeline import Config
from textmill.pipeline.checks import checked
from textmill.pipeline.workspace import Workspace


def test_each_mistake_in_the_data_is_named_and_the_next_run_works(job):
    gold = write_csv(job.data.with_name("gold.csv"), [{"text": "my invoice", "label": "Billing"}])
    cases = [
        (tickets(teams=["billing"]), [], "only one class, 'billing'"),
        (sorted(tickets(), key=lambda row: row["team"]), ["--limit", 150], "sorted by class"),
        (tickets(5), [], "Too few rows for three splits"),
        (tickets(), ["--gold", gold], "classes that the training data lacks: 'Billing'"),
        (tickets(), ["--slice", "country"], "country"),
        (tickets(), ["--test", "missing.csv"], "missing.csv"),
        (tickets(), ["--set", "gate.min_slice_accuracy=0.5"], "Name a column with --slice"),
        (tickets(), ["--set", "epochs=3"], "Unknown config key `epochs`"),
        (None, [], "tickets.csv"),
    ]
    for rows, options, cause in cases:
        job.write(rows) if rows else job.data.write_text("")
        assert "Tuner" not in job.run(*options, status=2)["steps"]
        assert cause in job.errors.splitlines()[-1]
        assert "Traceback" not in job.errors
    job.write(tickets())
    assert job.run()["pushed"]


def test_a_second_run_at_the_same_time_is_refused(job):
    with Workspace(job.workspace).locked():
        status, _, errors = job.textmill(*job.arguments())
    assert status == 2
    assert "Another run is using" in errors


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("cache/mine.txt", "mine", "already holds `cache`"),
        ("workspace.json", '{"format": 99}', "newer"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(job, file, content, cause):
    (path := job.workspace / file).parent.mkdir(parents=True)
    path.write_text(content)
    status, _, errors = job.textmill(*job.arguments())
    assert (status, path.read_text()) == (2, content)
    assert cause in errors


@pytest.mark.parametrize(
    "command", [["predict", "hello"], ["runs"], ["report"], ["rollback"], ["prune"]]
)
def test_commands_on_a_missing_workspace_say_so_and_make_none(job, command):
    status, _, errors = job.textmill(*command, "--workspace", job.workspace)
    assert status == 2
    assert str(job.workspace) in errors
    assert not job.workspace.exists()


@pytest.mark.parametrize("key", ["address", "test", "gold"])
def test_a_file_under_the_latest_run_is_found_after_that_link_moves(job, key):
    workspace = Workspace(job.workspace)
    workspace.mark_latest(run := workspace.new_run())
    linked = write_csv(workspace.latest / "rows.csv", tickets())
    data = {"address": str(job.data), "text": "body", "label": "team", key: str(linked)}
    config, _ = checked(Config(data=data, workspace=job.workspace))
    assert getattr(config.data, key) == str(run / "rows.csv")
