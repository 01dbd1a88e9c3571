"""A model that gives several labels, through each way of asking it."""

import pickle

import pytest
from textmill.modules.label_sets import NO_CLASS, packed
from textmill.serving import Classifier, MultiLabelPrediction, classifier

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
