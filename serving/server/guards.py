"""What every request passes through on its way to a route, and back."""

import time
from collections.abc import Awaitable, Callable

from aiohttp import web

from ...modules.errors import InputError
from .address import is_loopback
from .errors import Refusal, log_failure
from .metrics import Metrics
from .transfers import as_json, connection_of

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
METRICS = web.AppKey("metrics", Metrics)
# A handler's name for itself in the metrics.
ROUTE = web.RequestKey("route", str)
# nginx's status for a request whose client left.
_ABANDONED = 499


@web.middleware
async def accounted_for(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Counts the request, and keeps its connection open if the server is stopping."""
    connection, status, start = connection_of(request), _ABANDONED, time.perf_counter()
    connection.in_request = True
    connection.connections.wait_for_client(connection)  # For the body.
    try:
        response = await handler(request)
        status = response.status
        if connection.connections.stopping:
            response.force_close()
        return response
    finally:
        connection.in_request = False
        connection.connections.wait_for_client(connection)
        seconds = time.perf_counter() - start
        request.app[METRICS].count_request(request.get(ROUTE, "other"), status, seconds)


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as error:
        message, status = str(error), error.status
    except InputError as error:
        message, status = str(error), 400
    except web.HTTPException as error:
        message, status = error.reason, error.status
    except Exception as error:
        if request.writer.output_size:
            raise  # Part of the answer is sent, so aiohttp can only close the connection.
        log_failure(error)
        message, status = "The request failed. The server's log says where.", 500
    # aiohttp reads bytes that are not UTF-8 in a path or a header as surrogates.
    response = as_json({"error": message.encode(errors="replace").decode()}, status)
    if request.content.exception():
        # Or aiohttp would read on in the damaged body.
        request.content.feed_eof()
        response.force_close()
    return response


@web.middleware
async def local_names_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A web site can point its own name at 127.0.0.1 (DNS rebinding), but not change `Host`."""
    host = request.headers.get("Host", "localhost").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name):
        raise Refusal("This server answers only to localhost and to loopback addresses.", 403)
    return await handler(request)
