import socket

import pytest
from textmill.modules.sources import DataSettings, describe, open_rows


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fails a test that would look up or contact any other host."""
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def checked(host):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"the test tried to reach {host}")
        return host

    def checked_connect(self, address):
        checked(address[0])
        return connect(self, address)

    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *a, **k: look_up(checked(host), *a, **k)
    )
    monkeypatch.setattr(socket.socket, "connect", checked_connect)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.fixture
def read():
    def read(address, **options):
        settings = DataSettings(address=str(address), **options)
        describe(settings)
        return list(open_rows(settings)[1])

    return read


@pytest.fixture
def pairs(read):
    """The (text, label) of each row, or the reason why it is skipped."""
    return lambda *args, **options: [
        row.skip or (row.text, row.label) for row in read(*args, **options)
    ]
