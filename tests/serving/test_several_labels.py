"""A model that gives several labels, through each way of asking it."""

import csv
import json
import pickle

import pytest
from made_up import tagged_tickets, write_jsonl
from server_in_process import with_server
from servers import serving_folder
from textmill.modules.label_sets import NO_CLASS, packed
from textmill.serving import Classifier, MultiLabelPrediction, classifier
from textmill.serving.server.model import Model

LOGIN = 'login, "sso"'
TEXTS = ["a refund after the crash", "hello", "my password", "refund password crash"]
LABELS = [["outage", "billing"], [], [LOGIN], ["outage", LOGIN, "billing"]]


@pytest.fixture(scope="module")
def model(tagging_folder):
    return Classifier(tagging_folder)


def test_answers_are_packed_labels(model):
    labels, confidence, sure = model.answers(TEXTS)
    assert labels.tolist() == [packed(each) for each in LABELS]
    assert (labels[1], labels[2]) == (NO_CLASS, LOGIN)
    assert sure.tolist() == (confidence >= 0.85).tolist() == [False, True, True, False]
    assert [len(part) for part in model.answers([])] == [0, 0, 0]


def test_a_prediction_lists_its_labels_in_the_graphs_order(model, monkeypatch):
    monkeypatch.setattr(classifier, "BATCH_ROWS", 3)
    predictions = model.predict(TEXTS)
    in_graph = [list(filter(None, row)) for row in model.outputs(TEXTS)["labels"]]
    assert [each.labels for each in predictions] == in_graph == LABELS
    assert [each.sure for each in predictions] == [False, True, True, False]
    text, labels, confidence = one = model.predict("my password")
    assert isinstance(one, MultiLabelPrediction)
    assert (text, labels, confidence) == ("my password", [LOGIN], pytest.approx(0.8644, abs=1e-4))
    assert repr(pickle.loads(pickle.dumps(one))).endswith(f"confidence={confidence}, sure=True)")


@pytest.fixture
def predict(textmill, tagging_folder):
    def call(*arguments):
        status, output, errors = textmill("predict", *arguments, "--workspace", tagging_folder)
        assert status == 0, errors
        return output

    return call


def test_each_given_class_is_explained_by_its_own_words(model):
    explanation = model.explain(TEXTS[0])
    assert explanation.labels == LABELS[0]
    assert [(reason.label, reason.given) for reason in explanation.reasons] == [
        ("outage", True),
        ("billing", True),
    ]
    shares = [{w.word: w.share for w in each.words if w.share} for each in explanation.reasons]
    assert shares == [{"crash": 1}, {"refund": 1}]
    assert explanation.reasons[1].probability == pytest.approx(0.8808, abs=1e-4)


@pytest.mark.parametrize("text", ["hello", ""])
def test_where_no_class_is_given_the_likeliest_is_explained(model, text):
    explanation = model.explain(text)
    assert explanation.labels == []
    assert [(each.label, each.given) for each in explanation.reasons] == [("billing", False)]


def test_the_terminal_lists_the_labels_and_the_words_for_each(predict):
    lines = [" ".join(line.split()) for line in predict(*TEXTS[:2], "--explain").splitlines()]
    assert lines == [
        "outage + billing 82.4% a refund after the crash (not sure)",
        "outage: crash +100%, a +0%, refund +0%, after +0%, the +0%",
        "billing: refund +100%, a +0%, after +0%, the +0%, crash +0%",
        "(no class) 86.4% hello",
        "billing (not given): hello +0%",
    ]


def test_json_has_a_list_of_labels(predict):
    answers = json.loads(predict(*TEXTS, "--json"))
    assert [answer["labels"] for answer in answers] == LABELS
    assert list(answers[0]) == ["text", "labels", "confidence", "sure"]
    [explained] = json.loads(predict(TEXTS[2], "--json", "--explain"))
    [reason] = explained.pop("reasons")
    assert explained == answers[2]
    assert (reason["label"], reason["words"][1]["share"]) == (LOGIN, 1)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv"])
def test_a_file_holds_the_labels_as_a_list(predict, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    predict(*TEXTS, "--explain", "--output", path)
    lines = path.read_text().splitlines()
    if suffix == "jsonl":
        rows = list(map(json.loads, lines))
        labels = [row["predicted_labels"] for row in rows]
    else:
        rows = list(csv.DictReader(lines, delimiter="," if suffix == "csv" else "\t"))
        labels = [json.loads(row["predicted_labels"]) for row in rows]
    assert labels == LABELS
    assert list(rows[0]) == ["text", "predicted_labels", "confidence", "explanation", "sure"]
    assert "; billing: refund +100%" in rows[0]["explanation"]


def test_the_server_explains_and_counts_each_class(tagging_folder):
    async def scenario(client):
        await client.post({"instances": TEXTS})
        return (await client.post({"text": TEXTS[0]}, "/explain"))[1], await client.metrics()

    explained, metrics = with_server(Model(1, tagging_folder), scenario)
    assert explained["labels"] == [each["label"] for each in explained["reasons"]] == LABELS[0]
    assert explained["chosen"] == [True, False, True]
    assert sorted(line for line in metrics.splitlines() if "textmill_answers_total{" in line) == [
        f'textmill_answers_total{{label={json.dumps(name)},version="1"}} 2.0'
        for name in ("billing", LOGIN, "outage")
    ]


@pytest.fixture
def in_service(pushed, tmp_path):
    """A trained model, as the option that names its workspace."""
    return "--workspace", serving_folder(tmp_path, pushed("svm/tags").folder).parent


def test_a_csv_file_of_answers_reads_back_as_the_same_labels(textmill, in_service, tmp_path):
    data, answered = (
        write_jsonl(tmp_path / "in.jsonl", tagged_tickets(60, seed=7)),
        tmp_path / "a.csv",
    )
    assert textmill("predict", "--input", data, "--output", answered, *in_service)[0] == 0
    output = textmill("evaluate", answered, "--label", "predicted_labels", "--json", *in_service)[1]
    [result] = json.loads(output)
    assert (result["rows"], result["exact_match"]) == (60, 1)


def test_drift_finds_that_texts_get_more_classes(textmill, in_service, tmp_path):
    rows = tagged_tickets(400, seed=7)
    assert textmill("drift", write_jsonl(tmp_path / "same.jsonl", rows), *in_service)[0] == 0
    pairs = write_jsonl(tmp_path / "pairs.jsonl", [row for row in rows if len(row["teams"]) == 2])
    status, output, _ = textmill("drift", pairs, "--json", *in_service)
    found = json.loads(output)
    assert status == 3
    assert "labels" in [measure["name"] for measure in found["measures"] if measure["drifted"]]
    assert {len(strange["labels"]) for strange in found["strangest"]} == {2}
    assert "\\u001f" not in output
