"""Where a server listens."""

import errno
import socket
from functools import lru_cache
from ipaddress import ip_address

from ...modules.errors import InputError

EVERY_INTERFACE = ("0.0.0.0", "::")


@lru_cache(64)
def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is up to whoever owns the name."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def claim(host: str, port: int) -> socket.socket:
    """A bound socket that does not listen yet. Port 0 takes any free one."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port takes a number from 0 to 65535, not {port}.")
    try:
        # IPv4 first, since more clients reach `localhost` by it.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise InputError(f"--host {host!r} is no address of this machine.") from error
    claimed = socket.socket(family)
    claimed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        claimed.bind(address)
    except OSError as error:
        claimed.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
        raise InputError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    return claimed


def url_of(claimed: socket.socket) -> str:
    host, port = claimed.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
