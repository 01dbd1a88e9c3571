"""Reads the texts out of a request's JSON, by the rules of TF Serving's util/json_tensor.cc."""

import base64
from typing import Any

import numpy as np
import orjson

from .. import contract
from .errors import Refusal, bad_value, json_type
from .examples import only_text
from .sizes import Text

Document = dict[str, Any]
MAX_BYTES = 8 * 2**20
# An answer is far larger than an empty text, so the limit on a body's size does not bound it.
MAX_TEXTS = 10_000
# No other thread runs while JSON is parsed, and millions of tiny lists take over a second.
MAX_VALUES = 500_000


def parse(body: bytes) -> Document:
    if not body:
        raise Refusal("JSON Parse error: The document is empty")
    if len(body) > MAX_VALUES and _count_values(body) > MAX_VALUES:
        raise Refusal(f"A body takes up to {MAX_VALUES:,} JSON values. Send less at once.", 413)
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise Refusal(f"JSON Parse error: {error.msg} at offset: {error.pos}") from error
    if not isinstance(document, dict):
        raise bad_value(document, "Is not object")
    return document


def _count_values(body: bytes) -> int:
    """A value follows each comma and opening bracket that is outside the strings."""
    plain = np.frombuffer(body.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    in_string = np.logical_xor.accumulate(plain == ord('"'))
    marks = (plain == ord(",")) | (plain == ord("[")) | (plain == ord("{"))
    return int(np.count_nonzero(marks & ~in_string))


def signature_of(document: Document) -> str:
    name = document.get("signature_name", "")
    if not isinstance(name, str):
        raise bad_value(
            document, "not formatted correctly. 'signature_name' key must be a string value."
        )
    return name or contract.PREDICT_SIGNATURE


def predict_input(document: Document, name: str) -> list[Text]:
    """The string vector called `name`, from rows (`instances`) or from columns (`inputs`)."""
    if "instances" in document and "inputs" in document:
        raise bad_value(
            document,
            "Not formatted correctly expecting only one of 'inputs' or 'instances' keys to exist ",
        )
    if "inputs" in document:
        return _column(document["inputs"], name)
    if "instances" not in document:
        raise Refusal("Missing 'inputs' or 'instances' key")
    if not isinstance(document["instances"], list):
        raise bad_value(document, "Expecting 'instances' to be an list/array")
    if not document["instances"]:
        raise bad_value(document, "No values in 'instances' array")
    return _rows(_limited(document["instances"]), name)


def classify_input(document: Document) -> list[Text]:
    shared = _example(document.get("context", {})).get(contract.TEXT)
    if "examples" not in document:
        raise bad_value(
            document, "When method is classify, key 'examples' is expected and was not found"
        )
    examples = document["examples"]
    if not isinstance(examples, list):
        raise bad_value(document, "Expecting 'examples' value to be an list/array")
    if not examples:
        raise bad_value(document, "'examples' value is an empty array")
    texts = [only_text(_example(one).get(contract.TEXT, shared)) for one in _limited(examples)]
    # Every example may repeat the context's text, which the body holds only once.
    if sum(map(len, texts)) > MAX_BYTES:
        raise Refusal("With the context in each example, this request is too large.", 413)
    return texts


def _rows(rows: list[Any], name: str) -> list[Text]:
    named = _is_named(rows[0])
    texts = []
    for place, row in enumerate(rows):
        if _is_named(row) != named:
            mistake = "object but got list" if named else "value/list but got object"
            raise Refusal(f"Expecting {mistake} at item {place} of input list")
        if named and not row:
            raise Refusal(
                f"Failed to process element: {place} of 'instances' list. "
                f"JSON object: {{}} keys must be equal to: {name}"
            )
        for key, value in row.items() if named else [(name, row)]:
            try:
                if key != name:
                    raise Refusal(f"JSON object: does not have named input: {key}")
                texts.append(_string(value))
            except Refusal as error:
                where = f"{place} key: {key}" if named else place
                raise Refusal(
                    f"Failed to process element: {where} of 'instances' list. "
                    f"Error: INVALID_ARGUMENT: {error}"
                ) from error
    return texts


def _column(inputs: Any, name: str) -> list[Text]:
    if _is_named(inputs):
        if name not in inputs:
            raise Refusal(f"Missing named input: {name} in 'inputs' object.")
        inputs = inputs[name]
    if not isinstance(inputs, list):
        _string(inputs)
        raise bad_value(inputs, "is one string, and the input must be a vector of strings")
    return [_string(value) for value in _limited(inputs)]


def _string(value: Any) -> Text:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        raise bad_value(value, "is a list, and the input must be a vector of strings")
    if not isinstance(value, dict):
        raise bad_value(value, f"Type: {json_type(value)} is not of expected type: string")
    if not _is_base64(value):
        raise bad_value(value, "not formatted correctly for base64 data")
    # Abseil's decoder passes over white space, and needs no padding.
    digits = "".join(value["b64"].split())
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError as error:
        raise Refusal("Unable to base64 decode") from error


def _example(example: Any) -> dict[str, list[Any]]:
    if not isinstance(example, dict):
        raise Refusal(f"Example must be JSON object but got JSON {json_type(example)}")
    features = {}
    for name, content in example.items():
        values = content if isinstance(content, list) else [content]
        for value in values:
            if value is None or isinstance(value, list) or _is_named(value):
                raise Refusal(
                    f"Feature: {name} has element with unexpected JSON type: {json_type(value)}"
                )
        features[name] = [_string(value) if _is_base64(value) else value for value in values]
    return features


def _limited(values: list[Any]) -> list[Any]:
    if len(values) > MAX_TEXTS:
        raise Refusal(f"A request takes up to {MAX_TEXTS:,} texts, not {len(values):,}.", 413)
    return values


def _is_base64(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get("b64"), str)


def _is_named(value: Any) -> bool:
    return isinstance(value, dict) and not _is_base64(value)
