"""Runs Beam's steps and `predict` on another engine, and checks them against the local run.

compare.py flink        Beam's job server with Flink inside it. The workers are threads here.
compare.py processes    Beam's own runner with two worker processes, which needs no Java.
"""

import sys
import tempfile
from pathlib import Path

import flink
import namespace
import outcomes

JOB = {"data": {"address": "sample"}, "model": {"tune": False}}


def started(engine, scratch):
    """Beam's options for it."""
    if engine == "flink":
        flink.start_job_server(scratch)
        return [*flink.BEAM, "--environment_type=LOOPBACK"]
    return ["--direct_running_mode=multi_processing", "--direct_num_workers=2"]


def main(engine):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)

        def outcome(name, beam):
            workspace = scratch / name
            found = outcomes.of_run(JOB, workspace, beam)
            return found | outcomes.of_predict("sample", scratch / f"{name}.jsonl", workspace, beam)

        # First, so that the workers' threads find nothing loaded.
        remote = outcome("remote", started(engine, scratch))
        return 0 if outcomes.are_equal(outcome("local", ()), remote) else 1


if __name__ == "__main__":
    namespace.enter()
    sys.exit(main(sys.argv[1]))
