"""The gRPC API, which only a real TF Serving has."""

import grpc
import pytest
import tensorflow as tf
from expected_answers import CLASSIFY, LABELS, OUTPUTS, TEXTS, assert_scores, example_of
from tensorflow_serving.apis import get_model_metadata_pb2 as metadata
from tensorflow_serving.apis.classification_pb2 import ClassificationRequest
from tensorflow_serving.apis.get_model_status_pb2 import GetModelStatusRequest
from tensorflow_serving.apis.model_service_pb2_grpc import ModelServiceStub
from tensorflow_serving.apis.predict_pb2 import PredictRequest
from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub


@pytest.fixture
def channel(real):
    with grpc.insecure_channel(real.grpc, [("grpc.enable_http_proxy", 0)]) as channel:
        yield channel


@pytest.fixture
def service(channel):
    return PredictionServiceStub(channel)


def predict(service, name="textmill", key="text"):
    inputs = {key: tf.make_tensor_proto(TEXTS)}
    return service.Predict(PredictRequest(model_spec={"name": name}, inputs=inputs), 60)


def test_predict(service, reference):
    response = predict(service)
    assert response.model_spec.version.value == 1
    assert set(response.outputs) == OUTPUTS
    assert [label.decode() for label in response.outputs["label"].string_val] == LABELS
    assert_scores(tf.make_ndarray(response.outputs["probabilities"]), reference)


def test_classify(service, reference):
    request = ClassificationRequest(model_spec={"name": "textmill", **CLASSIFY})
    request.input.example_list.examples.extend(map(example_of, TEXTS))
    rows = service.Classify(request, 60).result.classifications
    assert [found.label for found in rows[0].classes] == reference.classes
    assert_scores([[found.score for found in row.classes] for row in rows], reference)


def test_metadata(service):
    request = metadata.GetModelMetadataRequest(
        model_spec={"name": "textmill"}, metadata_field=["signature_def"]
    )
    found = metadata.SignatureDefMap()
    assert service.GetModelMetadata(request, 60).metadata["signature_def"].Unpack(found)
    assert {"serving_default", "classify"} <= set(found.signature_def)


def test_status(channel):
    request = GetModelStatusRequest(model_spec={"name": "textmill"})
    [status] = ModelServiceStub(channel).GetModelStatus(request, 60).model_version_status
    assert (status.version, status.state) == (1, status.AVAILABLE)


@pytest.mark.parametrize(
    ("mistake", "code"),
    [({"name": "other"}, "NOT_FOUND"), ({"key": "body"}, "INVALID_ARGUMENT")],
)
def test_mistakes(service, mistake, code):
    with pytest.raises(grpc.RpcError) as refusal:
        predict(service, **mistake)
    assert refusal.value.code().name == code
