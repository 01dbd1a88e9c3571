"""Writes the SavedModel: from raw text to the answer."""

import json
from collections.abc import Iterator
from typing import Any

import tensorflow as tf
from etils import epath
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import prediction_log_pb2

from ..modules.data.manifest import digest
from ..modules.models.predictor import Predictor
from ..modules.tasks import single_label
from . import contract

# Made up, since the folder may be shared. One is not ASCII, to warm that path too.
_WARM_UP_TEXTS = ["A text to warm up with.", "Ça va très bien 😀", ""]


def export(predictor: Predictor, card: dict[str, Any], folder: epath.Path) -> None:
    """`card` holds at least `classes`; the format and the model's fingerprint are added."""
    classes = card["classes"]

    def taking(name: str) -> Any:
        return tf.function(
            input_signature=[tf.TensorSpec([None], tf.string, name)], autograph=False
        )

    @taking(contract.TEXT)
    def logits(text: tf.Tensor) -> tf.Tensor:
        return tf.ensure_shape(predictor.logits(text), [None, len(classes)])

    @taking(contract.TEXT)
    def predict(text: tf.Tensor) -> dict[str, tf.Tensor]:
        answer = single_label.decide(logits(text), classes)
        return answer | {"classes": tf.tile([classes], [tf.size(text), 1])}

    @taking(contract.TEXT)
    def raw_scores(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"logits": logits(text)}

    @taking("inputs")
    def classify(inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        features = tf.io.parse_example(
            inputs, {contract.TEXT: tf.io.FixedLenFeature([], tf.string)}
        )
        answer = predict(features[contract.TEXT])
        return {"classes": answer["classes"], "scores": answer["probabilities"]}

    model = tf.Module()
    model.state = [*predictor.variables, *predictor.resources]
    signatures = {
        contract.PREDICT_SIGNATURE: predict,
        contract.CLASSIFY_SIGNATURE: classify,
        contract.LOGITS_SIGNATURE: raw_scores,
    }
    tf.saved_model.save(model, str(folder), signatures)
    _mark_classify(folder)

    (folder / contract.WARM_UP).parent.mkdir(exist_ok=True)
    with tf.io.TFRecordWriter(str(folder / contract.WARM_UP)) as writer:
        for request in _warm_up_requests():
            writer.write(request.SerializeToString())
    identity = {
        "format": contract.CARD_FORMAT,
        # Equal for two exports that answer alike, whichever run made them.
        "fingerprint": digest(classes, card.get("settings"), predictor.fingerprint),
    }
    (folder / contract.CARD).write_text(json.dumps(identity | card, indent=1))


def _mark_classify(folder: epath.Path) -> None:
    """TensorFlow 2 marks each signature `predict`, which a strict TF Serving will not classify."""
    path = folder / "saved_model.pb"
    saved = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    signatures = saved.meta_graphs[0].signature_def
    signatures[contract.CLASSIFY_SIGNATURE].method_name = tf.saved_model.CLASSIFY_METHOD_NAME
    path.write_bytes(saved.SerializeToString(deterministic=True))


def _warm_up_requests() -> Iterator[prediction_log_pb2.PredictionLog]:
    log = prediction_log_pb2.PredictionLog()
    request = log.predict_log.request
    request.model_spec.name = contract.MODEL_NAME
    request.model_spec.signature_name = contract.PREDICT_SIGNATURE
    request.inputs[contract.TEXT].CopyFrom(tf.make_tensor_proto(_WARM_UP_TEXTS))
    yield log

    log = prediction_log_pb2.PredictionLog()
    request = log.classify_log.request
    request.model_spec.name = contract.MODEL_NAME
    request.model_spec.signature_name = contract.CLASSIFY_SIGNATURE
    for text in _WARM_UP_TEXTS:
        example = request.input.example_list.examples.add()
        example.features.feature[contract.TEXT].bytes_list.value.append(text.encode())
    yield log
