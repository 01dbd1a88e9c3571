"""A BERT-type encoder, from raw texts to a few vectors for each, in TensorFlow's core ops."""

from functools import lru_cache
from typing import Any, NamedTuple

import tensorflow as tf

from ...errors import InputError
from ...threads import loaded_once
from . import hub, weights
from .pieces import PieceTokeniser
from .reading import Reading
from .weights import Affine, Layer

# The layers whose output is pooled, counted from the last. The earlier ones still hold the
# grammar and word forms that training for similarity takes out of the last.
_TAPS = (4, 2, 0)
# Few enough pieces at a time that their activations stay in the processor's cache.
_CHUNK_PIECES = 512
# A piece is far shorter, so this many characters for each fill the model.
_CHARACTERS_A_PIECE = 16
# A phone's quotes must not change an answer, nor an emoji make the word that it touches unknown.
_TYPOGRAPHY = {"[‘’]": "'", "[“”]": '"', r"[\x{1f000}-\x{1faff}\p{So}]+": r" \0 "}


class _Layout(NamedTuple):
    """Dense layers see only real pieces, in one list. Attention sees them padded, by text."""

    # For each text and position, the piece's place in the list.
    places: tf.Tensor
    # What is added to every layer's attention scores, which hides the padding.
    bias: tf.Tensor
    # For each piece of the list: its text and position.
    pieces: tf.Tensor


class Transformer:
    def __init__(
        self, pretrained: hub.Pretrained, reading: Reading, *, own_weights: bool = False
    ) -> None:
        """Unless it has `own_weights`, it shares them with others and must not be trained."""
        try:
            self._shape = weights.shape_of(pretrained.read(hub.CONFIG))
            whole = _load(pretrained) if own_weights else _load_once(pretrained)
            self.most_pieces = min(reading.pieces, whole.positions.shape[0])
            self.tokeniser = _tokeniser(pretrained, self.most_pieces)
        except (InputError, KeyError) as error:
            cause = f"its files lack {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"The encoder {pretrained.name} cannot be used: {cause}. textmill runs BERT, "
                "DistilBERT, MPNet and XLM-RoBERTa models."
            ) from error
        self.weights = whole._replace(layers=whole.layers[: reading.layers])
        depth = len(self.weights.layers)
        self._pooling = pretrained.pooling if depth == len(whole.layers) else "mean"
        self._prefix = pretrained.prefix if reading.prefix is None else reading.prefix
        # By how many layers have run.
        self._taps = [depth - back for back in _TAPS if back < depth] or [0]
        self.vector_shape = (len(self._taps), self.weights.positions.shape[1])
        # Each is traced once, however many layers and callers there are.
        self._layer = tf.function(self._run_layer, autograph=False)
        texts = [tf.TensorSpec([None], tf.string)]
        self.ids = tf.function(self._ids, texts, autograph=False)
        self.embed = tf.function(self._embed, texts, autograph=False)

    @property
    def variables(self) -> list[tf.Variable]:
        return [each for each in tf.nest.flatten(self.weights) if each is not None]

    @property
    def work(self) -> int:
        return sum(each.shape.num_elements() for each in tf.nest.flatten(self.weights.layers))

    def vectors(self, ids: tf.RaggedTensor) -> tf.Tensor:
        """Texts x tapped layers x width. The last is the model's own embedding of the text."""
        layout = self._layout(ids)
        states = tf.cast(tf.gather(self.weights.pieces, ids.values), tf.float32)
        states += tf.gather(self.weights.positions, layout.pieces[:, 1])
        states = self._normalise(states, self.weights.input_norm)
        outputs = [states]
        for layer in self.weights.layers:
            values = tf.nest.map_structure(tf.convert_to_tensor, layer)
            outputs.append(self._layer(outputs[-1], layout, values))
        *earlier, last = (outputs[tap] for tap in self._taps)
        pooled = [_pool(states, layout, "mean") for states in earlier]
        return tf.stack([*pooled, _pool(last, layout, self._pooling)], 1)

    def _layout(self, ids: tf.RaggedTensor) -> _Layout:
        is_real = tf.sequence_mask(ids.row_lengths())
        positions = tf.range(tf.shape(is_real)[1])
        bias = tf.where(is_real, 0.0, -1e9)[:, tf.newaxis, tf.newaxis]
        if (by_offset := self.weights.by_offset) is not None:
            offsets = positions - positions[:, tf.newaxis] + by_offset.shape[0] // 2
            bias += tf.transpose(tf.gather(by_offset, offsets), [2, 0, 1])
        places = tf.where(is_real, ids.row_starts()[:, tf.newaxis] + positions, 0)
        return _Layout(places, bias, tf.where(is_real))

    def _ids(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = self._start_of(texts)
        for pattern, replacement in _TYPOGRAPHY.items():
            texts = tf.strings.regex_replace(texts, pattern, replacement)
        return self.tokeniser(self._prefix + texts)

    def _start_of(self, texts: tf.Tensor) -> tf.Tensor:
        characters = self.most_pieces * _CHARACTERS_A_PIECE
        # By bytes first, so that a long text costs nothing more. Bad bytes are replaced.
        start = tf.strings.unicode_transcode(
            tf.strings.substr(texts, 0, 4 * characters), "UTF-8", "UTF-8"
        )
        return tf.strings.substr(start, 0, characters, unit="UTF8_CHAR")

    def _embed(self, texts: tf.Tensor) -> tf.Tensor:
        """Runs texts of like length together, and those that start alike only once."""
        distinct, which = tf.unique(self._start_of(texts))
        ids = self.ids(distinct)
        order = tf.argsort(ids.row_lengths(), stable=True)
        ids = tf.gather(ids, order)

        def run_chunk(first: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, Any]:
            limit = ids.row_splits[first] + max(_CHUNK_PIECES, self.most_pieces)
            end = tf.searchsorted(ids.row_splits, [limit], side="right")[0] - 1
            return end, done.write(done.size(), self.vectors(ids[first:end]))

        done = tf.TensorArray(
            tf.float32, 0, True, infer_shape=False, element_shape=[None, *self.vector_shape]
        )
        _, done = tf.while_loop(
            lambda first, _: first < tf.size(distinct), run_chunk, (0, done), parallel_iterations=1
        )
        return tf.gather(done.concat(), tf.gather(tf.math.invert_permutation(order), which))

    def _run_layer(self, states: tf.Tensor, layout: _Layout, layer: Layer) -> tf.Tensor:
        attended = _dense(self._attend(_dense(states, layer.attention), layout), layer.attended)
        states = self._normalise(states + attended, layer.attended_norm)
        changes = _dense(tf.nn.gelu(_dense(states, layer.expand)), layer.contract)
        return self._normalise(states + changes, layer.output_norm)

    def _attend(self, projected: tf.Tensor, layout: _Layout) -> tf.Tensor:
        heads, width = self._shape.heads, self.vector_shape[1]
        size = width // heads
        # A row for each piece, part and head. Gathering them pads and transposes in one copy.
        rows = tf.reshape(projected, [-1, size])
        wanted = layout.places[:, tf.newaxis] * (3 * heads) + tf.range(heads)[:, tf.newaxis]
        queries, keys, values = (tf.gather(rows, wanted + part * heads) for part in range(3))
        scores = tf.matmul(queries, keys, transpose_b=True) * size**-0.5 + layout.bias
        mixed = tf.transpose(tf.nn.softmax(scores) @ values, [0, 2, 1, 3])
        return tf.reshape(tf.gather_nd(mixed, layout.pieces), [-1, width])

    def _normalise(self, states: tf.Tensor, norm: Affine) -> tf.Tensor:
        centred = states - tf.reduce_mean(states, -1, keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), -1, keepdims=True)
        return centred * tf.math.rsqrt(variance + self._shape.epsilon) * norm.weight + norm.bias


@loaded_once(4)
def frozen(pretrained: hub.Pretrained, reading: Reading) -> Transformer:
    """One for all the steps of a process."""
    return Transformer(pretrained, reading)


def _load(pretrained: hub.Pretrained) -> weights.Weights:
    return weights.load(pretrained.folder / hub.WEIGHTS, pretrained.read(hub.CONFIG))


_load_once = lru_cache(maxsize=3)(_load)


@lru_cache(maxsize=3)
def _tokeniser(pretrained: hub.Pretrained, most_pieces: int) -> PieceTokeniser:
    description = pretrained.read(hub.TOKENISER)
    return PieceTokeniser(description, most=most_pieces, lower_case=pretrained.lower_cases)


def _dense(inputs: tf.Tensor, layer: Affine) -> tf.Tensor:
    return tf.nn.bias_add(inputs @ layer.weight, layer.bias)


def _pool(states: tf.Tensor, layout: _Layout, pooling: str) -> tf.Tensor:
    if pooling == "cls":
        return tf.gather(states, layout.places[:, 0])
    reduce = tf.math.segment_max if pooling == "max" else tf.math.segment_mean
    return reduce(states, layout.pieces[:, 0])
