"""Small requests that wait together share one call of the model, since the call is the cost."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from . import turns
from .pace import Pace, Slice
from .sizes import Text

# Each output's rows, by its name.
Outputs = dict[str, list[Any]]
# Handing a call to a thread would cost a fast model a good part of its rate. So the event loop
# makes the call itself, if each text and the whole call are this quick.
_LOOP_TEXT_SECONDS, _LOOP_CALL_SECONDS = 0.00025, 0.01


class _Waiting(NamedTuple):
    part: Slice
    answer: asyncio.Future[Outputs]


class Batcher:
    def __init__(self, score: Callable[[list[Text]], Outputs], pace: Pace) -> None:
        self._score, self._pace = score, pace
        self._waiting: deque[_Waiting] = deque()
        self._working: asyncio.Task[None] | None = None

    def outputs(self, part: Slice) -> asyncio.Future[Outputs]:
        # The task starts on the loop's next turn: what has been read by then shares its first
        # call, and a lone request waits for nothing.
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work())
        answer: asyncio.Future[Outputs] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(part, answer))
        return answer

    async def _work(self) -> None:
        while self._waiting:
            if batch := self._next_batch():
                await self._answer(batch)
            if self._waiting:
                await asyncio.sleep(0)

    def _next_batch(self) -> list[_Waiting]:
        batch: list[_Waiting] = []
        count = longest = 0
        while self._waiting:
            part, answer = self._waiting[0]
            if not answer.cancelled():
                count, longest = count + len(part.texts), max(longest, part.longest)
                if batch and not self._pace.fits(count, longest):
                    break
                batch.append(self._waiting[0])
            self._waiting.popleft()
        return batch

    async def _answer(self, batch: list[_Waiting]) -> None:
        texts = [text for part, _ in batch for text in part.texts]
        try:
            outputs = await self._call(texts, max(part.longest for part, _ in batch))
        except Exception as error:
            if len(batch) > 1:
                for request in batch:  # One client's text must not fail another's.
                    await self._answer([request])
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(error)
            return
        end = 0
        for part, answer in batch:
            start, end = end, end + len(part.texts)
            if not answer.cancelled():
                answer.set_result({name: rows[start:end] for name, rows in outputs.items()})

    async def _call(self, texts: list[Text], longest: int) -> Outputs:
        if (
            self._pace.text_seconds < _LOOP_TEXT_SECONDS
            and self._pace.seconds(len(texts), longest) < _LOOP_CALL_SECONDS
        ):
            return self._score(texts)
        return await turns.SMALL_REQUESTS.run(self._score, texts)
