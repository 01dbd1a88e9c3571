"""Writes the SavedModel: from raw text to the answer."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import tensorflow as tf
from etils import epath
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import prediction_log_pb2

from ..modules.data.manifest import digest
from ..modules.evaluation.card import Goal, ModelCard
from ..modules.label_sets import TaskName
from ..modules.models import Family
from ..modules.models.predictor import Predictor, Texts
from ..modules.models.sureness import SureRule
from ..modules.tasks.task import Decision
from ..modules.text.transform_graph import let_inline
from . import contract

# Made up, since the folder may be shared. One is not ASCII, to warm that path too.
_WARM_UP_TEXTS = ["A text to warm up with.", "Ça va très bien 😀", ""]


class Trained(NamedTuple):
    family: Family
    seed: int
    goal: Goal
    task: TaskName
    classes: list[str]
    predictor: Predictor
    decision: Decision
    sure: SureRule


def export(trained: Trained, folder: epath.Path) -> None:
    predictor = trained.predictor
    model = tf.Module()
    model.state = [predictor.graph.saved, *predictor.variables, *predictor.resources]
    tf.saved_model.save(model, str(folder), _signatures(trained))
    _amend(folder)

    (folder / contract.WARM_UP).parent.mkdir(exist_ok=True)
    with tf.io.TFRecordWriter(str(folder / contract.WARM_UP)) as writer:
        for request in _warm_up_requests():
            writer.write(request.SerializeToString())
    (folder / contract.CARD).write_text(json.dumps(_card(trained), indent=1))


def _signatures(trained: Trained) -> dict[str, Any]:
    classes, predictor, sure = trained.classes, trained.predictor, trained.sure

    def taking(name: str) -> Any:
        return tf.function(
            input_signature=[tf.TensorSpec([None], tf.string, name)], autograph=False
        )

    # What a signature does not give of this is pruned from it when it is loaded.
    @taking(contract.TEXT)
    def everything(text: tf.Tensor) -> dict[str, tf.Tensor]:
        texts = Texts(text, predictor.graph)
        logits = tf.ensure_shape(predictor.logits(texts), [None, len(classes)])
        answer = trained.decision(logits, classes)
        return answer | {
            "sure": sure(trained.decision.evidence(logits), answer["confidence"], texts.tokens),
            "classes": tf.tile([classes], [tf.size(text), 1]),
            "logits": logits,
        }

    @taking(contract.TEXT)
    def predict(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return {name: output for name, output in everything(text).items() if name != "logits"}

    @taking(contract.TEXT)
    def raw_scores(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"logits": everything(text)["logits"]}

    @taking("inputs")
    def classify(inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        features = tf.io.parse_example(
            inputs, {contract.TEXT: tf.io.FixedLenFeature([], tf.string)}
        )
        answer = everything(features[contract.TEXT])
        return {"classes": answer["classes"], "scores": answer["probabilities"]}

    @taking(contract.TEXT)
    def familiarity(text: tf.Tensor) -> dict[str, tf.Tensor]:
        return sure.familiarity(predictor.graph(text))

    return {
        contract.PREDICT_SIGNATURE: predict,
        contract.CLASSIFY_SIGNATURE: classify,
        contract.LOGITS_SIGNATURE: raw_scores,
        contract.FAMILIARITY_SIGNATURE: familiarity,
    }


def _card(trained: Trained) -> ModelCard:
    family, seed, goal, task, classes, predictor, decision, sure = trained
    settings = family.model_dump(mode="json")
    return {
        "format": contract.CARD_FORMAT,
        # Equal for two exports that answer alike, whichever run made them.
        "fingerprint": digest(classes, settings, decision, sure, predictor.fingerprint),
        "model": family.name,
        "settings": settings,
        "seed": seed,
        "classes": classes,
        "goal": goal,
        "task": task,
        **decision.card,  # type: ignore[typeddict-item]
        "encoders": predictor.encoders,
        "sure": {
            "precision": sure.precision,
            "least_confidence": sure.least_confidence,
            "held_out_rows": sure.held_out_rows,
        },
    }


def _amend(folder: epath.Path) -> None:
    path = folder / "saved_model.pb"
    saved = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    let_inline(saved.meta_graphs[0].graph_def.library)
    # TensorFlow 2 marks each signature `predict`, which a strict TF Serving will not classify.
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
