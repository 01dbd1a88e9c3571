"""Runs the embedded server until a signal stops it."""

import asyncio
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

from aiohttp import web

from ...modules.terminal import chatter_to, say
from .address import is_loopback
from .app import application
from .connections import Connections
from .watcher import Watcher

_BACKLOG = 1024


def run(folder: Path, claimed: socket.socket, on_ready: Callable[[], None]) -> None:
    # At once, or a second server could bind the same port while this one loads its model.
    claimed.listen(_BACKLOG)
    with chatter_to(Path(os.devnull)):
        import_module("tensorflow")
        # Otherwise each full collection walks all of TensorFlow's objects, while requests wait.
        gc.freeze()
        watcher = Watcher(folder)
    # While a version loads, each read and write of a socket waits this long for the interpreter.
    sys.setswitchinterval(0.0002)
    stop = threading.Event()
    watching = threading.Thread(target=watcher.watch, args=[stop], name="watcher")
    watching.start()
    try:
        app = application(watcher, loopback=is_loopback(claimed.getsockname()[0]))
        asyncio.run(_serve(app, claimed, on_ready))
    finally:
        stop.set()
        watching.join()


async def _serve(
    app: web.Application, claimed: socket.socket, on_ready: Callable[[], None]
) -> None:
    loop, signals = asyncio.get_running_loop(), asyncio.Semaphore(0)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, signals.release)
    async with listening(app, claimed) as connections:
        on_ready()
        await signals.acquire()
        say("Stopping once the requests under way are answered. Press Ctrl-C to stop at once.")
        finished, again = map(asyncio.ensure_future, (connections.finish(), signals.acquire()))
        await asyncio.wait([finished, again], return_when=asyncio.FIRST_COMPLETED)


@asynccontextmanager
async def listening(app: web.Application, claimed: socket.socket) -> AsyncIterator[Connections]:
    # With `handler_cancellation`, the work for a request ends when its client leaves.
    runner = web.AppRunner(app, handler_cancellation=True)
    await runner.setup()
    connections = Connections(runner)
    await connections.accept_from(claimed)
    claimed.listen(_BACKLOG)  # asyncio has shortened the kernel's queue.
    try:
        yield connections
    finally:
        connections.drop_all()
        await runner.cleanup()
