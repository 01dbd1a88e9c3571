"""Ctrl-C, a kill and a full disk leave no half-written version, and the next run resumes."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from textmill.serving import integrity


def start(job, **environment):
    """The real command, with no Keras setting, an empty home folder and no pip on its path."""
    (home := job.workspace.with_name("home")).mkdir(exist_ok=True)
    return subprocess.Popen(
        [Path(sys.executable).with_name("textmill"), *map(str, job.arguments())],
        env={"HOME": str(home), "PATH": os.defpath, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell makes its background jobs, and so their children, ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def stop_after(step, process, how):
    with process:
        next(line for line in process.stderr if step in line)
        process.send_signal(how)
        return process.stderr.read()


@pytest.mark.slow
def test_a_run_that_is_stopped_twice_ends_as_one_that_was_not(job):
    errors = stop_after("Labeler", process := start(job), signal.SIGINT)
    assert (process.returncode, errors.splitlines()[-1]) == (130, "textmill: interrupted")
    assert job.summary["verdict"] == "stopped"

    stop_after("Tuner", start(job, TF_USE_LEGACY_KERAS="0"), signal.SIGKILL)
    assert (job.summary["verdict"], job.versions) == ("stopped", [])

    with start(job, TF_USE_LEGACY_KERAS="1") as process:
        output, errors = process.communicate()
    assert (process.returncode, job.ran, job.versions) == (0, ["Trainer", "Reviewer"], ["1"])
    # Nothing but the steps reaches the terminal.
    assert {line.split()[0] for line in errors.splitlines()} == {"Loading", *job.summary["steps"]}
    assert "Pushed as version 1" in output

    resumed = job.summary
    job.workspace = job.workspace.with_name("fresh")
    assert job.run()["fingerprint"] == resumed["fingerprint"]


def test_a_disk_that_fills_during_the_push_leaves_no_version(job, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(integrity, "checksums", full)
        assert "The disk is full" in job.run(status=1)["reason"]
    assert [path.name for path in (job.workspace / "serving").iterdir() if path.is_dir()] == []
    assert (job.run()["version"], job.ran) == (1, [])


@pytest.mark.slow
def test_a_disk_that_really_fills_gets_a_sentence_and_the_run_resumes(job):
    alone = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("a small disk needs `unshare`")
    job.workspace.mkdir()
    script = (
        'mount -t tmpfs -o size=400k none "$0" || exit 77; "$@"; echo "exit $?"; '
        'mount -o remount,size=50m "$0" && "$@"'
    )
    command = [Path(sys.executable).with_name("textmill"), *job.arguments()]
    done = subprocess.run(
        [*alone, "sh", "-c", script, job.workspace, *command], capture_output=True, text=True
    )
    if done.returncode == 77:
        pytest.skip("a small disk cannot be mounted here")
    assert "textmill: The disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert done.stdout.startswith("exit 1")
    assert "Pushed as version 1" in done.stdout
