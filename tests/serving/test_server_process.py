"""`textmill serve` against the limits of its process, and when it is told to stop."""

import json
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest
from servers import RELEASED_MODEL, embedded_server, head_of, serving_folder, wait_until

pytestmark = pytest.mark.slow


def answer_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return json.load(response)


def test_too_few_files_and_a_full_disk_do_not_stop_the_service(tmp_path):
    folder = serving_folder(tmp_path, RELEASED_MODEL)
    # 400 open files, of up to 1,000 KiB each.
    with embedded_server(folder, "-n 400 -f 1000") as server, ExitStack() as sockets:
        for first in [b"", head_of(500_000) + b" " * 70_000] * 300:
            sockets.enter_context(server.connect(first))
        assert server.post(":predict", {"instances": ["refund " * 20_000]}).ok
        refused = server.post(":predict", {"instances": ["refund " * 200_000]})
        assert refused.status_code == 503
        assert "temporary folder cannot hold" in refused.json()["error"]
    assert "Traceback" not in server.log.read_text()


def test_sigterm_lets_requests_finish_and_a_second_one_does_not_wait(tmp_path):
    body = json.dumps({"inputs": ["refund my invoice"] * 10_000}).encode()
    with (
        embedded_server(serving_folder(tmp_path, RELEASED_MODEL)) as server,
        server.connect() as idle,
        server.connect(head_of(len(body)) + body[:100]) as uploading,
        server.connect(head_of(len(body)) + body[:100]) as stalled,
        server.connect(head_of(len(body)) + body) as asking,
    ):
        assert server.get().ok  # So the others have been accepted.
        server.process.terminate()
        wait_until(lambda: "Stopping" in server.log.read_text(), "the signal has arrived")
        assert idle.recv(1) == b""
        with pytest.raises(ConnectionRefusedError):
            server.connect()
        uploading.sendall(body[100:])
        for connection in (uploading, asking):
            assert answer_on(connection)["outputs"]["label"] == ["billing"] * 10_000
        assert server.process.poll() is None

        server.process.terminate()
        assert stalled.recv(1) == b""
        assert server.process.wait(60) == 0
    assert "Traceback" not in server.log.read_text()
