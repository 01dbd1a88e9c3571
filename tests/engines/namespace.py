"""Runs a script in namespaces of its own, since Flink and Beam listen on every interface."""

import fcntl
import os
import socket
import struct
import sys

_INSIDE = "TEXTMILL_IN_NAMESPACE"
# The script becomes process 1, so whatever it starts ends with it, however it ends.
_UNSHARE = "unshare --net --uts --pid --fork --kill-child --mount-proc"
_SET_FLAGS, _UP = 0x8914, 1


def enter():
    """Starts the script again with no network but loopback, unless that has been done."""
    if _INSIDE not in os.environ:
        as_root = ["--map-root-user"] if os.geteuid() else []
        command = [*_UNSHARE.split(), *as_root, sys.executable, *sys.argv]
        os.execvpe(command[0], command, os.environ | {_INSIDE: "1", "HF_HUB_OFFLINE": "1"})
    check()
    # Java looks the machine's name up, and there is no name server here.
    socket.sethostname("localhost")
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def check():
    """Call this before starting anything that listens."""
    interfaces = [name for _, name in socket.if_nameindex()]
    if os.getpid() != 1 or interfaces != ["lo"]:
        sys.exit(f"This must run in its own namespace, with only loopback. Found {interfaces}.")
