"""Uploads and runs a job on a Kubeflow Pipelines server, through the `kfp` client."""

import io
import json
import logging
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from typing import Any, NamedTuple

import kfp
from kfp_server_api import ApiException
from urllib3.exceptions import HTTPError

from ..modules.errors import InputError, RunFailed
from .job import Job

# A server that does not answer is given five minutes.
POLL_SECONDS, TRIES = 10, 30
# The client's own wait never ends for a cancelled run.
_FINAL = ("SUCCEEDED", "FAILED", "CANCELED", "SKIPPED")
_SIGN_IN = "Check --host, --namespace and --token-file."


class Ending(NamedTuple):
    state: str
    failed_tasks: list[str]


class _Client(kfp.Client):
    def get_kfp_healthz(self, sleep_duration: int = 0) -> Any:
        """Without the stock pauses, in which a wrong address or token takes 25 s to show."""
        return super().get_kfp_healthz(sleep_duration)


class Server:
    def __init__(self, host: str, namespace: str | None, token: str | None) -> None:
        # Without a host, the client would try whatever cluster the machine knows of.
        if not host.startswith(("http://", "https://")):
            raise InputError(f"--host takes an address like http://localhost:8080, not {host!r}.")
        self.host, self._namespace = host.rstrip("/"), namespace
        with self._asking():
            self._client = _Client(host, namespace=namespace or "kubeflow", existing_token=token)

    def start(self, job: Job, service_account: str | None) -> str:
        """Returns the run's id."""
        name = f"{job.name} {datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
        with self._asking():
            return self._client.run_pipeline(
                job_name=name, service_account=service_account, **self._uploaded(job)
            ).run_id

    def schedule(self, job: Job, cron: str, service_account: str | None) -> str:
        """Returns the recurring run's id. Runs never overlap, and missed ones are not made up."""
        with self._asking():
            return self._client.create_recurring_run(
                job_name=job.name,
                cron_expression=cron,
                max_concurrency=1,
                no_catchup=True,
                service_account=service_account,
                **self._uploaded(job),
            ).recurring_run_id

    def wait(self, run_id: str) -> Ending:
        while True:
            run = self._look_at(run_id)
            if run.state in _FINAL:
                tasks = (run.run_details and run.run_details.task_details) or ()
                return Ending(run.state, [t.display_name for t in tasks if t.state == "FAILED"])
            time.sleep(POLL_SECONDS)

    def _look_at(self, run_id: str) -> Any:
        """A run outlasts a restart of the server, or of the forwarding of its port."""
        for tries_left in reversed(range(TRIES)):
            try:
                with self._asking():
                    return self._client.get_run(run_id)
            except RunFailed as error:
                if not tries_left:
                    raise RunFailed(f"The run may still be going: see its page. {error}") from error
                time.sleep(POLL_SECONDS)

    def _uploaded(self, job: Job) -> dict[str, Any]:
        client, file, namespace = self._client, str(job.file), self._namespace
        # The client's own look-up by name leaves out the namespace.
        found = client.list_pipelines(filter=_named(job.name), namespace=namespace).pipelines
        pipeline = found[0] if found else client.upload_pipeline(file, job.name, None, namespace)
        if not (pipeline_id := pipeline.pipeline_id):  # A sign-in page passes for an empty answer.
            raise InputError(f"{self.host} does not answer as Kubeflow Pipelines does. {_SIGN_IN}")
        versions = client.list_pipeline_versions(pipeline_id, filter=_named(job.version))
        [version, *_] = versions.pipeline_versions or [
            client.upload_pipeline_version(file, job.version, pipeline_id)
        ]
        return {
            "experiment_id": client.create_experiment(job.name, namespace=namespace).experiment_id,
            "pipeline_id": pipeline_id,
            "version_id": version.pipeline_version_id,
            "params": job.parameters,
        }

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Turns the client's errors into sentences, and silences its links and tracebacks."""
        logging.disable(logging.ERROR)
        try:
            with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
                yield
        except ApiException as error:
            message = f"{self.host} answered {error.status}: {_explanation(error)}"
            if error.status in (401, 403, 404):
                raise InputError(f"{message}. {_SIGN_IN}") from error
            raise (InputError if error.status == 400 else RunFailed)(message) from error
        except TimeoutError as error:
            raise InputError(f"{self.host} refused its health check. {_SIGN_IN}") from error
        except HTTPError as error:
            raise RunFailed(f"Cannot reach {self.host}. Is the port forwarded?") from error
        finally:
            logging.disable(logging.NOTSET)


def _named(name: str) -> str:
    test = {"key": "display_name", "operation": "EQUALS", "stringValue": name}
    return json.dumps({"predicates": [test]})


def _explanation(error: ApiException) -> str:
    try:
        body = json.loads(error.body)
        return str(body.get("message") or body["error_message"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return str(error.reason)
