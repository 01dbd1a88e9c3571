"""Downloads that outlast a hiccup, and say quickly, with the way on, when they cannot work."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from ...errors import InputError

# Seconds to connect, and to wait for the next bytes.
_TIMEOUTS = (5, 60)
_RETRIES = 5
_BUSY = (429, 500, 502, 503, 504)


@contextmanager
def without_warnings() -> Iterator[None]:
    """The first look at a set comes before the run's log is open, so they would be on screen."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def user_agent() -> str:
    """Zenodo has blocked the one that `requests` sends."""
    return f"textmill/{version('textmill')}"


@contextmanager
def stream(url: str, name: str, advice: str) -> Iterator[Iterator[bytes]]:
    """The body at `url` in blocks. Leaving the context stops the download."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    # Only one more try to connect, so that a machine without a network is told at once.
    retry = Retry(
        _RETRIES, connect=1, backoff_factor=0.5, status_forcelist=_BUSY, raise_on_status=False
    )
    try:
        with requests.Session() as session:
            session.headers.update({"User-Agent": user_agent(), "Accept-Encoding": "identity"})
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            with closing(_blocks(session, url)) as blocks:
                yield blocks
    except (requests.ConnectionError, requests.Timeout) as error:
        cause = f"there is no connection to {urlsplit(url).netloc}"
        raise download_failed(name, cause, advice) from error
    except requests.RequestException as error:
        raise download_failed(name, error, advice) from error


def _blocks(session: Any, url: str) -> Generator[bytes, None, None]:
    """Goes on from where it was, if the connection breaks."""
    import requests

    given = 0
    for tries_left in range(_RETRIES, -1, -1):
        headers = {"Range": f"bytes={given}-"} if given else {}
        with session.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response:
            response.raise_for_status()
            # A server that ignores the range starts again from the first byte.
            at = given if response.status_code == 206 else 0
            try:
                for block in response.iter_content(1 << 16):
                    at += len(block)
                    if at > given:
                        new, given = block[given - at :], at
                        yield new
                return
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                if not tries_left:
                    raise


def check_reachable(url: str, name: str, advice: str) -> None:
    """TFDS itself retries for minutes when there is no network."""
    if url.startswith(("http://", "https://")):
        with without_warnings(), stream(url, name, advice) as blocks:
            next(blocks, None)


def download_failed(name: str, cause: object, advice: str) -> InputError:
    return InputError(f"Cannot download {name}: {str(cause).strip().rstrip('.')}. {advice}")
