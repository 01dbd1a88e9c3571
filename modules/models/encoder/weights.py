"""Reads a BERT-type model's config and safetensors into variables."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from safetensors import SafetensorError
from safetensors.numpy import load_file

from ...errors import InputError

# Each type, and whether it numbers its positions from after the padding's id.
_TYPES = {"bert": False, "distilbert": False, "xlm-roberta": True, "camembert": True, "mpnet": True}
# Other checkpoints' names for BERT's weights.
_RENAMES = {
    r"^(bert|distilbert|mpnet|roberta)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    r"attn\.q": "self.query",
    r"attn\.k": "self.key",
    r"attn\.v": "self.value",
    r"attn\.o": "output.dense",
    r"attention\.LayerNorm": "attention.output.LayerNorm",
}


class Affine(NamedTuple):
    """A dense layer's matrix, or a normalisation's scales; and its biases."""

    weight: tf.Variable
    bias: tf.Variable


class Layer(NamedTuple):
    # Queries, keys and values, side by side.
    attention: Affine
    attended: Affine
    attended_norm: Affine
    expand: Affine
    contract: Affine
    output_norm: Affine


class Weights(NamedTuple):
    # In half precision, since a multilingual table is most of its model.
    pieces: tf.Variable
    positions: tf.Variable
    input_norm: Affine
    layers: list[Layer]
    # MPNet's: what each head adds to its attention, for each offset from a query to a key.
    by_offset: tf.Variable | None


class Shape(NamedTuple):
    heads: int
    epsilon: float


def shape_of(config: dict[str, Any]) -> Shape:
    kind, activation = config.get("model_type"), config.get("hidden_act", config.get("activation"))
    if kind not in _TYPES:
        raise InputError(f"it is of the type {kind}")
    if activation != "gelu" or config.get("position_embedding_type", "absolute") != "absolute":
        raise InputError("its activation is not GELU, or its positions are not absolute")
    heads = config.get("num_attention_heads") or config["n_heads"]
    return Shape(heads, config.get("layer_norm_eps", 1e-12))


def load(path: Path, config: dict[str, Any]) -> Weights:
    try:
        stored = {_bert_name(name): values for name, values in load_file(path).items()}
    except SafetensorError as error:
        raise InputError(f"{path} is damaged ({error})") from error

    def affine(*names: str) -> Affine:
        parts = ([stored[f"{name}.{part}"] for name in names] for part in ("weight", "bias"))
        return Affine(*(_variable(np.concatenate(values).T) for values in parts))

    def layer(name: str) -> Layer:
        return Layer(
            affine(*(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))),
            affine(f"{name}.attention.output.dense"),
            affine(f"{name}.attention.output.LayerNorm"),
            affine(f"{name}.intermediate.dense"),
            affine(f"{name}.output.dense"),
            affine(f"{name}.output.LayerNorm"),
        )

    first = config.get("pad_token_id", 1) + 1 if _TYPES[config["model_type"]] else 0
    positions = stored["embeddings.position_embeddings.weight"][first:].astype(np.float32)
    # Every piece is of the first sentence.
    positions += stored.get("embeddings.token_type_embeddings.weight", [0])[0]
    layers = config.get("num_hidden_layers") or config["n_layers"]
    biases = stored.get("encoder.relative_attention_bias.weight")
    return Weights(
        tf.Variable(
            stored["embeddings.word_embeddings.weight"].astype(np.float16), trainable=False
        ),
        _variable(positions),
        affine("embeddings.LayerNorm"),
        [layer(f"encoder.layer.{number}") for number in range(layers)],
        None if biases is None else _variable(biases[_offset_buckets(len(positions))]),
    )


def _offset_buckets(positions: int) -> np.ndarray:
    """For the offsets from -positions to positions. Past 8, they share buckets up to 128."""
    offsets = np.arange(-positions, positions + 1)
    distances = np.abs(offsets)
    far = 8 + np.log2(np.maximum(distances, 8) / 8) * 2
    return np.where(distances < 8, distances, np.minimum(far.astype(int), 15)) + 16 * (offsets > 0)


def _bert_name(name: str) -> str:
    for theirs, ours in _RENAMES.items():
        name = re.sub(theirs, ours, name)
    return name


def _variable(values: np.ndarray) -> tf.Variable:
    return tf.Variable(np.ascontiguousarray(values, np.float32))
