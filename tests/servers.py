"""Starts and stops the servers under test: textmill's own, and a real TF Serving."""

import os
import shutil
import socket
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import pytest
import requests

MODEL = "/v1/models/textmill"
COMPOSE_FILE = Path(__file__).parents[1] / "serving" / "compose.yaml"
RELEASED_MODEL = Path(__file__).parent / "released/workspace/serving/2"
SERVE = [sys.executable, "-c", "from textmill.cli.main import main; main()", "serve"]


class Server(NamedTuple):
    url: str
    folder: Path
    grpc: str | None = None
    process: subprocess.Popen | None = None
    log: Path | None = None

    def send(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False  # No proxy.
            return session.request(method, self.url + path, timeout=60, **options)

    def get(self, path="", **options):
        return self.send("GET", MODEL + path, **options)

    def post(self, path, body=None, **options):
        return self.send("POST", MODEL + path, json=body, **options)

    def connect(self, first=b""):
        """A bare socket, which has sent `first`."""
        opened = socket.create_connection(("127.0.0.1", int(self.url.rpartition(":")[2])), 60)
        opened.sendall(first)
        return opened

    def status(self, version):
        response = self.get(f"/versions/{version}")
        return response.json()["model_version_status"][0] if response.ok else {"state": None}

    def wait_for(self, version, state="AVAILABLE"):
        wait_until(lambda: self.status(version)["state"] == state, f"version {version} is {state}")


def head_of(size, path=f"{MODEL}:predict"):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()


def wait_until(condition, description):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if condition():
                return
        time.sleep(0.05)
    pytest.fail(f"gave up waiting until {description}")


def serving_folder(root, model):
    """A serving folder with `model` as version 1."""
    shutil.copytree(model, root / "serving" / "1")
    return root / "serving"


@contextmanager
def embedded_server(folder, limits=""):
    """`textmill serve`, in a process of its own. `limits` are options of the shell's `ulimit`."""
    log = folder.parent / "server.log"
    command = [*SERVE, "--port", "0", "--workspace", folder.parent]
    if limits:
        command = ["bash", "-c", f'ulimit {limits} && exec "$@"', "bash", *command]
    with log.open("w") as errors, running(command, stdout=subprocess.PIPE, stderr=errors) as child:
        line = child.stdout.readline()
        assert line.startswith("Serving at "), log.read_text()
        yield Server(line.split()[-1], folder, process=child, log=log)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as child:
        try:
            yield child
        finally:
            child.terminate()
            try:
                child.wait(30)
            finally:
                child.kill()


def tf_serving_or_skip():
    """What starts a real one on a serving folder. Docker comes first, as it keeps to loopback."""
    if not (obstacle := _obstacle_to_docker()):
        return _in_docker
    if shutil.which("tensorflow_model_server"):
        return _installed
    reason = f"no real TF Serving: tensorflow_model_server is not on PATH, and {obstacle}"
    if os.environ.get("TEXTMILL_REQUIRE_TF_SERVING"):
        pytest.fail(reason)
    pytest.skip(reason)


def _obstacle_to_docker():
    def docker(*arguments):
        return subprocess.run(["docker", *arguments], capture_output=True, text=True, timeout=60)

    if not shutil.which("docker"):
        return "Docker is not installed"
    # Read from Docker's settings. A remote engine could not mount the model.
    engine = docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}").stdout.strip()
    if not (engine.startswith("unix://") and Path(engine.removeprefix("unix://")).is_socket()):
        return "there is no local Docker engine"
    if docker("info").returncode:
        return "the Docker engine does not answer"
    return "Docker Compose is not installed" if docker("compose", "version").returncode else None


@contextmanager
def _in_docker(folder):
    rest, grpc = _free_ports()
    service = "tfx-1.16" if version("tfx").startswith("1.16.") else "tfx-1.21"
    settings = {"SERVING": folder, "REST_PORT": rest, "GRPC_PORT": grpc}
    environment = os.environ | {f"TEXTMILL_{key}": str(value) for key, value in settings.items()}

    def compose(*arguments):
        project = ["-f", COMPOSE_FILE, "-p", f"textmill-test-{rest}", "--profile", service]
        command = ["docker", "compose", *project, *arguments]
        subprocess.run(command, env=environment, check=True, timeout=600)

    try:
        compose("up", "--detach")
        yield _ready(folder, rest, grpc)
    finally:
        compose("logs")
        compose("down", "--timeout", "1")


@contextmanager
def _installed(folder):
    from textmill.serving.server import tf_serving

    rest, _ = _free_ports()
    warnings.warn(
        f"tensorflow_model_server serves a made-up model on port {rest} of every interface while "
        "these tests run: it cannot be kept to loopback",
        stacklevel=1,
    )
    grpc = folder.parent / "grpc"
    with running(tf_serving.command(tf_serving.installed(), folder, rest, grpc)):
        yield _ready(folder, rest, grpc)


def _ready(folder, rest, grpc):
    target = f"unix:{grpc}" if isinstance(grpc, Path) else f"127.0.0.1:{grpc}"
    server = Server(f"http://127.0.0.1:{rest}", folder, target)
    server.wait_for(1)
    return server


def _free_ports():
    with socket.socket() as one, socket.socket() as other:
        one.bind(("127.0.0.1", 0))
        other.bind(("127.0.0.1", 0))
        return one.getsockname()[1], other.getsockname()[1]


def push(folder, model):
    """Pushes `model` as the pipeline would, and returns its version."""
    from textmill.serving.versions import Versions, read_card

    versions = Versions(folder)
    number, reason = versions.push(
        lambda draft: shutil.copytree(model, draft),
        read_card(model),
        compared_with=versions.in_service,
    )
    assert number, reason
    return number
