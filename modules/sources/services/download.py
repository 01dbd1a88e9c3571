"""Says quickly, and with the way on, when a download cannot work."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from ...errors import InputError

# Seconds to connect, and to wait for the next bytes.
_TIMEOUTS = (5, 60)


@contextmanager
def stream(url: str, name: str, advice: str) -> Iterator[Iterator[bytes]]:
    """The body at `url` in blocks. Leaving the context stops the download."""
    import requests

    try:
        with requests.get(url, stream=True, timeout=_TIMEOUTS) as response:
            response.raise_for_status()
            yield response.iter_content(1 << 16)
    except (requests.ConnectionError, requests.Timeout) as error:
        cause = f"there is no connection to {urlsplit(url).netloc}"
        raise download_failed(name, cause, advice) from error
    except requests.RequestException as error:
        raise download_failed(name, error, advice) from error


def check_reachable(url: str, name: str, advice: str) -> None:
    """TFDS itself retries for minutes when there is no network."""
    if url.startswith(("http://", "https://")):
        with stream(url, name, advice):
            pass


def download_failed(name: str, cause: object, advice: str) -> InputError:
    return InputError(f"Cannot download {name}: {str(cause).strip().rstrip('.')}. {advice}")
