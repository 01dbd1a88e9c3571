"""The tf.Examples that the `classify` signature takes. It reads one feature, the text."""

from typing import Any

from google.protobuf.message import DecodeError

from .. import contract
from .errors import Refusal
from .sizes import Text


def serialised(text: Text) -> bytes:
    example = _example_type()()
    example.features.feature[contract.TEXT].bytes_list.value.append(_as_bytes(text))
    return example.SerializeToString()


def text_of(example: Text) -> Text:
    try:
        features = _example_type().FromString(_as_bytes(example)).features.feature
    except DecodeError as error:
        raise Refusal("Could not parse example input") from error
    return only_text(features[contract.TEXT].bytes_list.value)


def only_text(values: Any) -> Text:
    """The checks of the signature's ParseExample op, on the feature's values."""
    key = contract.TEXT
    if not values:
        raise Refusal(f"Feature: {key} (data type: string) is required but could not be found.")
    if not isinstance(values[0], str | bytes):
        raise Refusal(f"Key: {key}. Data types don't match. Expected type: string")
    if len(values) > 1:
        raise Refusal(f"Key: {key}. Can't parse serialized Example. It has {len(values)} values.")
    return values[0]


def _example_type() -> Any:
    # Only now, since it imports all of TensorFlow.
    from tensorflow.core.example.example_pb2 import Example

    return Example


def _as_bytes(text: Text) -> bytes:
    return text.encode() if isinstance(text, str) else text
