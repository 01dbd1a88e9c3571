"""Our embeddings against a plain NumPy BERT's, and against sentence-transformers'."""

import json

import numpy as np
import pytest
import tensorflow as tf
import tiny_encoder
from made_up import tickets
from safetensors.numpy import load_file
from scipy.special import erf, softmax
from textmill.modules.errors import InputError
from textmill.modules.models.encoder import defaults, hub
from textmill.modules.models.encoder.reading import Reading
from textmill.modules.models.encoder.transformer import Transformer


def load(folder, layers=None):
    return Transformer(hub.find(str(folder)), Reading(str(folder), 128, None, layers))


def plain_states(folder, ids, first_position):
    """One text through the published equations, with no batching."""
    stored = load_file(folder / "model.safetensors")

    def dense(x, name):
        return x @ stored[f"{name}.weight"].T + stored[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * stored[f"{name}.LayerNorm.weight"] + stored[f"{name}.LayerNorm.bias"]

    x = stored["embeddings.word_embeddings.weight"][ids]
    x = x + stored["embeddings.position_embeddings.weight"][first_position:][: len(ids)]
    x = norm(x + stored["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(tiny_encoder.LAYERS)):
        parts = (dense(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value"))
        heads = zip(*(np.split(part, tiny_encoder.HEADS, 1) for part in parts), strict=True)
        mixed = np.hstack([softmax(q @ k.T / np.sqrt(q.shape[1]), 1) @ v for q, k, v in heads])
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + erf(wide / np.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x


@pytest.mark.parametrize(
    ("kind", "pooling", "pool"),
    [
        ("bert", {}, lambda x: x.mean(0)),
        ("xlm-roberta", {"pooling_mode_cls_token": True}, lambda x: x[0]),
    ],
)
def test_each_text_of_a_mixed_batch_gets_the_plain_models_embedding(tmp_path, kind, pooling, pool):
    folder = tiny_encoder.save(tmp_path, kind)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    texts = ["", "refund " * 500, *(row["body"][:n] for n, row in enumerate(tickets(90))), ""]
    model = load(folder)
    ids, ours = model.ids(tf.constant(texts)).to_list(), model.embed(tf.constant(texts))
    assert sum(map(len, ids)) > 512, "more than one chunk"
    first = 0 if kind == "bert" else 2
    theirs = [pool(plain_states(folder, row, first)) for row in ids]
    np.testing.assert_allclose(ours[:, -1], theirs, atol=3e-3)


# The first numbers of each embedding of TEXTS, scaled to length 1, by sentence-transformers 6.3.
TEXTS = ["How do I top up my card?", "Die Überweisung ist noch nicht da. 转账还没到"]
REFERENCES = {
    defaults.STRONG: [[-0.0424, 0.0797, 0.046, -0.0189], [-0.0409, 0.0884, 0.0348, -0.0189]],
    defaults.MULTILINGUAL: [[0.0211, 0.0482, -0.0333, 0.0088], [-0.0148, -0.0066, -0.012, -0.0597]],
    defaults.LARGE: [[0.0065, -0.0172, 0.0126, -0.0031], [-0.0031, 0.0103, 0.0489, 0.0694]],
    "distilbert/distilbert-base-uncased": [
        [0.0268, -0.012, 0.017, -0.0089],
        [-0.0552, -0.0108, 0.0189, -0.025],
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCES)
def test_real_encoders_give_the_reference_embeddings(real_encoder, name):
    pretrained = hub.Pretrained(name, real_encoder(name), "main")
    model = Transformer(pretrained, Reading(name, 128, None, None))
    embeddings = tf.math.l2_normalize(model.embed(tf.constant(TEXTS))[:, -1], 1)
    np.testing.assert_allclose(embeddings[:, :4], REFERENCES[name], atol=2e-4)


def test_the_prefix_is_the_models_own(tmp_path):
    plain, prompted = (tiny_encoder.save(tmp_path / name) for name in ("plain", "prompted"))
    prompts = {"prompts": {"query": "help ", "Classification": "hello "}}
    (prompted / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    expected = load(plain).ids(["hello refund"]).to_list()
    assert load(prompted).ids(["refund"]).to_list() == expected
    assert hub.Pretrained("intfloat/multilingual-e5-base", plain, "main").prefix == "query: "


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.safetensors", None, "has no model.safetensors.*Pickled weights are not read"),
        ("model.safetensors", "cut", "is damaged"),
        ("config.json", '{"model_type": "gpt2"}', "of the type gpt2"),
        ("config.json", "<html>", "is not the JSON of an encoder"),
        ("tokenizer.json", "{}", "cannot be used"),
    ],
)
def test_an_encoder_that_cannot_be_used_is_refused(tmp_path, file, content, cause):
    (tiny_encoder.save(tmp_path) / file).unlink()
    if content:
        (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=cause):
        load(tmp_path)
