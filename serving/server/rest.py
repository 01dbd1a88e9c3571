"""TF Serving's REST API, after its model_servers/http_rest_api_handler.cc."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

from .. import contract
from . import bodies, examples, sizes
from .batcher import Outputs
from .errors import Refusal
from .model import Model
from .watcher import Watcher

_WHICH = r"(?:/versions/(?P<version>[0-9]+)|/labels/(?P<label>[^/:]+))?"
_ROUTES = {
    "POST": re.compile(
        rf"(?i:/v1/models/(?P<name>[^/:]+){_WHICH}):(?P<verb>classify|regress|predict)"
    ),
    "GET": re.compile(rf"(?i:/v1/models(?:/(?P<name>[^/:]+))?{_WHICH})(?:/(?P<verb>metadata))?"),
}


class Route(NamedTuple):
    # predict, classify, regress, metadata or status.
    verb: str
    name: str
    version: int | None


class Question(NamedTuple):
    signature: str
    texts: list[sizes.Text]
    # The key of the answer, which says how it is laid out: predictions, outputs or results.
    layout: str


def route_of(method: str, path: str) -> Route:
    route = _ROUTES[method].fullmatch(path) if method in _ROUTES else None
    if not route:
        raise Refusal(f"Malformed request: {method} {path}")
    if not route["name"]:
        raise Refusal("Missing model name in request.")
    if route["verb"] and route["label"]:
        raise Refusal(f"Unrecognized servable version label: {unquote(route['label'])}")
    return Route(route["verb"] or "status", unquote(route["name"]), _version(route["version"]))


def _version(digits: str | None) -> int | None:
    if digits is None:
        return None
    if len(digits) > 100 or int(digits) >= 2**63:
        raise Refusal(f"Failed to convert version: {digits} to numeric.")
    return int(digits)


def model_at(watcher: Watcher, route: Route) -> Model:
    model, (_, name, version) = watcher.model, route
    if name != contract.MODEL_NAME or version not in (None, model.version):
        wanted = f"Latest({name})" if version is None else f"Specific({name}, {version})"
        raise Refusal(f"Servable not found for request: {wanted}", 404)
    return model


def status(watcher: Watcher, route: Route) -> dict[str, Any]:
    _, name, version = route
    statuses = watcher.statuses() if name == contract.MODEL_NAME else []
    if version is not None:
        statuses = [status for status in statuses if status["version"] == str(version)]
    if not statuses:
        missing = "any versions" if version is None else f"version {version}"
        raise Refusal(f"Could not find {missing} of model {name}", 404)
    return {"model_version_status": statuses}


def metadata(model: Model) -> dict[str, Any]:
    spec = {"name": contract.MODEL_NAME, "signature_name": "", "version": str(model.version)}
    return {"model_spec": spec, "metadata": {"signature_def": {"signature_def": model.signatures}}}


def question_in(model: Model, verb: str, body: bytes) -> Question:
    document = bodies.parse(body)
    question = _predict(model, document) if verb == "predict" else _classify(model, document, verb)
    sizes.check(question.texts, model.text_limit)
    return question


def answer_to(question: Question, outputs: Outputs) -> dict[str, Any]:
    """Whatever has a row for each text is an iterator, so that it can be written in pieces."""
    content: Any
    if question.layout == "results":
        rows = zip(outputs["classes"], outputs["scores"], strict=True)
        content = (list(zip(names, scores, strict=True)) for names, scores in rows)
    elif len(outputs) == 1:  # A single output loses its name, in rows and in columns.
        [content] = map(iter, outputs.values())
    elif question.layout == "outputs":
        content = {name: iter(column) for name, column in outputs.items()}
    else:
        rows = zip(*outputs.values(), strict=True)
        content = (dict(zip(outputs, row, strict=True)) for row in rows)
    return {question.layout: content}


def _predict(model: Model, document: bodies.Document) -> Question:
    signature = bodies.signature_of(document)
    if not model.serves(signature):
        raise Refusal(f'Serving signature name: "{signature}" not found in signature def')
    [name] = model.signatures[signature]["inputs"]
    texts = bodies.predict_input(document, name)
    if signature == contract.CLASSIFY_SIGNATURE:
        texts = list(map(examples.text_of, texts))
    return Question(signature, texts, "outputs" if "inputs" in document else "predictions")


def _classify(model: Model, document: bodies.Document, verb: str) -> Question:
    """`:regress` takes the same request, and no signature of a classifier fits it."""
    signature = bodies.signature_of(document)
    texts = bodies.classify_input(document)
    if not model.serves(signature):
        raise Refusal(f"No signature was found with the name: {signature}")
    if verb == "regress":
        raise Refusal("Expected one output Tensor.")
    if signature != contract.CLASSIFY_SIGNATURE:
        raise Refusal(
            f"Expected one or two output Tensors, found "
            f"{len(model.signatures[signature]['outputs'])}. "
            f'Add "signature_name": "{contract.CLASSIFY_SIGNATURE}" to the request.'
        )
    return Question(signature, texts, "results")
