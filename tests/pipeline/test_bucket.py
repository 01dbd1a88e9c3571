"""A whole run whose artifacts go through the file back end of gs://."""

import bucket
import pytest


@pytest.fixture
def root(monkeypatch, tmp_path):
    bucket.teach_etils(monkeypatch)
    monkeypatch.chdir(tmp_path)
    return f"file://bucket{tmp_path}/bucket"


def test_a_run_in_a_bucket_pushes_the_model_of_a_local_run(job, root, tmp_path):
    options = ("--slice", "region")
    remote = job.run(*options, "--set", f"pipeline_root={root}")
    assert remote["pushed"] and remote["tensorboard"].startswith(root)
    assert not any((job.workspace / "cache/artifacts").iterdir())
    assert not (tmp_path / "file:").exists(), "an address was taken for a local path"
    job.run(*options, "--set", f"pipeline_root={root}")
    assert job.ran == []

    job.workspace = tmp_path / "local"
    local = job.run(*options)
    assert (remote["fingerprint"], remote["test"]) == (local["fingerprint"], local["test"])
