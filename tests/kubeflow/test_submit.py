import socket
import threading

import kfp
import pytest
from textmill.kubeflow import server as server_module

from .api_server import ApiServer, Refusal


@pytest.fixture(scope="module")
def pipeline(compiled):
    return compiled("sample")


@pytest.fixture
def server(monkeypatch, tmp_path):
    # The client would otherwise read the namespace and cookies of whoever runs the tests.
    monkeypatch.setattr(kfp.Client, "_LOCAL_KFP_CONTEXT", str(tmp_path / "no-context.json"))
    monkeypatch.setattr(server_module, "POLL_SECONDS", 0)
    with ApiServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def submit(textmill, server, pipeline):
    def call(*arguments, file=pipeline):
        return textmill("kubeflow", "submit", file, "--host", server.host, *arguments)

    return call


def test_it_uploads_the_file_and_starts_a_run_with_typed_parameters(submit, server, pipeline):
    parameters = ("limit=500", "min_accuracy=0.9", "address=a=1 b.csv")
    status, output, errors = submit(*(f"--param={p}" for p in parameters), "--service-account=sa")
    assert (status, output, errors) == (0, f"{server.host}/#/runs/details/run-1\n", "")
    assert server.files[-1] == pipeline.read_bytes()
    [run] = server.made["run"]
    typed = {"limit": 500, "min_accuracy": 0.9, "address": "a=1 b.csv"}
    assert run["runtime_config"] == {"parameters": typed}
    version = {"pipeline_id": "pipeline-1", "pipeline_version_id": "pipeline_version-1"}
    assert run["pipeline_version_reference"] == version
    assert (run["experiment_id"], run["service_account"]) == ("experiment-1", "sa")


@pytest.mark.parametrize("where", [(), ("--namespace", "team")])
def test_only_a_changed_file_makes_a_new_version(submit, server, compiled, pipeline, where):
    for file in (pipeline, pipeline, compiled("sample", "--no-tune")):
        assert submit(*where, file=file)[0] == 0
    used = [run["pipeline_version_reference"]["pipeline_version_id"] for run in server.made["run"]]
    assert used == ["pipeline_version-1", "pipeline_version-1", "pipeline_version-2"]
    [made], [experiment] = server.made["pipeline"], server.made["experiment"]
    assert made["namespace"] == experiment["namespace"] == ("team" if where else "")


@pytest.mark.parametrize(
    ("state", "tasks", "status", "message"),
    [
        ("SUCCEEDED", {"Verdict": "SKIPPED"}, 0, "succeeded"),
        ("FAILED", {"Report": "SUCCEEDED", "Verdict": "FAILED"}, 3, "rejected the model"),
        ("FAILED", {"Trainer": "FAILED", "Verdict": "SKIPPED"}, 1, "ended as FAILED"),
        ("FAILED", {"Report": "SUCCEEDED", "Verdict-driver": "FAILED"}, 1, "ended as FAILED"),
        ("CANCELED", {}, 1, "ended as CANCELED"),
    ],
)
def test_waiting_ends_with_the_runs_status(submit, server, state, tasks, status, message):
    server.progress = [("PENDING", {}), ("RUNNING", {}), (state, tasks)]
    found, _, errors = submit("--wait")
    assert found == status and message in errors
    assert not server.progress


def test_waiting_outlasts_a_servers_hiccups_but_not_its_end_or_a_refusal(submit, server):
    hiccups = [Refusal(503, "Unavailable")] * (server_module.TRIES - 1)
    server.progress = [*hiccups, ("RUNNING", {}), Refusal(500, "Oops"), ("SUCCEEDED", {})]
    assert submit("--wait")[0] == 0
    server.progress = [*hiccups, Refusal(502, "Bad Gateway")]
    status, _, errors = submit("--wait")
    assert status == 1 and "may still be going" in errors and "Bad Gateway" in errors
    server.progress = [Refusal(401, "Expired")]
    assert submit("--wait")[0] == 2


def test_a_recurring_run_gets_kubeflows_six_cron_fields(submit, server):
    assert submit("--cron", "30 3 * * 1")[0] == 0
    [recurring] = server.made["recurring_run"]
    assert recurring["trigger"] == {"cron_schedule": {"cron": "0 30 3 * * 1"}}
    assert (recurring["mode"], recurring["max_concurrency"]) == ("ENABLE", 1)
    assert recurring["no_catchup"] and not server.made["run"]


def enabled(server):
    """The hour of each schedule that will run."""
    return [
        int(each["trigger"]["cron_schedule"]["cron"].split()[2])
        for each in server.made["recurring_run"]
        if each["mode"] == "ENABLE"
    ]


def at(hour):
    return "--cron", f"0 {hour} * * *"


def test_a_schedule_replaces_the_earlier_one_even_of_another_version(submit, server, compiled):
    for hour in (1, 2, 3):
        assert submit(*at(hour))[0] == 0
    status, output, errors = submit(*at(4), file=compiled("sample", "--no-tune"))
    page = f"{server.host}/#/recurringrun/details/recurring_run-"
    assert (status, output, errors) == (
        0,
        f"{page}4\n",
        f"Disabled the earlier schedule, {page}3\n",
    )
    assert enabled(server) == [4]
    assert submit()[0] == 0 and enabled(server) == [4]


@pytest.mark.parametrize("described", [True, False], ids=["today's", "release 0.1.0's"])
def test_the_schedules_of_other_workspaces_go_on(submit, server, compiled, described):
    submit(*at(1))
    submit(*at(2), "--namespace", "team")
    for hour, setting in enumerate(("volume=other", "folder=/mnt/other", "name=other"), 3):
        submit(*at(hour), file=compiled("sample", "--set", f"kubeflow.{setting}"))
    if not described:
        for each in server.made["recurring_run"]:
            del each["description"]
    status, _, errors = submit(*at(6))
    assert status == 0 and enabled(server) == [2, 3, 4, 5, 6]
    assert "recurring_run-3 goes on" in errors


def test_a_schedule_whose_workspace_cannot_be_told_goes_on(submit, server):
    submit(*at(1))
    del server.made["recurring_run"][0]["description"]
    server.specs.clear()
    status, _, errors = submit(*at(2))
    assert status == 0 and enabled(server) == [1, 2] and "recurring_run-1 goes on" in errors


@pytest.mark.parametrize("request_", ["GET recurringruns", "POST recurringruns"])
def test_a_refused_schedule_leaves_the_earlier_one(submit, server, request_):
    submit(*at(1))
    server.refusals[request_] = Refusal(400, "Not a supported format")
    status, _, errors = submit(*at(2))
    assert status == 2 and "Not a supported format" in errors and enabled(server) == [1]


def test_a_schedule_that_could_not_be_disabled_is_named_and_replaced_next_time(submit, server):
    submit(*at(1))
    server.refusals["POST recurringruns/recurring_run-1:disable"] = Refusal(500, "Oops")
    status, _, errors = submit(*at(2))
    assert status == 1 and "recurring_run-1, or submit again" in errors
    assert enabled(server) == [1, 2]
    server.refusals.clear()
    assert submit(*at(3))[0] == 0 and enabled(server) == [3]


@pytest.mark.parametrize("where", [(), ("--namespace", "team")])
def test_a_token_is_sent_and_its_absence_explained(submit, server, tmp_path, where):
    server.token = "made-up"
    status, _, errors = submit(*where)
    assert status == 2 and "--token-file" in errors and errors.count("\n") == 1
    (tmp_path / "token").write_text("made-up\n")
    assert submit(*where, "--token-file", tmp_path / "token")[0] == 0


def test_a_closed_port_is_explained(submit):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, _, errors = submit("--host", f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert status == 1 and "Cannot reach" in errors and errors.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--param", "rows=5"], "The names: address, limit"),
        (["--param", "limit=1.5"], "takes a whole number"),
        (["--param", "limit=-1"], "`data.limit` cannot be -1"),
        (["--param", "min_recall=90"], "`gate.min_recall` cannot be 90"),
        (["--param", "address={{workflow.name}}"], "placeholder"),
        (["--cron", "0 0 3 * * 1"], "five fields"),
        (["--token-file", "missing"], "Cannot read the token"),
    ],
)
def test_mistakes_are_found_before_the_upload(submit, server, arguments, message):
    status, _, errors = submit(*arguments)
    assert status == 2 and message in errors
    assert not server.files


def test_other_files_are_refused(submit, compiled, tmp_path):
    (tmp_path / "config.yaml").write_text("force: true")
    vertex = compiled("sample", "--target", "vertex", "--set", "kubeflow.folder=/gcs/bucket")
    for file, message in (
        (tmp_path / "missing.yaml", "Cannot read"),
        (tmp_path / "config.yaml", "was not written by"),
        (vertex, "--target kubeflow"),
    ):
        status, _, errors = submit(file=file)
        assert status == 2 and message in errors
