import json

import pytest
from made_up import tickets, write_csv


class Job:
    """One nightly command: a file of tickets, a workspace, and `textmill run`."""

    def __init__(self, folder, textmill):
        self.textmill = textmill
        self.workspace, self.data = folder / "workspace", folder / "tickets.csv"
        self.write(tickets())

    def write(self, rows):
        write_csv(self.data, rows)

    def arguments(self, *more):
        columns = ("--text", "body", "--label", "team", "--workspace", self.workspace)
        return ["run", self.data, *columns, "--model", "naive_bayes", "--no-tune", *more]

    def run(self, *more, status=0):
        found, _, self.errors = self.textmill(*self.arguments(*more))
        assert found == status, self.errors
        return self.summary

    def command(self, *arguments):
        status, output, errors = self.textmill(*arguments, "--workspace", self.workspace)
        assert status == 0, errors
        return output

    @property
    def summary(self):
        return json.loads((self.workspace / "runs/latest/summary.json").read_text())

    @property
    def versions(self):
        return sorted(path.name for path in (self.workspace / "serving").glob("[!.]*"))

    @property
    def ran(self):
        """The steps of the last run that could have been reused, and were not."""
        always = {"ExampleValidator", "Evaluator", "Pusher", "Report"}
        return [
            n for n, step in self.summary["steps"].items() if not step["cached"] and n not in always
        ]


@pytest.fixture
def job(tmp_path, textmill):
    return Job(tmp_path, textmill)
