"""How requests share the cores and the memory, so that a large one holds up no small one."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

T = TypeVar("T")
_UNCOUNTED_BYTES = 64_000


class Lane:
    """One thread, whose jobs do not add up in memory.

    A request queues one short step at a time, so requests take turns, and one whose client has
    left queues no more.
    """

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)

    def run(self, step: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, step, *arguments)


SMALL_REQUESTS, SLICES, LONG_TEXTS, JSON = map(Lane, ("small", "slices", "long-texts", "json"))


class Room:
    """A number of bytes that requests borrow, and wait for."""

    def __init__(self, size: int) -> None:
        self._size = self._free = size
        self._freed = asyncio.Event()

    async def borrow(self, size: int) -> None:
        """Until the calling task ends, and aiohttp starts one for each request.

        A request must leave as much free as it takes, so that a smaller one can still pass.
        """
        if size < _UNCOUNTED_BYTES:
            return
        size = min(size, self._size // 2)
        while self._free < 2 * size:
            self._freed.clear()
            await self._freed.wait()
        self._free -= size
        cast(asyncio.Task, asyncio.current_task()).add_done_callback(lambda _: self._repay(size))

    def _repay(self, size: int) -> None:
        self._free += size
        self._freed.set()
