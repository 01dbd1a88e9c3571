"""Starts Beam's job server and a standalone Flink. They end with the namespace that holds them."""

import os
import shlex
import socket
import subprocess
import time
from pathlib import Path

import namespace
import requests

HERE = Path(__file__).resolve().parent
# The Makefile fills these.
CACHE = HERE.parents[1] / ".cache"
JOB_SERVER, FLINK, WORKER = CACHE / "job-server", CACHE / "flink/pyflink", CACHE / "flink-worker"
LOGS = CACHE / "flink-logs"

JOB_PORT, REST_PORT = 8099, 8081
BEAM = ["--runner=PortableRunner", f"--job_endpoint=localhost:{JOB_PORT}", "--parallelism=2"]
_OPENED = ("lang", "util", "nio", "io", "net", "time")
# The jobs are too short to repay Java's slower compiler.
_QUICK_JAVA = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
_SETTINGS = {
    # Without a strategy, a batch job fails with its first lost task manager.
    "restart-strategy.type": "fixed-delay",
    "restart-strategy.fixed-delay.attempts": 10,
    # Longer than a Python worker is kept, or a broken one would be used again.
    "restart-strategy.fixed-delay.delay": "20s",
    # StatisticsGen runs out of the default 128 MB.
    "taskmanager.memory.network.min": "1g",
    # For the rows on their way to Python. By default there is none.
    "taskmanager.memory.task.off-heap.size": "1g",
    "taskmanager.memory.process.size": "6g",
    # Only Beam's jars in Flink's own `lib` can keep a Python worker from one stage to the next.
    "classloader.resolve-order": "parent-first",
    "heartbeat.interval": "2s",
}
_PATIENCE = 300


def start_job_server(scratch, master="[auto]"):
    """By default it runs each job on a cluster inside itself."""
    opens = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in _OPENED]
    java = ["java", *_QUICK_JAVA, *opens, f"-Djava.io.tmpdir={scratch}", "-cp", JOB_SERVER / "*"]
    driver = "org.apache.beam.runners.flink.FlinkJobServerDriver"
    options = ["--flink-master", master, "--artifacts-dir", scratch / "staged"]
    server = _start("job-server", [*java, driver, *options, "--job-port", JOB_PORT], scratch)
    _wait_for(lambda: _listens(JOB_PORT), server)


class Cluster:
    """A job manager and two task managers of one slot each, which start the Python workers."""

    def __init__(self, scratch):
        self._scratch, self._started = scratch, 0
        manager = self._start_part("jobmanager.sh", "job-manager")
        _wait_for(lambda: _listens(REST_PORT), manager)
        self._task_managers = [self._start_task_manager(), self._start_task_manager()]
        start_job_server(scratch, f"localhost:{REST_PORT}")
        _wait_for(lambda: _ask("overview")["taskmanagers"] == 2, manager)

        boot = scratch / "boot"
        python = [WORKER / "bin/python", "-I", HERE / "worker_boot.py"]
        (log := LOGS / "workers.log").write_text("")  # Beam drops a process's own output.
        command = f'{shlex.join(map(str, python))} "$@" >>{shlex.quote(str(log))} 2>&1'
        boot.write_text(f"#!/bin/sh\nexec {command}\n")
        boot.chmod(0o755)
        self.beam = [
            *BEAM,
            "--environment_cache_millis=15000",
            "--environment_type=PROCESS",
            f"--environment_options=process_command={boot}",
        ]

    def replace_a_task_manager(self):
        """Kills only Java, so its Python worker goes on with a job that another will repeat."""
        self._task_managers.pop(0).kill()
        self._task_managers.append(self._start_task_manager())

    def recovered_jobs(self):
        """How many jobs finished although a task of theirs had failed, in Flink's own record."""
        finished = [job["id"] for job in _ask("jobs")["jobs"] if job["status"] == "FINISHED"]
        failures = [_ask(f"jobs/{job}/exceptions")["exceptionHistory"] for job in finished]
        return sum(bool(history["entries"]) for history in failures)

    def _start_task_manager(self):
        self._started += 1
        return self._start_part("taskmanager.sh", f"task-manager-{self._started}")

    def _start_part(self, script, name):
        settings = _SETTINGS | {"io.tmp.dirs": self._scratch, "web.tmpdir": self._scratch}
        options = [word for key, value in settings.items() for word in ("-D", f"{key}={value}")]
        return _start(
            name,
            [FLINK / "bin" / script, "start-foreground", *options],
            self._scratch,
            FLINK_LOG_DIR=str(self._scratch),
            JVM_ARGS=" ".join(_QUICK_JAVA),
        )


def _start(name, command, folder, **variables):
    namespace.check()
    LOGS.mkdir(parents=True, exist_ok=True)
    with (LOGS / f"{name}.log").open("w") as log:
        return subprocess.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | variables, stdout=log, stderr=log
        )


def _ask(path):
    with requests.Session() as session:
        session.trust_env = False  # No proxy can be reached from here.
        return session.get(f"http://localhost:{REST_PORT}/{path}", timeout=_PATIENCE).json()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("localhost", port)) == 0


def _wait_for(is_ready, process):
    deadline = time.monotonic() + _PATIENCE
    while not is_ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"Flink did not start. Its logs are in {LOGS}.")
        time.sleep(0.2)
