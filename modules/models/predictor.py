"""A trained model as ops from raw text to each class's score, with all that those ops need."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import tensorflow as tf

from ..data.manifest import digest
from ..evaluation.card import Provenance
from ..tasks.calibration import Calibration
from ..text.tokens import Tokens
from ..text.transform_graph import TransformGraph

TEXTS_SPEC = tf.TensorSpec([None], tf.string)
_BATCH_ROWS = 512


@dataclass
class Texts:
    """A batch inside a graph. However many readers it has, it is cut into words once."""

    raw: tf.Tensor
    graph: TransformGraph

    @cached_property
    def tokens(self) -> Tokens:
        return self.graph(self.raw)


@dataclass
class Predictor:
    graph: TransformGraph
    # The scores behind the probabilities, with a row for each text and a column for each class.
    logits: Callable[[Texts], tf.Tensor]
    variables: list[tf.Variable]
    # Tables and assets, which an export must hold too.
    resources: list[Any] = field(default_factory=list)
    # What else decides the answers, beside the variables and the vocabulary.
    identity: list[str] = field(default_factory=list)

    # The name, revision and licence of each pretrained encoder in it.
    encoders: list[Provenance] = field(default_factory=list)

    # How many weights each piece of a text passes through in an encoder's layers.
    work: int = 0
    # Of a blend, its word model: far quicker to ask about thousands of single words.
    first_stage: "Predictor | None" = None

    @classmethod
    def over_words(
        cls,
        graph: TransformGraph,
        logits: Callable[[Tokens], tf.Tensor],
        variables: Sequence[tf.Variable],
        tables: Sequence[Any] = (),
    ) -> "Predictor":
        """A word model, behind the graph that encoded its training rows."""
        return cls(graph, lambda texts: logits(texts.tokens), list(variables), list(tables))

    def calibrated(self, calibration: Calibration) -> "Predictor":
        return replace(self, logits=lambda texts: calibration.applied(self.logits(texts)))

    @property
    def megabytes(self) -> float:
        return sum(v.shape.num_elements() * v.dtype.size for v in self.variables) / 1e6

    @property
    def fingerprint(self) -> str:
        content = hashlib.sha256()
        for variable in self.variables:
            content.update(variable.numpy().tobytes())
        return digest(self.graph.words, self.identity, content.hexdigest())

    def score(self, texts: Iterable[str]) -> np.ndarray:
        """The logits of some texts, from outside a graph."""
        waiting = iter(texts)
        batches = iter(lambda: list(islice(waiting, _BATCH_ROWS)), [])
        return np.concatenate([self._compiled(tf.constant(batch)) for batch in batches])

    @cached_property
    def _compiled(self) -> Callable[[tf.Tensor], tf.Tensor]:
        return tf.function(
            lambda raw: self.logits(Texts(raw, self.graph)), [TEXTS_SPEC], autograph=False
        )
