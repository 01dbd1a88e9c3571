"""Which server `textmill serve` starts, and what it says when it cannot."""

import os
import socket
import subprocess
import sys

import pytest
from servers import running, serving_folder, wait_until

# Serves, and on the way out names the packages that it imported.
NAMING_IMPORTS = """
import sys
from textmill.cli.main import execute
status = execute(sys.argv[1:])
print(*{name.partition(".")[0] for name in sys.modules})
sys.exit(status)
"""


@pytest.fixture
def workspace(pushed, tmp_path):
    return serving_folder(tmp_path, pushed("logistic").folder).parent


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts on PATH a tensorflow_model_server that only notes how it was started."""

    def put(then):
        program, notes = tmp_path / "tensorflow_model_server", tmp_path / "started"
        program.write_text(f'#!/bin/sh\necho $$ "$@" > "{notes}"\n{then}\n')
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        return notes

    return put


def serve(workspace, *arguments):
    command = [sys.executable, "-c", NAMING_IMPORTS, "serve", "--workspace", workspace, *arguments]
    return running(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_on_loopback_it_runs_the_embedded_server_without_tfx_and_says_why(workspace, install):
    started = install("exit 0")
    with serve(workspace, "--port", "0") as server:
        assert server.stdout.readline().startswith("Serving at http://127.0.0.1:")
        server.terminate()
        imported, errors = server.communicate()
    assert server.returncode == 0
    assert not started.exists()
    assert "it can only listen on every network interface" in errors
    assert "aiohttp" in imported.split()
    assert not {"tfx", "apache_beam", "tensorflow_transform"} & set(imported.split())


def test_on_every_interface_it_runs_tf_serving_and_stops_it(workspace, install):
    started = install("exec sleep 120")
    with serve(workspace, "--host", "0.0.0.0", "--port", "0") as server:
        wait_until(lambda: started.exists() and started.read_text(), "the program has started")
        server.terminate()
        _, errors = server.communicate()
    pid, *arguments = started.read_text().split()
    flags = dict(argument.split("=") for argument in arguments)
    assert flags["--model_name"] == "textmill"
    assert flags["--model_base_path"] == str(workspace / "serving")
    assert flags["--port"] == "0"
    assert f"REST on port {flags['--rest_api_port']}" in errors
    assert "anyone who can reach this machine" in errors
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_a_tf_serving_that_fails_is_reported(workspace, install):
    install("exit 7")
    with serve(workspace, "--host", "0.0.0.0", "--port", "0") as server:
        _, errors = server.communicate()
    assert server.returncode == 1
    assert "tensorflow_model_server ended with status 7" in errors


def test_a_busy_port(textmill, workspace):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        status, _, errors = textmill("serve", "--port", port, "--workspace", workspace)
    assert status == 2
    assert f"Port {port} is in use. Choose another with --port." in errors


def test_a_port_out_of_range(textmill, workspace):
    status, _, errors = textmill("serve", "--port", 70000, "--workspace", workspace)
    assert status == 2
    assert "from 0 to 65535" in errors


def test_a_workspace_without_a_model(textmill, tmp_path):
    status, _, errors = textmill("serve", "--workspace", tmp_path)
    assert status == 2
    assert "There is no pushed model" in errors
