"""Runs the embedded server until a signal stops it."""

import asyncio
import gc
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from aiohttp import web

from ...modules.terminal import chatter_to
from .address import is_loopback
from .app import application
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
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=5)
    await runner.setup()
    try:
        await web.SockSite(runner, claimed, backlog=_BACKLOG).start()
        on_ready()
        await stopped.wait()
    finally:
        await runner.cleanup()  # Requests under way are answered first.
