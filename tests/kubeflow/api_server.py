"""A loopback server for the part of Kubeflow Pipelines' v2beta1 API that `submit` uses.

Bodies in both directions are checked against `kfp_server_api`'s models, which Kubeflow generates
from the API's published spec.
"""

import json
import re
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import yaml
from kfp_server_api import models

_API = "/apis/v2beta1/"
_PLAIN = {"str": str, "bool": bool, "int": int, "datetime": str, "object": object}


class Refusal(Exception):
    """An HTTP status and a message."""


def check(value, kind):
    """Raises on a field, a type or a constant that the spec does not have."""
    if inner := re.fullmatch(r"list\[(.+)\]|dict\(str, (.+)\)", kind):
        for item in value if inner[1] else value.values():
            check(item, inner[1] or inner[2])
    elif kind in _PLAIN:
        # The spec has 64-bit integers as strings, and the server takes both.
        assert isinstance(value, _PLAIN[kind]) or (kind == "str" and type(value) is int), value
    elif hasattr(model := getattr(models, kind), "allowable_values"):
        assert value in model.allowable_values
    else:
        fields = {key: field for field, key in model.attribute_map.items()}
        for key, item in value.items():
            check(item, model.openapi_types[fields[key]])


class ApiServer(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"http://127.0.0.1:{self.server_port}"
        self.made = {kind: [] for kind in ("pipeline", "pipeline_version", "experiment", "run")}
        self.made["recurring_run"] = []
        self.files, self.token = [], None
        # What the run looks like at each look: its state and each task's, or a Refusal.
        self.progress = []
        # Each version's spec by its id; and a Refusal for each "METHOD path" that is to get one.
        self.specs, self.refusals = {}, {}

    def answer(self, method, path, query, body):
        """Returns the answer and its model's name."""
        path = path.removeprefix(_API)
        if path.startswith("recurringruns") and (method, path) != ("POST", "recurringruns"):
            return self._recurring_runs(method, path, query)
        match method, path.split("/"):
            case "GET", ["healthz"]:
                return {}, "GetHealthzResponse"
            case "GET", ["pipelines"]:
                return self._list("pipeline", query), "ListPipelinesResponse"
            case "GET", ["pipelines", _, "versions"]:
                return self._list("pipeline_version", query), "ListPipelineVersionsResponse"
            case "GET", ["pipelines", _, "versions", version] if version in self.specs:
                return {"pipeline_spec": self.specs[version]}, "PipelineVersion"
            case "GET", ["experiments"]:
                return self._list("experiment", query), "ListExperimentsResponse"
            case "GET", ["runs", run_id]:
                return self._run(run_id), "Run"
            case "POST", ["pipelines", action]:
                return self._upload(action, query, body)
            case "POST", [plural]:
                kind = {"recurringruns": "recurring_run"}.get(plural, plural[:-1])
                model = kind.title().replace("_", "")
                check(fields := json.loads(body.get_payload()), f"V2beta1{model}")
                return self._make(kind, fields), model
        raise Refusal(404, "Not Found")

    def _recurring_runs(self, method, path, query):
        made = self.made["recurring_run"]
        if method == "POST":
            [found] = [r for r in made if path == f"recurringruns/{r['recurring_run_id']}:disable"]
            found["mode"] = "DISABLE"
            return {}, None
        found = [each for each in made if each["experiment_id"] == query["experiment_id"]]
        # A page may be shorter than was asked for.
        start = int(query.get("page_token") or 0)
        more = {"next_page_token": str(start + 2)} if found[start + 2 :] else {}
        return {"recurringRuns": found[start : start + 2]} | more, "ListRecurringRunsResponse"

    def _upload(self, action, query, body):
        [part] = body.get_payload()
        assert part.get_param("name", header="content-disposition") == "uploadfile"
        self.files.append(part.get_payload(decode=True))
        fields = {"display_name": query["name"]}
        if action == "upload_version":
            fields["pipeline_id"] = query["pipelineid"]
            version = self._make("pipeline_version", fields)
            documents = yaml.load_all(self.files[-1], yaml.CSafeLoader)
            self.specs[version["pipeline_version_id"]] = dict(
                zip(("pipeline_spec", "platform_spec"), documents, strict=True)
            )
            return version, "PipelineVersion"
        return self._make(
            "pipeline", fields | {"namespace": query.get("namespace", "")}
        ), "Pipeline"

    def _run(self, run_id):
        if isinstance(look := self.progress.pop(0), Refusal):
            raise look
        state, tasks = look
        details = [{"display_name": name, "state": state} for name, state in tasks.items()]
        return {"run_id": run_id, "state": state, "run_details": {"task_details": details}}

    def _list(self, kind, query):
        [test] = json.loads(query["filter"])["predicates"]
        found = [
            item
            for item in self.made[kind]
            if item[test["key"]] == test["stringValue"]
            and item.get("namespace", "") == query.get("namespace", "")
        ]
        return {f"{kind}s": found} if found else {}

    def _make(self, kind, fields):
        self.made[kind].append(fields | {f"{kind}_id": f"{kind}-{len(self.made[kind]) + 1}"})
        return self.made[kind][-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        try:
            if server.token and self.headers["Authorization"] != f"Bearer {server.token}":
                raise Refusal(401, "User identity is empty")
            if refusal := server.refusals.get(f"{self.command} {url.path.removeprefix(_API)}"):
                raise refusal
            query, body = dict(parse_qsl(url.query)), message_from_bytes(head + content)
            answer, model = server.answer(self.command, url.path, query, body)
            check(answer, f"V2beta1{model}" if model else "object")
            status = 200
        except Refusal as refusal:
            status, answer = refusal.args[0], {"message": refusal.args[1]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        """Keeps requests out of the standard error that the tests read."""
