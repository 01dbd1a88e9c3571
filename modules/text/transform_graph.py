"""What Transform saves: the graph from raw text to ids, and the words that the ids stand for."""

from functools import cached_property
from typing import Any

import tensorflow as tf
from etils import epath

from ..data.manifest import TEXT
from .tokens import IDS, Tokens

# Beside the graph and not among its assets, so that no export carries it.
WORDS_FILE = "words.txt"


class TransformGraph:
    """Loaded without TFT, whose own layer takes seconds to build."""

    def __init__(self, folder: epath.PathLike) -> None:
        self._folder = epath.Path(folder)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Commonest first."""
        return tuple((self._folder / WORDS_FILE).read_bytes().decode().split("\n"))

    @cached_property
    def saved(self) -> Any:
        with tf.init_scope():
            return tf.saved_model.load(str(self._folder / "transform_fn"))

    def __call__(self, texts: tf.Tensor) -> Tokens:
        encoded = self.saved.transform_fn({TEXT: texts[:, tf.newaxis]})
        return Tokens.from_ragged(encoded[IDS], encoded[TEXT])
