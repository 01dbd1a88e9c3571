"""The graph that Transform analyses and saves."""

from typing import Any

import tensorflow as tf
import tensorflow_transform as tft

from ..data.manifest import TEXT
from . import tokeniser
from .settings import FIRST_WORD, TextSettings
from .tokens import IDS
from .vocabulary import BuildVocabulary, look_up


def preprocessing_fn(inputs: dict[str, Any], custom_config: dict[str, Any]) -> dict[str, Any]:
    """Gives the id of every word, untruncated, and the normalised text for character n-grams."""
    settings = TextSettings(**custom_config["text"])
    text = tokeniser.normalise(tf.reshape(inputs[TEXT], [-1]))
    words = tokeniser.split(text, punctuation=settings.punctuation)
    distinct, _, counts = tf.unique_with_counts(words.values, out_idx=tf.int64)
    [vocabulary] = tft.experimental.ptransform_analyzer(
        [distinct, counts, tf.shape(text)],
        BuildVocabulary(settings.vocabulary, custom_config["rows"], custom_config["words_file"]),
        output_dtypes=[tf.string],
        output_shapes=[[]],
        output_asset_default_values=[b"0\n"],
    )
    # An unknown word is looked up as -1, which the offset turns into UNKNOWN.
    ids = tft.apply_vocabulary(words.values, vocabulary, lookup_fn=look_up) + FIRST_WORD
    return {IDS: words.with_values(ids), TEXT: text}
