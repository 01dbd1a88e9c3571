"""A refused request. Where TF Serving refuses it too, the status and the words are its own."""

import logging
import traceback
from typing import Any

import orjson

_SHOWN = 256


class Refusal(Exception):
    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def bad_value(value: Any, complaint: str) -> Refusal:
    try:
        shown = orjson.dumps(value)[:_SHOWN].decode(errors="ignore")
    except orjson.JSONEncodeError:  # orjson reads deeper nesting than it writes.
        shown = "..."
    return Refusal(f"JSON Value: {shown} {complaint}")


def json_type(value: Any) -> str:
    if isinstance(value, bool):
        return str(value)
    names = {type(None): "Null", dict: "Object", list: "Array", str: "String"}
    return names.get(type(value), "Number")


def log_failure(error: BaseException) -> None:
    """Its type and its place. Its message is left out, since it may quote a request's text."""
    places = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("A request failed with %s:\n%s", type(error).__name__, places)
