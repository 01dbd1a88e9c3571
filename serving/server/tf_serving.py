"""The real TF Serving, which cannot be kept to loopback.

It has no option for an address: model_servers/server.cc puts gRPC on 0.0.0.0, and REST gets
every interface, although the log says `localhost`.
"""

import shutil
from pathlib import Path

from .. import contract

PROGRAM = "tensorflow_model_server"


def installed() -> str | None:
    return shutil.which(PROGRAM)


def command(program: str, folder: Path, rest_port: int, grpc_socket: Path) -> list[str]:
    """It will not start without gRPC, so that gets a Unix socket and opens no second port."""
    return [
        program,
        f"--model_name={contract.MODEL_NAME}",
        f"--model_base_path={folder.resolve()}",
        f"--rest_api_port={rest_port}",
        "--port=0",
        f"--grpc_socket_path={grpc_socket}",
    ]
