"""Every family in TensorFlow's C++ loader: a model that Python loads can still fail there."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from expected_answers import example_of
from tensorflow.core.framework.op_def_pb2 import OpList
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
from textmill.modules.label_sets import packed, unpacked
from textmill.modules.models import FAMILIES
from textmill.serving import Classifier, contract

TAGGER = "svm/tags"
MODELS = [*FAMILIES, TAGGER]
each_family = pytest.mark.parametrize("family", FAMILIES)
ODD_TEXTS = [b"", b"   ", b"!!!", b"\xff\xfe\x00", "ÉCOLE don’t 😍".encode(), b"refund " * 3000]


def graph_of(folder):
    [graph] = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
    return graph


def warm_up_requests(folder):
    """(signature, input's name, strings) for each record, as TF Serving would feed them."""
    for record in tf.data.TFRecordDataset(str(folder / contract.WARM_UP)).as_numpy_iterator():
        log = PredictionLog.FromString(record)
        request = getattr(log, log.WhichOneof("log_type")).request
        if log.HasField("predict_log"):
            [(name, tensor)] = request.inputs.items()
            assert len(tensor.tensor_shape.dim) == 1
            values = list(tensor.string_val)
        else:
            examples = request.input.example_list.examples
            name, values = "inputs", [example.SerializeToString() for example in examples]
        yield request.model_spec.signature_name, name, values


def calls_for(model):
    texts = list(model.predictions["text"])
    requests = [
        ("serving_default", "text", [text.encode() for text in texts]),
        ("classify", "inputs", [example_of(text).SerializeToString() for text in texts]),
        ("serving_default", "text", ODD_TEXTS),
        *warm_up_requests(model.folder),
    ]
    signatures = graph_of(model.folder).signature_def
    return [
        (
            signatures[signature].inputs[name].name,
            values,
            {key: output.name for key, output in signatures[signature].outputs.items()},
        )
        for signature, name, values in requests
    ]


@pytest.fixture(scope="module")
def loaded(pushed, tmp_path_factory):
    """Runs copies of the models while their workspace, data and first folders are gone."""
    away = tmp_path_factory.mktemp("away")
    jobs = {
        str(shutil.copytree(pushed(family).folder, away / family.replace("/", "-"))): calls_for(
            pushed(family)
        )
        for family in MODELS
    }
    origin = pushed("embedding").folder.parents[1]
    assert (origin / "workspace").is_dir()
    hidden = origin.rename(origin.with_name("hidden"))
    try:
        command = [sys.executable, Path(__file__).with_name("cpp_loader.py")]
        child = subprocess.run(command, input=pickle.dumps(jobs), capture_output=True, cwd=away)
    finally:
        hidden.rename(origin)
    assert child.returncode == 0, child.stderr.decode(errors="replace")
    answers, ops = pickle.loads(child.stdout)
    by_family = dict(zip(MODELS, answers.values(), strict=True))
    return by_family, {op.name for op in OpList.FromString(ops).op}


@each_family
def test_each_signature_gives_the_pipelines_predictions(loaded, pushed, family):
    predicted, classified, odd, *_ = loaded[0][family]
    table, python = pushed(family).predictions, Classifier(pushed(family).folder)
    expected = python.probabilities(list(table["text"]))
    assert predicted["label"].tolist() == table["model"].tolist()
    np.testing.assert_allclose(predicted["probabilities"], expected, atol=1e-5)
    np.testing.assert_allclose(predicted["confidence"], expected.max(1), atol=1e-5)
    np.testing.assert_allclose(classified["scores"], expected, atol=1e-5)
    for outputs in (predicted, classified):
        assert outputs["classes"].tolist() == [python.classes] * len(expected)
    assert np.isfinite(odd["probabilities"]).all()
    np.testing.assert_allclose(odd["probabilities"], python.probabilities(ODD_TEXTS), atol=1e-5)


@each_family
def test_the_warm_up_requests_run_on_both_signatures(loaded, family):
    predicted, classified = loaded[0][family][3:]
    assert len(predicted["label"]) > 0
    np.testing.assert_allclose(predicted["probabilities"].sum(1), 1, atol=1e-5)
    np.testing.assert_allclose(classified["scores"], predicted["probabilities"], atol=1e-6)


def test_several_labels_are_the_pipelines_too(loaded, pushed):
    predicted, classified, odd, warm_predicted, warm_classified = loaded[0][TAGGER]
    labels = [packed(filter(None, row)) for row in predicted["labels"]]
    assert labels == pushed(TAGGER).predictions["model"].tolist()
    assert {len(unpacked(label)) for label in labels} >= {0, 1, 2}
    np.testing.assert_allclose(classified["scores"], predicted["probabilities"], atol=1e-6)
    np.testing.assert_allclose(
        warm_classified["scores"], warm_predicted["probabilities"], atol=1e-6
    )
    assert odd["labels"].shape == (len(ODD_TEXTS), 3)
    assert np.isfinite(odd["confidence"]).all()


@pytest.mark.parametrize("family", MODELS)
def test_it_needs_only_core_ops_and_neither_xla_nor_python(loaded, pushed, family):
    graph = graph_of(pushed(family).folder).graph_def
    functions = graph.library.function
    nodes = [*graph.node, *(node for function in functions for node in function.node_def)]
    ops = {node.op for node in nodes} - {function.signature.name for function in functions}
    assert ops
    assert ops <= loaded[1]
    assert [op for op in ops if "PyFunc" in op or "Xla" in op] == []
    for part in (*nodes, *functions):
        assert not ("_XlaMustCompile" in part.attr and part.attr["_XlaMustCompile"].b)


def test_transforms_function_is_merged_into_the_graph_that_runs(pushed):
    v1, folder = tf.compat.v1, pushed("svm").folder
    with v1.Session(graph=tf.Graph()) as session:
        model = v1.saved_model.load(session, ["serve"], str(folder))
        signature, ran = model.signature_def["serving_default"], v1.RunMetadata()
        feed = {signature.inputs["text"].name: ["refund"]}
        options = v1.RunOptions(output_partition_graphs=True)
        session.run(signature.outputs["sure"].name, feed, options, ran)
    assert "StringLower" in {node.op for graph in ran.partition_graphs for node in graph.node}
