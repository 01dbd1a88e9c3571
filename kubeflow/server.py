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
from ..modules.terminal import say
from .job import Job, workspace_of

# A server that does not answer is given five minutes.
POLL_SECONDS, TRIES = 10, 30
# The client's own wait never ends for a cancelled run.
_FINAL = ("SUCCEEDED", "FAILED", "CANCELED", "SKIPPED")
_SIGN_IN = "Check --host, --namespace and --token-file."
# A recurring run's description is this and its workspace.
_DESCRIPTION = "textmill, in the workspace "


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
        """Replaces the job's earlier schedules, and returns the new recurring run's id.

        The API cannot edit one. So the new one is made first, and a refusal loses nothing.
        """
        with self._asking():
            uploaded = self._uploaded(job)
            # Listed beforehand, so that two submissions at once cannot disable each other.
            earlier = list(self._schedules(job.name, uploaded["experiment_id"]))
            ours = [each for each in earlier if self._workspace_of(each) == job.workspace]
            made = self._client.create_recurring_run(
                job_name=job.name,
                description=_DESCRIPTION + job.workspace,
                cron_expression=cron,
                max_concurrency=1,
                no_catchup=True,
                service_account=service_account,
                **uploaded,
            )
        for each in earlier:
            page = self.schedule_page(each.recurring_run_id)
            if each in ours:
                self._disable(each.recurring_run_id)
                say(f"Disabled the earlier schedule, {page}")
            else:
                say(f"note: {page} goes on, since it is not known to push to {job.workspace}.")
        return made.recurring_run_id

    def run_page(self, run_id: str) -> str:
        return f"{self.host}/#/runs/details/{run_id}"

    def schedule_page(self, recurring_run_id: str) -> str:
        return f"{self.host}/#/recurringrun/details/{recurring_run_id}"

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

    def _schedules(self, name: str, experiment_id: str) -> Iterator[Any]:
        """The experiment's enabled recurring runs of that name."""
        token = ""
        while True:
            page = self._client.list_recurring_runs(token, 100, experiment_id=experiment_id)
            for each in page.recurring_runs or ():
                if each.display_name == name and each.mode == "ENABLE":
                    yield each
            if not (token := page.next_page_token):
                return

    def _workspace_of(self, schedule: Any) -> str | None:
        if (schedule.description or "").startswith(_DESCRIPTION):
            return schedule.description.removeprefix(_DESCRIPTION)
        # Release 0.1.0 and Kubeflow's pages write no such description, but the pipeline tells.
        used = schedule.pipeline_version_reference
        if not (used and used.pipeline_version_id):
            return None
        try:
            version = self._client.get_pipeline_version(used.pipeline_id, used.pipeline_version_id)
        except ApiException as error:
            if error.status == 404:
                return None
            raise
        return workspace_of((version.pipeline_spec or {}).get("platform_spec"))

    def _disable(self, recurring_run_id: str) -> None:
        """Deleting it would also delete a run of it that is under way."""
        try:
            with self._asking():
                self._client.disable_recurring_run(recurring_run_id)
        except (InputError, RunFailed) as error:
            raise RunFailed(
                f"The new schedule was made, but the earlier one goes on too. Disable it at "
                f"{self.schedule_page(recurring_run_id)}, or submit again. {error}"
            ) from error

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
