"""The embedded server's routes."""

from functools import partial
from importlib.resources import files

from aiohttp import web
from prometheus_client.exposition import choose_encoder

from ..explanation import MAX_WORDS
from . import bodies, guards, rest, turns
from .errors import Refusal
from .guards import METRICS, ROUTE
from .metrics import Metrics
from .transfers import as_json, receive, send_rows
from .watcher import Watcher

# Each word costs a prediction of the whole text.
MAX_EXPLAINED = 10_000
_ROOM_BYTES = 256 * 2**20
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
# What all requests together may hold in memory.
_FOR_TEXTS, _FOR_SCORES = web.AppKey("texts", turns.Room), web.AppKey("scores", turns.Room)


def application(watcher: Watcher, *, loopback: bool) -> web.Application:
    app = web.Application(middlewares=[guards.accounted_for, guards.errors_as_json])
    if loopback:
        app.middlewares.append(guards.local_names_only)
    app[_WATCHER] = watcher
    app[METRICS] = Metrics(lambda: watcher.model.version)
    app[_FOR_TEXTS], app[_FOR_SCORES] = turns.Room(_ROOM_BYTES), turns.Room(_ROOM_BYTES)
    app.router.add_route("*", "/v1/{path:.*}", _rest)
    app.router.add_post("/explain", _explain)
    app.router.add_get("/metrics", _metrics)
    for path in _PAGE:
        app.router.add_get(path, _page)
    return app


async def _rest(request: web.Request) -> web.StreamResponse:
    app, route = request.app, rest.route_of(request.method, request.rel_url.raw_path)
    request[ROUTE] = route.verb
    if route.verb == "status":
        return as_json(rest.status(app[_WATCHER], route))
    model = rest.model_at(app[_WATCHER], route)
    if route.verb == "metadata":
        return as_json(rest.metadata(model))
    parse = partial(rest.question_in, model, route.verb)
    question = await receive(request, parse, app[_FOR_TEXTS])
    rows = len(question.texts)
    await app[_FOR_SCORES].borrow(rows * model.answer_format.bytes_held)
    outputs = await model.outputs(question.signature, question.texts)
    app[METRICS].count_answers(model, question.signature, rows, outputs)
    return await send_rows(request, rest.answer_to(question, outputs), rows, model.row_bytes)


async def _explain(request: web.Request) -> web.Response:
    request[ROUTE] = "explain"
    text = await receive(request, _text_to_explain, request.app[_FOR_TEXTS])
    model, rows = request.app[_WATCHER].model, min(len(text), MAX_WORDS) + 1
    await request.app[_FOR_SCORES].borrow(rows * model.answer_format.bytes_held)
    return as_json(await model.explanation(text))


def _text_to_explain(body: bytes) -> str:
    text = bodies.parse(body).get("text")
    if not isinstance(text, str):
        raise Refusal('Send {"text": "the text to explain"}.')
    if len(text) > MAX_EXPLAINED:
        raise Refusal(f"Up to {MAX_EXPLAINED:,} characters can be explained. Send a part.", 413)
    return text


async def _metrics(request: web.Request) -> web.Response:
    request[ROUTE] = "metrics"
    encode, kind = choose_encoder(request.headers.get("Accept", ""))
    body = await turns.JSON.run(encode, request.app[METRICS].registry)
    return web.Response(body=body, headers={"Content-Type": kind})


async def _page(request: web.Request) -> web.Response:
    request[ROUTE] = "page"
    name, kind = _PAGE[request.path]
    content = (files(__package__) / "page" / name).read_bytes()
    return web.Response(body=content, content_type=kind, charset="utf-8", headers=_PAGE_HEADERS)
