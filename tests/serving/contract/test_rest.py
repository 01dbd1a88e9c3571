"""Routes, shapes and errors of the REST API. The messages are those in TF Serving's source."""

import base64
import gzip
import json

import numpy as np
import pytest
from expected_answers import CLASSIFY, LABELS, OUTPUTS, TEXTS, assert_scores, example_of
from scipy.special import softmax


def b64(raw):
    return {"b64": base64.b64encode(raw).decode()}


ENCODED = [b64(text.encode()) for text in TEXTS]


def assert_outputs(outputs, reference):
    assert set(outputs) == OUTPUTS
    assert outputs["label"] == LABELS
    assert outputs["classes"] == [reference.classes] * len(TEXTS)
    assert_scores(outputs["probabilities"], reference)
    assert outputs["confidence"] == [max(row) for row in outputs["probabilities"]]


@pytest.mark.parametrize("path", ["", "/versions/1"])
def test_status(server, path):
    response = server.get(path)
    assert response.headers["Content-Type"] == "application/json"
    fine = {"error_code": "OK", "error_message": ""}
    assert response.json() == {
        "model_version_status": [{"version": "1", "state": "AVAILABLE", "status": fine}]
    }


@pytest.mark.parametrize("path", ["/metadata", "/versions/1/metadata"])
def test_metadata(server, path):
    answer = server.get(path).json()
    assert answer["model_spec"] == {"name": "textmill", "signature_name": "", "version": "1"}
    signatures = answer["metadata"]["signature_def"]["signature_def"]
    assert signatures["serving_default"]["inputs"] == {
        "text": {
            "dtype": "DT_STRING",
            "tensor_shape": {"dim": [{"size": "-1", "name": ""}], "unknown_rank": False},
            "name": "serving_default_text:0",
        }
    }
    assert set(signatures["serving_default"]["outputs"]) == OUTPUTS
    assert signatures["classify"]["method_name"] == "tensorflow/serving/classify"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (":predict", {"instances": TEXTS}),
        (":predict", {"instances": [{"text": text} for text in TEXTS]}),
        (":predict", {"instances": [ENCODED[0], TEXTS[1], ENCODED[2]], "signature_name": ""}),
        (":predict", {"instances": [{"text": text} for text in ENCODED]}),
        ("/versions/1:predict", {"instances": TEXTS, "signature_name": "serving_default"}),
    ],
)
def test_predict_in_rows(server, reference, path, body):
    rows = server.post(path, body).json()["predictions"]
    assert_outputs({name: [row[name] for row in rows] for name in rows[0]}, reference)


@pytest.mark.parametrize("inputs", [TEXTS, {"text": TEXTS}, ENCODED])
def test_predict_in_columns(server, reference, inputs):
    assert_outputs(server.post(":predict", {"inputs": inputs}).json()["outputs"], reference)


def test_predict_on_serialised_examples(server, reference):
    examples = [b64(example_of(text).SerializeToString()) for text in TEXTS]
    outputs = server.post(":predict", CLASSIFY | {"inputs": examples}).json()["outputs"]
    assert set(outputs) == {"classes", "scores"}
    assert_scores(outputs["scores"], reference)


@pytest.mark.parametrize(
    "body",
    [
        {"examples": [{"text": text} for text in TEXTS]},
        {"examples": [{"text": [text], "ignored": 3} for text in ENCODED]},
        {"context": {"text": TEXTS[0]}, "examples": [{}, {"text": TEXTS[1]}, {"text": TEXTS[2]}]},
    ],
)
def test_classify(server, reference, body):
    results = server.post(":classify", CLASSIFY | body).json()["results"]
    assert [[name for name, _ in row] for row in results] == [reference.classes] * len(TEXTS)
    assert_scores([[score for _, score in row] for row in results], reference)


def test_odd_texts_get_probabilities(server):
    texts = ["", "  ", "\x00", b64(b"\xff\xfe bad"), "refund " * 30_000]
    scores = server.post(":predict", {"inputs": texts}).json()["outputs"]["probabilities"]
    np.testing.assert_allclose(np.sum(scores, 1), np.ones(len(texts)), atol=1e-5)


def test_a_gzipped_body(server, reference):
    body = gzip.compress(json.dumps({"inputs": TEXTS}).encode())
    response = server.post(":predict", data=body, headers={"Content-Encoding": "gzip"})
    assert_outputs(response.json()["outputs"], reference)


@pytest.mark.parametrize(
    ("verb", "body", "message"),
    [
        ("predict", "", "JSON Parse error: The document is empty"),
        ("predict", '{"instances": [', "JSON Parse error: "),
        ("predict", ["a"], "Is not object"),
        ("predict", {}, "Missing 'inputs' or 'instances' key"),
        ("predict", {"instances": ["a"], "inputs": ["a"]}, "only one of 'inputs' or 'instances'"),
        ("predict", {"instances": "a"}, "Expecting 'instances' to be an list/array"),
        ("predict", {"instances": []}, "No values in 'instances' array"),
        ("predict", {"instances": [1]}, "1 Type: Number is not of expected type: string"),
        ("predict", {"instances": ["a", None]}, "Failed to process element: 1 of 'instances'"),
        ("predict", {"instances": [{"body": "a"}]}, "does not have named input: body"),
        ("predict", {"instances": [{}]}, "keys must be equal to: text"),
        ("predict", {"instances": [{"text": "a"}, "b"]}, "Expecting object but got list at item 1"),
        ("predict", {"instances": ["a", {"text": "b"}]}, "Expecting value/list but got object"),
        ("predict", {"instances": [{"b64": "!é"}]}, "Unable to base64 decode"),
        ("predict", {"inputs": {"body": ["a"]}}, "Missing named input: text in 'inputs' object."),
        ("predict", {"inputs": [{"text": "a"}]}, "not formatted correctly for base64 data"),
        ("predict", {"inputs": ["a"], "signature_name": 1}, "key must be a string value"),
        ("predict", {"inputs": ["a"], "signature_name": "x"}, '"x" not found in signature def'),
        ("predict", CLASSIFY | {"inputs": [""]}, "is required but could not be found"),
        ("classify", CLASSIFY, "key 'examples' is expected and was not found"),
        ("classify", CLASSIFY | {"examples": []}, "'examples' value is an empty array"),
        ("classify", CLASSIFY | {"examples": ["a"]}, "must be JSON object but got JSON String"),
        ("classify", CLASSIFY | {"examples": [{"text": None}]}, "unexpected JSON type: Null"),
        ("classify", CLASSIFY | {"examples": [{"body": "a"}]}, "is required but could not be"),
        ("classify", CLASSIFY | {"examples": [{"text": 1}]}, "Data types don't match"),
        ("classify", CLASSIFY | {"examples": [{"text": ["a", "b"]}]}, "Can't parse serialized"),
        ("classify", {"examples": [{"text": "a"}]}, "Expected one or two output Tensors, found 5"),
        ("classify", {"examples": [{"text": "a"}], "signature_name": "x"}, "No signature was"),
        ("regress", CLASSIFY | {"examples": [{"text": "a"}]}, "Expected one output Tensor."),
    ],
)
def test_a_bad_body_is_a_400_with_the_reason(server, verb, body, message):
    response = server.post(f":{verb}", data=body if isinstance(body, str) else json.dumps(body))
    assert response.status_code == 400
    assert list(response.json()) == ["error"]
    assert message in response.json()["error"]


@pytest.mark.parametrize(
    ("method", "path", "status", "message"),
    [
        ("GET", "", 400, "Missing model name in request."),
        ("GET", "/other", 404, "Could not find any versions of model other"),
        ("GET", "/textmill/versions/9", 404, "Could not find version 9 of model textmill"),
        ("GET", "/other/metadata", 404, "Servable not found for request: Latest(other)"),
        ("POST", "/other:predict", 404, "Servable not found for request: Latest(other)"),
        ("POST", "/textmill/versions/9:predict", 404, "for request: Specific(textmill, 9)"),
        ("POST", f"/textmill/versions/{2**63}:predict", 400, "Failed to convert version"),
        ("POST", "/textmill/labels/stable:predict", 400, "servable version label: stable"),
        ("POST", "/textmill:guess", 400, "Malformed request: POST /v1/models/textmill:guess"),
        ("GET", "/textmill:predict", 400, "Malformed request: GET /v1/models/textmill:predict"),
    ],
)
def test_a_bad_path(server, method, path, status, message):
    body = {"instances": ["a"]} if method == "POST" else None
    response = server.send(method, f"/v1/models{path}", json=body)
    assert response.status_code == status
    assert message in response.json()["error"]


@pytest.mark.parametrize(
    ("request_key", "key"), [("instances", "predictions"), ("inputs", "outputs")]
)
def test_logits_are_one_unnamed_output(server, request_key, key):
    texts = ["refund my invoice", "crash"]
    logits = server.post(":predict", {"signature_name": "logits", request_key: texts}).json()[key]
    rows = server.post(":predict", {"instances": texts}).json()["predictions"]
    np.testing.assert_allclose(
        softmax(logits, 1), [row["probabilities"] for row in rows], atol=1e-5
    )
