"""Clients against the embedded server on loopback, across a push and a rollback.

python benchmarks/server_load.py WORKSPACE [CLIENTS] [SECONDS]

Each client sends one text at a time, and the next as soon as it has the answer. The clients share
the machine with the server. The workspace is left alone: its model in service is copied.
"""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
from textmill.serving.classifier import find_model
from textmill.serving.versions import Versions

TEXTS = [
    "I love it",
    "The parcel came late, the box was crushed and nobody answers my emails.",
    "Ça marche très bien 😀 and the set-up was easy",
    "It started well, but after a week the battery was flat by noon and support was no help. " * 12,
]
MODEL = "/v1/models/textmill"
_START_SECONDS, _SWAP_SECONDS, _REQUEST_SECONDS = 120, 60, 30
_MAIN = "from textmill.cli.main import main; main()"


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    failed: int = 0
    versions: list[int] = field(default_factory=list)


def measure(workspace: Path, clients: int = 32, seconds: float = 60) -> dict[str, Any]:
    """`versions` is [1, 2, 3] if both changes went into service. The load lasts until they have,
    so a short run may pass `seconds`."""
    with tempfile.TemporaryDirectory() as scratch:
        versions = Versions(Path(scratch) / "serving")
        shutil.copytree(find_model(workspace), versions.folder / "1")
        tally, elapsed = asyncio.run(_load(versions, clients, seconds))
    p50, p99 = np.percentile(tally.latencies, [50, 99]) * 1000
    return {
        "clients": clients,
        "seconds": elapsed,
        "requests": len(tally.latencies),
        "failed": tally.failed,
        "rate": (len(tally.latencies) - tally.failed) / elapsed,
        "p50_ms": float(p50),
        "p99_ms": float(p99),
        "versions": tally.versions,
    }


async def _load(versions: Versions, clients: int, seconds: float) -> tuple[Tally, float]:
    tally, done = Tally(), asyncio.Event()
    async with (
        _server(versions.folder) as url,
        aiohttp.ClientSession(
            url,
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS),
        ) as session,
    ):
        start = time.perf_counter()
        asking = [asyncio.create_task(_client(session, tally, done)) for _ in range(clients)]
        try:
            await _see(session, 1, tally)
            changes: list[Callable[[Versions], object]] = [_push, Versions.roll_back]
            for third, change in enumerate(changes, 1):
                await asyncio.sleep(start + seconds * third / 3 - time.perf_counter())
                await asyncio.to_thread(change, versions)
                await _see(session, third + 1, tally)
            await asyncio.sleep(start + seconds - time.perf_counter())
        finally:
            done.set()
            await asyncio.gather(*asking)
        return tally, time.perf_counter() - start


async def _client(session: aiohttp.ClientSession, tally: Tally, done: asyncio.Event) -> None:
    bodies = cycle(json.dumps({"instances": [text]}).encode() for text in TEXTS)
    while not done.is_set():
        start = time.perf_counter()
        try:
            async with session.post(f"{MODEL}:predict", data=next(bodies)) as response:
                [prediction] = json.loads(await response.read())["predictions"]
            tally.failed += response.status != 200 or not prediction["label"]
        except (aiohttp.ClientError, TimeoutError, KeyError, ValueError):
            tally.failed += 1
        tally.latencies.append(time.perf_counter() - start)


def _push(versions: Versions) -> None:
    """The same weights under another fingerprint: the server has as much to load."""
    card = versions.card(1) | {"fingerprint": "under-load"}
    versions.push(lambda draft: shutil.copytree(versions[1], draft), card, compared_with=1)


async def _see(session: aiohttp.ClientSession, version: int, tally: Tally) -> None:
    with suppress(TimeoutError, aiohttp.ClientError):
        async with asyncio.timeout(_SWAP_SECONDS):
            while version not in tally.versions:
                async with session.get(f"{MODEL}/versions/{version}/metadata") as response:
                    if response.ok:
                        tally.versions.append(version)
                await asyncio.sleep(0.1)


@asynccontextmanager
async def _server(folder: Path) -> AsyncIterator[str]:
    arguments = ["serve", "--host", "127.0.0.1", "--port", "0", "--workspace", str(folder)]
    with tempfile.TemporaryFile() as log:
        server = await asyncio.create_subprocess_exec(
            sys.executable, "-c", _MAIN, *arguments, stdout=subprocess.PIPE, stderr=log
        )
        try:
            assert server.stdout
            if not (line := await asyncio.wait_for(server.stdout.readline(), _START_SECONDS)):
                log.seek(0)
                raise RuntimeError(f"The server did not start: {log.read().decode()}")
            yield line.decode().split()[-1]
        finally:
            with suppress(ProcessLookupError):
                server.kill()
            await server.wait()


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]), *map(int, sys.argv[2:])), indent=1))
