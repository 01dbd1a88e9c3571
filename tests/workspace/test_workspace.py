"""A damaged cache is rebuilt, and nothing that a person wrote is lost. No pipeline is started."""

import os
import sqlite3
from contextlib import closing

import pytest
from made_up import tickets, write_csv
from textmill.modules.errors import InputError
from textmill.pipeline import Config, artifacts
from textmill.pipeline.fingerprints import fingerprints
from textmill.pipeline.inputs import InputWatch
from textmill.pipeline.keeping import rewriting
from textmill.pipeline.workspace import Workspace


def write(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def workspace(tmp_path):
    """As a run with one step leaves it."""
    workspace = Workspace(tmp_path / "workspace")
    with workspace.locked(), closing(sqlite3.connect(workspace.metadata)) as database:
        database.executescript(
            "CREATE TABLE MLMDEnv AS SELECT 10 AS schema_version;"
            "CREATE TABLE Artifact AS SELECT zeroblob(50000) AS properties;"
        )
        write(weights(workspace), "weights")
        artifacts.record(workspace, workspace.new_run(), [str(weights(workspace).parent)])
    return workspace


def weights(workspace):
    return workspace.artifacts / "Trainer/model/8/weights"


def is_reused(workspace):
    with workspace.locked():
        artifacts.discard_damaged(workspace)
    return weights(workspace).exists()


def texts_in(folder):
    return sorted(path.read_text() for path in folder.iterdir() if not path.name.startswith("."))


@pytest.mark.parametrize("name", ["workspace.json", "cache/seals.json", "cache/metadata.sqlite"])
@pytest.mark.parametrize("share", [0, 0.1, 0.5])
def test_a_record_that_was_cut_short_starts_the_cache_afresh(workspace, textmill, name, share):
    assert is_reused(workspace)
    file = workspace.folder / name
    os.truncate(file, int(file.stat().st_size * share))
    assert textmill("runs", "--workspace", workspace.folder)[0] == 0
    assert not is_reused(workspace)
    assert workspace.metadata.exists() == (name == "cache/seals.json")


def test_an_artifact_that_was_altered_but_kept_its_size_is_rebuilt(workspace):
    write(weights(workspace), "WEIGHTS")
    os.utime(weights(workspace), (0, 0))
    assert not is_reused(workspace)


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"verdict": "pushed", "pushed": true}'])
def test_a_runs_damaged_records_stop_no_command(workspace, textmill, content):
    for name in ("summary.json", "artifacts.json"):
        write(workspace.runs / "0001" / name, content)
    for command in ("runs", "report", "prune"):
        assert textmill(command, "--workspace", workspace.folder)[0] == 0


@pytest.mark.parametrize("content", ['{"projects": {}}', "[1]", "notes", '{"format": "yaml"}'])
def test_another_programs_workspace_json_is_left_alone(tmp_path, content):
    file = write(tmp_path / "workspace.json", content)
    with pytest.raises(InputError, match="did not write"), Workspace(tmp_path).locked():
        pass
    assert file.read_text() == content


@pytest.mark.parametrize("command", ["prune", "run", "move"])
def test_clearing_the_cache_spares_peoples_files(workspace, tmp_path, command):
    places = ["notes", "trials/notes", "vectors/glove/notes", "artifacts/old/plots/1/notes"]
    for place in [*places, "artifacts/Trainer/model/8/notes"]:
        write(workspace.cache / place)
    stored = [write(f / ("0a" * 8) / "ours") for f in (workspace.trials, workspace.vectors)]
    if command == "prune":
        assert artifacts.prune(workspace, 0) == len("weights") + 2 * len("mine")
        assert not any(file.exists() for file in stored)
    elif command == "move":
        workspace = Workspace(workspace.folder.rename(tmp_path / "moved"))
    assert not is_reused(workspace)
    assert all((workspace.cache / place).exists() for place in places)
    assert texts_in(workspace.kept) == ["mine"]


def test_a_study_replaces_its_own_files_and_keeps_edited_and_foreign_ones(tmp_path):
    def study(text):
        with rewriting(tmp_path) as draft:
            for name in ("results.md", "accuracy.csv"):
                write(draft / name, text)

    write(tmp_path / "accuracy.csv", "mine")
    study("first")
    study("second")
    write(tmp_path / "results.md", "edited")
    study("third")
    assert texts_in(tmp_path) == ["edited", "mine", "third", "third"]
    assert (tmp_path / "results.md").read_text() == "third"


@pytest.mark.parametrize("ending", ["finished", "failed", "killed"])
@pytest.mark.parametrize(
    ("name", "step"),
    [("tickets.csv", "ExampleGen"), ("watched_rules.py", "Labeler"), ("glove.txt", "Tuner")],
)
def test_a_file_changed_during_a_run_and_restored_gets_a_new_key(
    workspace, tmp_path, monkeypatch, name, step, ending
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write_csv(tmp_path / "tickets.csv", tickets(30))
    write(tmp_path / "watched_rules.py", "def label(text): return 'a'")
    write(tmp_path / "glove.txt", "invoice 0.1 0.2")
    config = Config(
        data={"address": "*", "text": "body"},
        labeler={"name": "watched_rules.label"},
        model={"name": "cnn", "settings": {"vectors": "glove.txt"}},
    )

    def keys(meanwhile=lambda: None):
        inputs = InputWatch(config, workspace, has_labels=False)
        found = fingerprints(config, inputs.salts, has_labels=False)
        write(tmp_path / "nightly.log", "It lies beside the data, and is not read.")
        meanwhile()
        if ending == "finished":
            for finished in ("ExampleGen", "Labeler", "Trainer"):
                inputs.after(finished)
        elif ending == "failed":
            inputs.close()
        return found

    def cut_and_restore():
        file = tmp_path / name
        content, before = file.read_bytes(), file.stat()
        file.write_bytes(content[:10])
        file.write_bytes(content)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    first = keys()
    assert keys(cut_and_restore) == first
    later = keys()
    assert later[step] != first[step]
    assert later["Transform"] == first["Transform"]
    assert keys() == later
