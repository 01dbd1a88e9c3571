"""`textmill serve`."""

import signal
import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path

from ..modules.errors import RunFailed
from ..modules.terminal import say
from ..serving import contract
from ..serving.server import address, embedded, tf_serving
from ..serving.versions import Versions


def serve(options: Namespace) -> None:
    folder = Versions.find(options.workspace or contract.DEFAULT_WORKSPACE).folder
    program = tf_serving.installed()
    # Claimed for TF Serving too, which would only log a busy REST port and carry on.
    with address.claim(options.host, options.port) as claimed:
        host, port = claimed.getsockname()[:2]
        url = address.url_of(claimed)
        if not address.is_loopback(host):
            say("warning: anyone who can reach this machine can use the model, with no password.")
        if program and host in address.EVERY_INTERFACE:
            claimed.close()
            _run_tf_serving(program, folder, port)
            return
        if program:
            say(
                f"note: {tf_serving.PROGRAM} is installed, but it can only listen on every network "
                "interface, so the embedded server starts instead. To allow it, add --host 0.0.0.0."
            )
        embedded.run(folder, claimed, lambda: _announce(url))


def _announce(url: str) -> None:
    print(f"Serving at {url}", flush=True)
    say("Open that address to try a sentence, or send a request. Ctrl-C stops the server.")
    request = '{"instances": ["I love it"]}'
    say(f"  curl {url}/v1/models/{contract.MODEL_NAME}:predict -d '{request}'")


def _run_tf_serving(program: str, folder: Path, port: int) -> None:
    with tempfile.TemporaryDirectory(prefix="textmill-") as private:
        grpc_socket = Path(private) / "grpc"
        say(f"Starting {program}: REST on port {port}, gRPC at unix:{grpc_socket}")
        with subprocess.Popen(tf_serving.command(program, folder, port, grpc_socket)) as server:
            # As Ctrl-C, so that a service manager's signal leaves no server behind.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            try:
                status = server.wait()
            except KeyboardInterrupt:
                server.terminate()
                server.wait()
                return
    if status:
        raise RunFailed(f"{tf_serving.PROGRAM} ended with status {status}. Its log is above.")
