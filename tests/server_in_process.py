"""The embedded server on the test's own event loop, where a test can hold the model still."""

import asyncio
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import aiohttp
import orjson
from servers import MODEL, head_of
from textmill.serving.server import address, embedded
from textmill.serving.server.app import application

PREDICT, CLASSIFY = f"{MODEL}:predict", f"{MODEL}:classify"


class Client:
    def __init__(self, session, port):
        self.session, self.port, self.writers = session, port, []

    async def post(self, body, path=PREDICT):
        """The status and the JSON of the answer."""
        data = aiohttp.BytesPayload(orjson.dumps(body), content_type="application/json")
        async with self.session.post(path, data=data) as response:
            return response.status, orjson.loads(await response.read())

    async def connect(self, first=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writers.append(writer)
        writer.write(first)
        return reader, writer

    async def begin(self, body, path=PREDICT):
        """Sends a whole request, and leaves its answer unread."""
        data = orjson.dumps(body)
        return await self.connect(head_of(len(data), path) + data)

    async def metrics(self):
        async with self.session.get("/metrics") as response:
            return await response.text()


@asynccontextmanager
async def _served(model):
    app = application(SimpleNamespace(model=model), loopback=True)
    claimed = address.claim("127.0.0.1", 0)
    async with (
        embedded.listening(app, claimed),
        aiohttp.ClientSession(address.url_of(claimed)) as session,
    ):
        client = Client(session, claimed.getsockname()[1])
        yield client
        for writer in client.writers:
            writer.close()


def with_server(model, scenario):
    """Runs `scenario(client)`. The time limit only ends a test that would hang."""

    async def main():
        async with asyncio.timeout(25), _served(model) as client:
            return await scenario(client)

    return asyncio.run(main())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


class Calls:
    """Notes a model's calls. One with a text that starts with "hold" waits for `release`."""

    def __init__(self, model, monkeypatch):
        self.texts, self.threads, self.release = [], [], threading.Event()
        real = model.classifier.outputs

        def outputs(texts, *arguments):
            self.texts.append(texts)
            self.threads.append(threading.current_thread())
            if any(text.startswith("hold") for text in texts):
                assert self.release.wait(25)
            if "fatal" in texts:
                raise RuntimeError(f"cannot score {texts}")
            return real(texts, *arguments)

        monkeypatch.setattr(model.classifier, "outputs", outputs)
