"""A model that gives several labels, whose number varies, in each of the REST API's formats."""

import numpy as np
import pytest
from expected_answers import CLASSIFY
from servers import embedded_server, serving_folder, tf_serving_or_skip
from textmill.serving import Classifier

TEXTS = ["hello thanks", "please refund my invoice", "crash timeout, refund invoice 宕机"]
LABELS = [[], ["billing"], ["billing", "outage"]]
# Each output's type, and its sizes after the batch's.
OUTPUTS = {
    "labels": ("DT_STRING", ["3"]),
    "chosen": ("DT_BOOL", ["3"]),
    "probabilities": ("DT_FLOAT", ["3"]),
    "classes": ("DT_STRING", ["3"]),
    "confidence": ("DT_FLOAT", []),
    "sure": ("DT_BOOL", []),
}


@pytest.fixture(scope="module", params=["embedded", "real"])
def server(request, pushed, tmp_path_factory):
    start = embedded_server if request.param == "embedded" else tf_serving_or_skip()
    with start(serving_folder(tmp_path_factory.mktemp("tags"), pushed("svm/tags").folder)) as one:
        yield one


@pytest.fixture(scope="module")
def reference(pushed):
    return Classifier(pushed("svm/tags").folder)


def assert_outputs(outputs, reference):
    assert set(outputs) == set(OUTPUTS)
    expected, classes = reference.predict(TEXTS), reference.classes
    assert [sorted(each.labels) for each in expected] == LABELS
    assert outputs["labels"] == [[*each.labels, "", "", ""][:3] for each in expected]
    assert outputs["chosen"] == [[name in labels for name in classes] for labels in LABELS]
    assert outputs["classes"] == [classes] * len(TEXTS)
    assert outputs["sure"] == [each.sure for each in expected]
    assert outputs["confidence"] == pytest.approx([each.confidence for each in expected], abs=1e-5)
    np.testing.assert_allclose(outputs["probabilities"], reference.probabilities(TEXTS), atol=1e-5)


def test_predict_in_rows(server, reference):
    rows = server.post(":predict", {"instances": TEXTS}).json()["predictions"]
    assert_outputs({name: [row[name] for row in rows] for name in rows[0]}, reference)


def test_predict_in_columns(server, reference):
    assert_outputs(server.post(":predict", {"inputs": TEXTS}).json()["outputs"], reference)


def test_classify_gives_each_class_its_own_probability(server, reference):
    body = CLASSIFY | {"examples": [{"text": text} for text in TEXTS]}
    results = server.post(":classify", body).json()["results"]
    assert [[name for name, _ in row] for row in results] == [reference.classes] * len(TEXTS)
    scores = [[score for _, score in row] for row in results]
    np.testing.assert_allclose(scores, reference.probabilities(TEXTS), atol=1e-5)
    assert sum(scores[0]) < 0.5 < 1.5 < sum(scores[2])


def test_metadata_shows_a_row_of_one_size_for_every_text(server):
    signatures = server.get("/metadata").json()["metadata"]["signature_def"]["signature_def"]
    described = {
        name: (output["dtype"], [dim["size"] for dim in output["tensor_shape"]["dim"][1:]])
        for name, output in signatures["serving_default"]["outputs"].items()
    }
    assert described == OUTPUTS
