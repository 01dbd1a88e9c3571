"""Takes in a request's body and sends its answer, with no one waiting on a slow client."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar, cast

import orjson
from aiohttp import web

from . import turns
from .bodies import MAX_BYTES
from .connections import Connection
from .errors import Refusal

T = TypeVar("T")
READ_SECONDS = 30
# The event loop parses a body itself up to this size, and this many values.
_SMALL_BYTES, _SMALL_VALUES = 64_000, 500
# A body's texts may take four bytes for each character.
_GROWTH = 4
_PIECE_BYTES = 256_000


def connection_of(request: web.Request) -> Connection:
    return cast(Connection, request.protocol)


async def receive(request: web.Request, parse: Callable[[bytes], T], room: turns.Room) -> T:
    content = request.content
    if content.is_eof() and content.total_bytes <= _SMALL_BYTES and not content.exception():
        body = content.read_nowait()  # The usual request, which came in one piece.
    else:
        # A large body waits in an unnamed file until it is whole, and there is room for it.
        with SpooledTemporaryFile(_SMALL_BYTES) as spool:
            await room.borrow(_GROWTH * await _upload(request, spool))
            spool.seek(0)
            body = spool.read()
    connection = connection_of(request)
    connection.connections.work_for_client(connection)
    if len(body) <= _SMALL_BYTES and body.count(b",") <= _SMALL_VALUES:
        return parse(body)
    return await turns.JSON.run(parse, body)


async def _upload(request: web.Request, spool: IO[bytes]) -> int:
    connection, size = connection_of(request), 0
    _check_size(request.content_length or 0)
    try:
        async with asyncio.timeout(READ_SECONDS):
            while piece := await request.content.readany():
                size += len(piece)
                _check_size(size)
                spool.write(piece)
                if size > _SMALL_BYTES:
                    connection.connections.wait_for_client(connection)
                    await asyncio.sleep(0)  # A gzipped body has its next piece at once.
        spool.flush()
    except TimeoutError:
        raise Refusal(f"The body did not arrive within {READ_SECONDS} seconds.", 408) from None
    except (web.RequestPayloadError, ConnectionError):
        raise Refusal("The body is cut short, or not encoded as its headers say.") from None
    except OSError as error:
        with suppress(OSError):
            spool.close()  # It tries once more to write what it holds.
        raise Refusal(
            f"The server's temporary folder cannot hold this body: {error.strerror}. "
            f"Send under {_SMALL_BYTES:,} bytes, or give the server another TMPDIR.",
            503,
        ) from None
    connection.connections.work_for_client(connection)
    return size


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"The body is over {MAX_BYTES >> 20} MiB. Send fewer texts at once.", 413)


def as_json(content: dict[str, Any], status: int = 200) -> web.Response:
    body = _dumps(content) + b"\n"
    return web.Response(body=body, status=status, content_type="application/json")


async def send_rows(
    request: web.Request, content: dict[str, Any], rows: int, row_bytes: int
) -> web.StreamResponse:
    """With many classes an answer is hundreds of MB, so it is made as the client takes it."""
    rows_a_piece = max(_PIECE_BYTES // row_bytes, 1)
    if rows <= rows_a_piece:
        return as_json(content)
    connection, pieces = connection_of(request), _pieces(content, rows_a_piece)
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(request)
    while piece := await turns.JSON.run(next, pieces, b""):
        connection.connections.wait_for_client(connection)
        await response.write(piece)
        connection.connections.work_for_client(connection)
    connection.connections.wait_for_client(connection)
    await response.write_eof(b"\n")
    return response


def _pieces(content: dict[str, Any] | Iterator[Any], rows_a_piece: int) -> Iterator[bytes]:
    if isinstance(content, dict):
        for place, (key, value) in enumerate(content.items()):
            yield (b"," if place else b"{") + _dumps(key) + b":"
            yield from _pieces(value, rows_a_piece)
        yield b"}"
        return
    opening = b"["
    while rows := list(islice(content, rows_a_piece)):
        yield opening + _dumps(rows)[1:-1]
        opening = b","
    yield b"]"


def _dumps(content: Any) -> bytes:
    # `default` is for the iterators of rows.
    return orjson.dumps(content, default=list, option=orjson.OPT_SERIALIZE_NUMPY)
