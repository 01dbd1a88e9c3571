"""Runs the pipeline's Beam steps on another engine, and checks them against the local run.

    compare.py flink JAR      Beam's Flink job server with its embedded cluster, parallelism 2
    compare.py processes      Beam's own runner with two worker processes, which needs no Java

Both listen on every interface, so everything runs in a network namespace of its own.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

INSIDE = "TEXTMILL_IN_NAMESPACE"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def engine_options(engine, jar=None):
    if engine == "flink":
        return [
            "--runner=FlinkRunner",
            f"--flink_job_server_jar={Path(jar).resolve()}",
            "--environment_type=LOOPBACK",
            "--parallelism=2",
        ]
    return ["--direct_running_mode=multi_processing", "--direct_num_workers=2"]


def results(workspace, beam):
    from textmill.modules.data import shards
    from textmill.pipeline import Config, artifacts, run

    summary = run(
        Config(data={"address": "sample"}, model={"tune": False}, beam=beam, workspace=workspace)
    )
    labelled = artifacts.outputs(workspace / "runs/latest")["labelled"]
    batches = shards.read(sorted(labelled.glob("Split-*/*.parquet")))
    return {
        "rows": summary["rows"],
        "labels": [(shards.as_text(b["text"]), shards.as_text(b["label"])) for b in batches],
        "vocabulary": (workspace / "serving/1/assets/vocabulary.txt").read_text(),
        "scores": summary["test"],
        "weights": summary["fingerprint"],
    }


def main():
    if INSIDE not in os.environ:
        command = ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv]
        return subprocess.call(command, env=os.environ | {INSIDE: "1"})
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with tempfile.TemporaryDirectory() as scratch:
        local = results(Path(scratch) / "local", ())
        remote = results(Path(scratch) / "remote", engine_options(*sys.argv[1:]))
    for name in local:
        sys.stdout.write(f"{name}: {'equal' if local[name] == remote[name] else 'DIFFERENT'}\n")
    return local != remote


if __name__ == "__main__":
    sys.exit(main())
