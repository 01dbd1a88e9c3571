"""`sure` in a run, and `evaluate` and `drift` on the versions that it pushed."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from browser import as_phone, browser, hidden_sideways  # noqa: F401
from made_up import SECRET, tickets, write_csv
from textmill.pipeline import InputError, drift, evaluate, run
from textmill.serving import Classifier

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
ROWS = [row | {"body": f"{row['body']} {SECRET}"} for row in tickets(1500, noise=0.02)]
NEW = [row | {"body": f"{row['body']} {SECRET}"} for row in tickets(400, seed=1, noise=0.02)]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two versions that differ only in their precision, with `outage` renamed."""
    folder = tmp_path_factory.mktemp("monitoring")
    data = write_csv(folder / "tickets.csv", ROWS)
    options = {"text": "body", "label": "team", "rename": {"outage": "faults"}}
    options |= {"model": {"name": "naive_bayes", "tune": False}}
    workspace = folder / "textmill-workspace"
    return workspace, [
        run(data, **options, precision=p, workspace=workspace) for p in (0.9999, 0.9)
    ]


@pytest.fixture
def workspace(runs):
    return runs[0]


def test_a_changed_precision_is_a_new_model_and_repeats_only_the_trainer(runs):
    _, second = runs[1]
    ran = {name for name, step in second["steps"].items() if not step["cached"]}
    assert second["version"] == 2
    assert "Trainer" in ran
    assert not ran & {"ExampleGen", "Labeler", "StatisticsGen", "Transform", "Tuner"}


def test_a_precision_that_cannot_be_promised_is_explained(runs, textmill):
    workspace, (first, second) = runs
    assert first["test"]["sure"]["rows"] == 0
    advice = first["sure"]["advice"]
    assert re.search(r"cannot promise a precision of 99.99%.*--precision", advice)
    assert advice in textmill("report", 1, "--workspace", workspace)[1]
    assert advice in (workspace / "runs/0001/report.html").read_text()

    assert second["sure"]["advice"] is None
    sure, shown = second["test"]["sure"], textmill("report", 2, "--workspace", workspace)[1]
    assert f"({sure['share']:.1%}), with accuracy {sure['precision']:.1%} (90% asked)" in shown
    assert "sure_precision" in [check["name"] for check in second["checks"]]


def test_sure_answers_that_miss_their_precision_are_rejected(job):
    harder = write_csv(job.data.with_name("harder.csv"), tickets(300, seed=1, noise=0.4))
    summary = job.run("--test", harder, status=3)
    assert [check["name"] for check in summary["checks"] if not check["passed"]] == [
        "sure_precision"
    ]
    assert "--allow sure_precision" in summary["advice"][-1]
    assert job.versions == []


def test_on_its_own_file_a_version_gets_the_scores_of_its_run(runs):
    workspace, (_, summary) = runs
    [found] = evaluate(workspace.parent / "tickets.csv", workspace=workspace)
    assert found["left_out"] == {"trained_on": len(ROWS) - summary["test"]["rows"]}
    for key in summary["test"].keys() - {"slices", "classes", "sure", "distinct"}:
        assert found[key] == pytest.approx(summary["test"][key]), key
    for name, scores in summary["test"]["classes"].items():
        assert found["classes"][name] == pytest.approx(scores)
    assert found["sure"] == summary["test"]["sure"]


def test_versions_are_scored_side_by_side_in_a_bare_serving_folder(workspace, textmill, tmp_path):
    serving = shutil.copytree(workspace / "serving", tmp_path / "models")
    odd = [NEW[0] | {"team": ""}, NEW[1] | {"body": "a new kind", "team": "<b>legal"}]
    data, before = write_csv(tmp_path / "new.csv", NEW + odd), sorted(serving.rglob("*"))
    versions = ("--version", 2, "--version", 1)
    status, output, _ = textmill("evaluate", data, *versions, "--workspace", serving, "--json")
    first, second = json.loads(output)

    answers = Classifier(serving).predict([row["body"] for row in NEW])
    labels = [row["team"].replace("outage", "faults") for row in NEW]
    right = sum(answer.label == label for answer, label in zip(answers, labels, strict=True))
    assert (status, first["version"], second["version"]) == (0, 1, 2)
    assert first["rows"] == second["rows"] == 401
    assert (second["accuracy"], second["left_out"]) == (right / 401, {"blank_label": 1})
    assert "does not know '<b>legal'" in second["notes"][0]
    assert "not clearly better or worse" in first["comparison"]
    assert sorted(serving.rglob("*")) == before
    report = Path(second["report"])
    assert "&lt;b&gt;legal" in report.read_text() and "<b>legal" not in report.read_text()
    shutil.rmtree(report.parent)


def test_a_phone_can_read_the_plots(workspace, browser):  # noqa: F811
    [found, _] = evaluate(pd.DataFrame(NEW), versions=[1, 2], workspace=workspace)
    for page, plots in ((Path(found["report"]), 4), (workspace / "runs/0002/report.html", 2)):
        with as_phone(browser, "dark"):
            browser.get(page.as_uri())
            assert hidden_sideways(browser, "html, header, section, .scroll, .number") == []
            assert len(browser.find_elements("css selector", ".graph .curve")) == plots
            labels = browser.find_elements("css selector", ".graph text")
            assert min(label.rect["height"] for label in labels) >= 11


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (NEW, {"versions": [7]}, r"no version 7. There are \[1, 2\]"),
        (NEW, {"label": "region"}, "No label .* is one of the model's classes"),
        (NEW, {"label": "body"}, "Name it with --label"),
        ([{"body": "a", "predicted_label": "billing"}], {}, "Name it with --label"),
        ([{"body": "a", "team": ""}], {}, r"no row to score \(1 blank label\)"),
    ],
)
def test_evaluate_names_a_mistake(workspace, rows, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(pd.DataFrame(rows), workspace=workspace, **options)


def test_drift_exits_with_3_and_shows_the_strangest_texts(workspace, textmill, tmp_path):
    foreign = [NEW[0] | {"body": f"wo bleibt meine Rechnung Nummer {n}"} for n in range(100)]
    quiet = write_csv(tmp_path / "quiet.csv", NEW)
    status, output, _ = textmill("drift", quiet, "--workspace", workspace / "serving")
    assert (status, "No drift" in output) == (0, True)

    loud = write_csv(tmp_path / "loud.csv", NEW + foreign + ROWS[:50])
    status, output, _ = textmill("drift", loud, "--workspace", workspace, "--json")
    found = json.loads(output)
    assert status == 3
    assert {"sure", "new_words"} <= {m["name"] for m in found["measures"] if m["drifted"]}
    assert found["rows"] + found["left_out"]["trained_on"] == 550
    assert [each["text"][:9] for each in found["strangest"]] == ["wo bleibt"] * 10


def test_drift_takes_a_column_and_refuses_one_without_text(workspace):
    assert not drift(pd.DataFrame(NEW)["body"], workspace=workspace)["drifted"]
    assert drift(["ping"] * 500, workspace=workspace)["drifted"]
    with pytest.raises(InputError, match=r"has no text \(2 blank text\)"):
        drift(pd.Series(["", None]), workspace=workspace)


def test_a_version_keeps_no_text_of_its_test_rows(workspace):
    kept = json.loads((workspace / "serving/2/assets.extra/tested_on.json").read_text())
    assert set(kept.pop("answers")) == {"account", "billing", "faults"}
    assert re.fullmatch(r"[\d\s.,\[\]e-]*", json.dumps(list(kept.values())))


def test_versions_of_the_first_release_say_what_they_cannot(tmp_path):
    workspace = shutil.copytree(ROOT / "tests/released/workspace/serving", tmp_path / "serving")
    rows = pd.DataFrame(tickets(300, seed=5))
    [found] = evaluate(rows, label="team", workspace=workspace)
    shutil.rmtree(Path(found["report"]).parent)
    assert (found["rows"], found["sure"]) == (300, None)
    assert "no record of its training texts" in found["notes"][0]

    quiet = drift(rows, workspace=workspace)
    assert (quiet["drifted"], quiet["not_compared"]) == (False, ["sure", "new_words"])
    assert drift(rows[rows["team"] == "billing"], workspace=workspace)["drifted"]


def test_a_first_release_version_that_knows_the_rows_is_scored_on_those_it_held_out(tmp_path):
    from textmill.modules.data.splitting import SplitSettings, text_key

    workspace = shutil.copytree(ROOT / "tests/released/workspace", tmp_path / "w", symlinks=True)
    rows = pd.DataFrame(tickets(600, seed=5))
    held_out = rows["body"].map(lambda text: SplitSettings().split_of(text_key(text)) == "test")
    # It is right less often where it cannot have learnt the label.
    rows.loc[rows.index[held_out][::4], "team"] = "billing"
    [found] = evaluate(rows, label="team", workspace=workspace)
    assert found["rows"] == held_out.sum()
    assert found["left_out"] == {"perhaps_trained_on": 600 - held_out.sum()}


def test_the_manuals_examples_run_without_tfx(workspace):
    for name in ("labelled.csv", "today.csv"):
        write_csv(workspace.parent / name, NEW)
    page = (ROOT / "docs/monitoring.md").read_text()
    commands = [shlex.split(line) for line in re.findall(r"^\$? *textmill (.*\.csv.*)", page, re.M)]
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    program = (
        f"{code}\nimport sys; from textmill.cli.main import execute\n"
        f"assert [execute(command) for command in {commands}] == [0, 0]\n"
        "assert not {'tfx', 'tensorflow', 'apache_beam'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=workspace.parent, capture_output=True
    )
    assert done.returncode == 0, done.stderr
