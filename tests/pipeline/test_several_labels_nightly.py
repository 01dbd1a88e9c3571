"""Several labels a row, from the file to the gate, the report and `evaluate`, over two nights."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from browser import as_phone, browser, hidden_sideways  # noqa: F401
from made_up import FILLER, TOPICS, tagged_tickets, write_jsonl
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer
from textmill.pipeline import Config, run
from textmill.serving import Classifier

pytestmark = pytest.mark.slow

MARKUP = "<i>not in training"
MUST_PASS = {"invoice refund charge crash timeout error": ["outage", "billing"], FILLER: []}


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """On the second night, the tag `outage` is on every third row, whatever it says."""
    folder = tmp_path_factory.mktemp("tags")
    test = tagged_tickets(300, seed=1, noise=0.01)
    test[0]["teams"].append(MARKUP)
    data = {"text": "body", "label": "teams", "slices": "region"}
    data["test"] = str(write_jsonl(folder / "test.jsonl", test))
    rows, summaries = tagged_tickets(700, noise=0.01), []
    spoilt = [
        row | {"teams": [*set(row["teams"]) - {"outage"}, *["outage"][: n % 3 == 0]]}
        for n, row in enumerate(rows)
    ]
    for night in (rows, spoilt):
        config = Config(
            data=data | {"address": str(write_jsonl(folder / "tickets.jsonl", night))},
            model={"name": "svm", "tune": False},
            gate={"must_pass": MUST_PASS},
            workspace=folder / "workspace",
        )
        summaries.append(run(config))
    first, second = summaries
    return SimpleNamespace(workspace=folder / "workspace", test=test, first=first, second=second)


def by_scikit_learn(workspace, rows):
    """For the model in service."""
    answers = [each.labels for each in Classifier(workspace).predict([r["body"] for r in rows])]
    labels = [row["teams"] for row in rows]
    both = list(map(MultiLabelBinarizer().fit(labels + answers).transform, (labels, answers)))
    f1 = {f"{mean}_f1": metrics.f1_score(*both, average=mean) for mean in ("micro", "macro")}
    return pytest.approx(f1 | {"accuracy": metrics.accuracy_score(*both)})


def headline(scores):
    return {key: scores[key] for key in ("micro_f1", "macro_f1", "accuracy")}


def test_the_first_night_is_pushed_with_the_served_models_scores(nights):
    test = nights.first["test"]
    assert nights.first["pushed"] and test["micro_f1"] > 0.9
    assert headline(test) == by_scikit_learn(nights.workspace, nights.test)
    assert test["classes"][MARKUP]["f1"] == 0
    assert test["class_calibration_error"] < 0.1
    assert list(nights.first["thresholds"]) == sorted(TOPICS)
    card = Classifier(nights.workspace).card
    assert headline(card["scores"]["test"]) == headline(test)


def test_the_second_is_rejected_and_its_broken_class_named(nights):
    assert nights.second["verdict"] == "rejected"
    failed = {c["name"]: c["message"] for c in nights.second["checks"] if not c["passed"]}
    assert "A micro-F1 of" in failed["test_no_worse_than_in_service"]
    assert "'outage'" in failed.get("test_class_precision", failed.get("test_class_recall"))


def test_evaluate_and_the_history_show_sets_and_never_their_packed_form(nights, textmill, tmp_path):
    rows = tagged_tickets(200, seed=2, noise=0.1)
    evaluate = ("evaluate", write_jsonl(tmp_path / "new.jsonl", rows))
    commands = [(*evaluate, "--json"), evaluate, ("runs",), ("report",)]
    shown = [textmill(*each, "--workspace", nights.workspace)[1] for each in commands]
    [result] = json.loads(shown[0])
    assert (result["version"], result["rows"]) == (1, 200)
    assert headline(result) == by_scikit_learn(nights.workspace, rows)
    assert all("micro-F1" in output for output in shown[1:])

    files = [*nights.workspace.glob("runs/0*/*.*"), *nights.workspace.glob("serving/1/*/*.json")]
    for text in [*shown, *(file.read_text() for file in [*files, Path(result["report"])])]:
        assert not any(form in text for form in ("\x1f", "u001f", "x1f"))


def test_suspects_are_listed_with_no_estimate_of_wrong_labels(nights, textmill):
    found = nights.second["review"]["suspects"]
    assert found["estimated_wrong"] is None
    assert (found["checked"], found["listed"]) == (1000, 200)
    terminal = textmill("report", "--workspace", nights.workspace)[1]
    assert "the 200 most doubtful are in" in terminal
    for shown in (terminal, (nights.workspace / "runs/latest/report.html").read_text()):
        assert "1,000 labels were checked" in shown and "seem wrong" not in shown


def test_the_report_shows_each_class_in_place_of_a_matrix(nights, browser):  # noqa: F811
    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return browser.execute_script(script, selector)

    test = nights.second["test"]
    with as_phone(browser):
        browser.get((nights.workspace / "runs/latest/report.html").as_uri())
        assert hidden_sideways(browser, "html, header, section, .scroll, .number") == []
    assert texts(".figures b")[:3] == [f"{score:.1%}" for score in headline(test).values()]
    outage = test["classes"]["outage"]
    counts = [outage["found"], outage["rows"] - outage["found"], outage["wrongly_added"]]
    threshold = f"{nights.second['thresholds']['outage']:.2f}"
    assert texts("#classes tr:nth-child(2) td")[:5] == ["outage", threshold, *map(str, counts)]
    assert MARKUP in texts("#classes td.name")
    assert "outage" in texts("#flips .differs")
    assert set(texts("#mistakes .word, #suspects .word")) <= {*TOPICS, MARKUP}
    assert texts("#confusion, td > i:not([style])") == []
