"""What Transform saves: the graph from raw text to ids, and the words that the ids stand for."""

from functools import cached_property
from typing import Any

import tensorflow as tf
from etils import epath
from tensorflow.core.framework.function_pb2 import FunctionDefLibrary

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
        rows, positions = tf.unstack(encoded[IDS].indices, 2, axis=1)
        return Tokens(encoded[IDS].values, rows, positions, encoded[TEXT])


def let_inline(library: FunctionDefLibrary) -> None:
    """Lets TensorFlow merge Transform's function into an exported model's graph.

    TFT prunes that function, which drops its table look-up from its list of side effects. Grappler
    then refuses to inline it, and the call slows both loading and each request.
    """
    for function in library.function:
        if not function.control_ret:
            for node in function.node_def:
                if node.op == "LookupTableFindV2":
                    function.signature.control_output.append(node.name)
                    function.control_ret[node.name] = node.name
