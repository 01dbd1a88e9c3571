"""Drops clients that keep the server waiting, and lets the others finish when it stops."""

import asyncio
import resource
import socket
import time
from functools import partial
from itertools import takewhile
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError

from .errors import log_failure

# How long a client may take to send its next request, or to take the next piece of an answer.
IDLE_SECONDS = 45
MAX_CONNECTIONS = 4000
_ACCEPTED_AT_ONCE = 32
# For the model's files, and for sockets that are accepted and not yet counted.
_SPARE_FILES = 256
# Time for a request that is already on the wire when the server begins to stop.
_GRACE_SECONDS = 1


class Connection(web.RequestHandler):
    def __init__(self, server: web.Server, connections: "Connections") -> None:
        loop = asyncio.get_running_loop()
        super().__init__(server, loop=loop, access_log=None)  # type: ignore[arg-type]
        self.connections = connections
        self.in_request = False

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        # aiohttp forgets it on closing, though a client that does not read keeps it open.
        self.wire: asyncio.Transport = transport
        self.connections.add(self)

    def connection_lost(self, exc: BaseException | None) -> None:
        self.connections.remove(self)
        super().connection_lost(exc)

    def log_exception(self, *_: Any, exc_info: Any = None, **__: Any) -> None:
        """aiohttp would log a malformed request, with its text. The client is told of it."""
        if exc_info and not isinstance(exc_info, HttpProcessingError | web.RequestPayloadError):
            log_failure(exc_info)


class Connections:
    def __init__(self, runner: web.AppRunner) -> None:
        self.stopping = False
        self._runner, self._most = runner, _most_connections()
        self._open: set[Connection] = set()
        # Those on which the next move is the client's, and since when. The oldest is first.
        self._waiting: dict[Connection, float] = {}

    async def accept_from(self, claimed: socket.socket) -> None:
        assert self._runner.server
        self._listener = await asyncio.get_running_loop().create_server(
            partial(Connection, self._runner.server, self), sock=claimed, backlog=_ACCEPTED_AT_ONCE
        )
        self._drop_idle()

    def add(self, connection: Connection) -> None:
        """At the limit, the client that has been silent longest makes way."""
        self._open.add(connection)
        self.wait_for_client(connection)
        if len(self._open) > self._most:
            self._drop(next(iter(self._waiting)))

    def remove(self, connection: Connection) -> None:
        self._open.discard(connection)
        self.work_for_client(connection)

    def wait_for_client(self, connection: Connection) -> None:
        self.work_for_client(connection)
        if connection in self._open:
            self._waiting[connection] = time.monotonic()

    def work_for_client(self, connection: Connection) -> None:
        self._waiting.pop(connection, None)

    async def finish(self) -> None:
        """Returns when every request that has begun has its whole answer.

        aiohttp's own shutdown stops reading, and so loses the bodies that are still arriving.
        """
        self.stopping = True
        self._listener.close()
        grace_ends = time.monotonic() + _GRACE_SECONDS
        while self._open:
            await asyncio.sleep(0.05)
            for connection in self._open:
                if time.monotonic() > grace_ends and not connection.in_request:
                    connection.wire.close()  # It first sends what is left.

    def drop_all(self) -> None:
        self._listener.close()
        for connection in list(self._open):
            self._drop(connection)

    def _drop_idle(self) -> None:
        since = time.monotonic() - IDLE_SECONDS
        for connection in list(takewhile(lambda x: self._waiting[x] < since, self._waiting)):
            self._drop(connection)
        asyncio.get_running_loop().call_later(IDLE_SECONDS / 40, self._drop_idle)

    def _drop(self, connection: Connection) -> None:
        self.remove(connection)
        connection.wire.abort()


def _most_connections() -> int:
    """Each may need two files: its socket, and a large body. Takes more files where it may."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = min(hard, 2 * MAX_CONNECTIONS + _SPARE_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return max((files - _SPARE_FILES) // 2, _ACCEPTED_AT_ONCE)
