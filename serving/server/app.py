"""The embedded server's routes, and the guards before them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

import orjson
from aiohttp import web

from ...modules.errors import InputError
from . import bodies, rest
from .address import is_loopback
from .errors import Refusal
from .model import Model, in_turn
from .watcher import Watcher

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
READ_SECONDS = 30
# Each word costs a prediction of the whole text.
MAX_EXPLAINED = 10_000
_LARGE_BYTES, _LARGE_AT_ONCE = 64_000, 4
_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_WATCHER = web.AppKey("watcher", Watcher)
_LARGE_BODIES = web.AppKey("large_bodies", asyncio.Semaphore)


def application(watcher: Watcher, *, loopback: bool) -> web.Application:
    guards = [_errors_as_json, *([_local_names_only] if loopback else []), _few_large_bodies]
    app = web.Application(middlewares=guards, client_max_size=bodies.MAX_BYTES)
    app[_WATCHER] = watcher
    app[_LARGE_BODIES] = asyncio.Semaphore(_LARGE_AT_ONCE)
    app.router.add_route("*", "/v1/{path:.*}", _rest)
    app.router.add_post("/explain", _explain)
    for path in _PAGE:
        app.router.add_get(path, _page)
    return app


async def _rest(request: web.Request) -> web.Response:
    body = await _body(request)
    path = request.rel_url.raw_path
    return _json(await rest.answer(request.app[_WATCHER], request.method, path, body))


async def _explain(request: web.Request) -> web.Response:
    text = bodies.parse(await _body(request)).get("text")
    if not isinstance(text, str):
        raise Refusal('Send {"text": "the text to explain"}.')
    if len(text) > MAX_EXPLAINED:
        raise Refusal(f"Up to {MAX_EXPLAINED:,} characters can be explained. Send a part.", 413)
    return _json(await in_turn(_explanation, request.app[_WATCHER].model, text))


def _explanation(model: Model, text: str) -> dict[str, Any]:
    classifier = model.classifier
    return classifier.explain(text).as_json() | {
        "classes": classifier.classes,
        "probabilities": classifier.probabilities([text])[0].tolist(),
        "version": model.version,
    }


async def _page(request: web.Request) -> web.Response:
    name, kind = _PAGE[request.path]
    content = (files(__package__) / "page" / name).read_bytes()
    return web.Response(body=content, content_type=kind, charset="utf-8", headers=_PAGE_HEADERS)


async def _body(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise _too_large() from None
    except TimeoutError:
        raise Refusal(f"The body did not arrive within {READ_SECONDS} seconds.", 408) from None
    except (web.RequestPayloadError, ConnectionError):
        raise Refusal("The body is cut short, or not encoded as its headers say.") from None


def _too_large() -> Refusal:
    return Refusal(f"The body is over {bodies.MAX_BYTES >> 20} MiB. Send fewer texts at once.", 413)


def _json(content: dict[str, Any], status: int = 200) -> web.Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    return web.Response(body=body, status=status, content_type="application/json")


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as error:
        message, status = str(error), error.status
    except InputError as error:
        message, status = str(error), 400
    except web.HTTPException as error:
        message, status = error.reason, error.status
    except Exception:
        logging.getLogger(__name__).exception("A request failed")
        message, status = "The request failed. The server's log has the cause.", 500
    # aiohttp reads bytes that are not UTF-8 in a path or a header as surrogates.
    response = _json({"error": message.encode(errors="replace").decode()}, status)
    if request.content.exception():
        # Or aiohttp would read on in the damaged body, and log a traceback.
        request.content.feed_eof()
        response.force_close()
    return response


@web.middleware
async def _local_names_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A web site can point its own name at 127.0.0.1 (DNS rebinding), but not change `Host`."""
    host = request.headers.get("Host", "localhost").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name):
        raise Refusal("This server answers only to localhost and to loopback addresses.", 403)
    return await handler(request)


@web.middleware
async def _few_large_bodies(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The others wait unread, so that many clients' bodies do not add up in memory."""
    size = request.content_length or 0
    if size > bodies.MAX_BYTES:
        raise _too_large()
    unknown_size = "Transfer-Encoding" in request.headers or "Content-Encoding" in request.headers
    if size < _LARGE_BYTES and not unknown_size:
        return await handler(request)
    async with request.app[_LARGE_BODIES]:
        return await handler(request)
