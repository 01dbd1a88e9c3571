"""Whole runs in a workspace that was copied or damaged, or whose data changes under them."""

import errno
import os
import shutil

from made_up import tickets, write_csv
from textmill.components import pusher
from textmill.pipeline import execution


def test_a_copied_and_damaged_workspace_loses_nothing_and_is_mended(job, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(execution, "_load_tfx", lambda: job.write(tickets(400)))
        assert job.run()["rows"]["read"] == 400
    assert "the data changed during this run" in job.errors
    job.write(tickets())
    assert job.run()["rows"]["read"] == 600

    for name in (
        "cache/seals.json",
        "cache/metadata.sqlite",
        "serving/2/variables/variables.index",
    ):
        os.truncate(job.workspace / name, 100)
    # What `cp -rL` makes of the link.
    latest = job.workspace / "runs/latest"
    latest.unlink()
    shutil.copytree(job.workspace / "runs/0002", latest)
    filled = [{"text": row["body"], "label": row["team"]} for row in tickets(60, seed=5)]
    content = write_csv(latest / "to_label.csv", filled).read_bytes()

    mended = job.run("--gold", latest / "to_label.csv")
    assert (mended["version"], mended["gold"]["rows"]) == (3, 60)
    assert "replaces version 2, which is damaged" in mended["reason"]
    assert (job.workspace / "runs/latest.kept-1/to_label.csv").read_bytes() == content
    assert "latest.kept-1" in job.errors


def test_a_run_that_fails_after_its_push_says_that_it_pushed(job, monkeypatch):
    summaries = []

    def full(*_):
        summaries.append(job.summary)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(pusher, "write_json", full)
    stopped = job.run(status=1)
    assert (stopped["pushed"], stopped["version"], job.versions) == (True, 1, ["1"])
    assert "Version 1 was pushed" in job.errors and "$TMPDIR" in job.errors
    assert "pushed as 1" in job.command("runs")
    # What a kill at that moment would have left.
    assert summaries[0]["pushed"] is None
