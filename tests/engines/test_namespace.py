"""Flink listens on every interface, so its tests must never start it on the machine's network."""

import os
import socket
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(("process", "interfaces"), [(1, ["lo", "eth0"]), (2, ["lo"])])
def test_nothing_is_started_outside_the_namespace(process, interfaces, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    import flink

    with monkeypatch.context() as machine:
        machine.setattr(os, "getpid", lambda: process)
        machine.setattr(socket, "if_nameindex", lambda: list(enumerate(interfaces)))
        machine.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("Java was started"))
        for start in (flink.start_job_server, flink.Cluster):
            with pytest.raises(SystemExit, match="only loopback"):
                start(tmp_path)
