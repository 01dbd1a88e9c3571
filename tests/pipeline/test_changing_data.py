"""What the gate makes of a changing export, through whole runs."""

import json
import re
import shlex
import shutil
from pathlib import Path

import tensorflow_data_validation as tfdv
from made_up import tickets, write_csv
from textmill.modules.data.splitting import SplitSettings, text_key

RELEASED = Path(__file__).parents[1] / "released/workspace"


def relabelled(rows, **names):
    return [row | {"team": names.get(row["team"], row["team"])} for row in rows]


def suggested_option(summary):
    return shlex.split(re.search(r"--set '.*?}'", summary["reason"])[0])


def test_ordinary_changes_pass_and_swapped_labels_do_not(job):
    rows = [row | {"region": "Hidden region"} for row in tickets()]
    job.write(rows)
    job.run("--slice", "region")
    extras = job.workspace / "serving/1/assets.extra"
    for file in extras.iterdir():
        assert not [row for row in rows if row["body"].encode() in file.read_bytes()]
        assert b"Hidden" not in file.read_bytes()
    statistics = tfdv.load_stats_text(str(extras / "statistics.pbtxt"))
    schema = tfdv.load_schema_text(str(extras / "schema.pbtxt"))
    assert statistics.datasets[0].num_examples == job.summary["rows"]["train"]
    assert not tfdv.validate_statistics(statistics, schema).anomaly_info

    sales = [{"body": f"sales call {n}", "team": "sales", "region": "eu"} for n in range(60)]
    odd = [rows[0] | {"body": "my card", "team": "biling"}, rows[0] | {"team": "outage"}]
    rows = relabelled(tickets(1200), account="users") + sales
    job.write(rows + odd)
    rename = suggested_option(job.run(status=2))
    assert rename == ["--set", 'data.rename={"account": "users"}']
    pushed = job.run(*rename, "--set", "split.seed=1")
    assert pushed["classes"] == ["billing", "outage", "sales", "users"]
    assert pushed["rows"]["stray_classes"] == {"biling": 1}
    assert 100 < pushed["in_service"]["rows"] < 0.75 * pushed["test"]["rows"]
    assert pushed["in_service"]["accuracy"] > 0.95, "it answers in today's names"
    page = (job.workspace / "runs/latest/report.html").read_text()
    assert "billing × 1" in page
    assert "on the rows fair to both" in page

    job.write(relabelled(rows, billing="outage", outage="billing"))
    rejected = job.run("--set", "split.seed=1", "--allow", "must_pass", status=3)
    assert "from 'billing' to 'outage'" in rejected["reason"]
    assert rejected["advice"][0] == "Version 2 stays in service."
    assert rejected["advice"][-1].endswith("--allow labels_kept.")
    for shown in (job.command("report"), (job.workspace / "runs/latest/report.html").read_text()):
        assert all(step in shown for step in rejected["advice"])
    allowed = job.run("--set", "split.seed=1", "--allow", "labels_kept")
    assert (allowed["version"], allowed["allowed"], allowed["forced"]) == (
        3,
        ["labels_kept"],
        False,
    )
    card = json.loads(job.command("runs", "--json"))["versions"][-1]
    assert (card["allowed"], card["overridden"]) == (["labels_kept"], [rejected["reason"]])


def test_label_writes_the_new_names(job):
    output = job.data.with_name("labelled.jsonl")
    options = ("--text", "body", "--label", "team", "--set", "data.rename={outage: account}")
    assert job.textmill("label", job.data, *options, "--output", output)[0] == 0
    labels = {json.loads(line)["label"] for line in output.read_text().splitlines()}
    assert labels == {"account", "billing"}


def test_an_older_model_is_not_scored_on_gold_rows_that_it_was_trained_on(job):
    job.run()
    trained_on = [r for r in tickets() if SplitSettings().split_of(text_key(r["body"])) != "test"]
    gold = write_csv(job.data.with_name("gold.csv"), trained_on[:50] + tickets(30, seed=1))
    summary = job.run("--gold", gold)
    assert (summary["gold"]["rows"], summary["gold"]["in_service"]["rows"]) == (80, 30)
    [check] = (c for c in summary["checks"] if c["name"] == "gold_no_worse_than_in_service")
    assert "on the same 30 gold rows" in check["message"]


def test_a_released_version_is_traced_through_a_merge_and_compared(job):
    shutil.copytree(RELEASED, job.workspace, symlinks=True)
    job.write(relabelled(tickets(900, noise=0.1), account="people", billing="people"))
    rename = suggested_option(job.run(status=2))
    assert rename == ["--set", 'data.rename={"account": "people", "billing": "people"}']
    summary = job.run(*rename)
    assert (summary["in_service"]["rows"], summary["anomalies"]) == (summary["test"]["rows"], [])

    job.data.write_text("")
    job.run(status=2)
    assert "Version 3 stays in service." in job.errors
