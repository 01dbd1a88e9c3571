"""Odd standard streams give no traceback, and users' escape codes reach the terminal as text."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from textmill.modules.errors import InputError
from textmill.modules.terminal import chatter_to, say

CLEAR, SHOWN = "\x1b[2J\x9b", r"\x1b[2J\x9b"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streams") / "école"
    return shutil.copytree(Path(__file__).parents[1] / "released/workspace", folder, symlinks=True)


def shell(line, workspace):
    program = f'"{sys.executable}" -c "from textmill.cli.main import main; main()"'
    script = f'textmill() {{ {program} "$@" --workspace "{workspace}"; }}; {line}'
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "status", "shown"),
    [
        ("textmill predict <&- >&- 2>&-", 0, ""),
        ("textmill report 9 2>&-", 2, ""),
        ("export PYTHONIOENCODING=ascii; textmill report", 0, r"\xe9cole"),
        pytest.param(
            "textmill runs >/dev/full",
            1,
            "No space left",
            marks=pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full"),
        ),
    ],
)
def test_closed_full_and_ascii_streams(workspace, line, status, shown):
    done = shell(line, workspace)
    assert done.returncode == status
    assert shown in done.stdout + done.stderr
    assert "Error" not in done.stderr and bool(done.stdout) == ("ascii" in line)


def test_work_goes_on_when_standard_errors_reader_has_gone(tmp_path):
    (reader, writer), before = os.pipe(), os.dup(2)
    os.close(reader)
    os.dup2(writer, 2)
    try:
        with chatter_to(tmp_path / "log"):
            say("progress")
            os.write(2, b"chatter")
    finally:
        os.dup2(before, 2)
        os.close(before)
        os.close(writer)
    assert (tmp_path / "log").read_text() == "chatter"


def test_escape_codes_in_a_column_or_a_files_name_show_as_text(textmill, tmp_path, capfd):
    data = tmp_path / f"{CLEAR}.csv"
    data.write_text(f"body,team{CLEAR}\nmy invoice,billing\nit crashed,outage\n")
    for arguments in ([data, "--text", "missing"], [tmp_path / f"no{CLEAR}.csv"]):
        status, _, errors = textmill("run", *arguments, "--workspace", tmp_path / "workspace")
        assert status == 2 and "\x1b" not in errors and "\x9b" not in errors
        assert SHOWN in errors
    with pytest.raises(SystemExit):
        textmill("runs", data)
    say(f"label {CLEAR}")
    assert capfd.readouterr().err.count(SHOWN) == 2
    assert str(InputError(f"{CLEAR}\udcff")) == SHOWN + r"\udcff"
