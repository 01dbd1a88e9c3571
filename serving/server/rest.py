"""TF Serving's REST API, after its model_servers/http_rest_api_handler.cc."""

import re
from typing import Any
from urllib.parse import unquote

from .. import contract
from . import bodies
from .errors import Refusal
from .model import Model, in_turn
from .watcher import Watcher

_WHICH = r"(?:/versions/(?P<version>[0-9]+)|/labels/(?P<label>[^/:]+))?"
_ROUTES = {
    "POST": re.compile(
        rf"(?i:/v1/models/(?P<name>[^/:]+){_WHICH}):(?P<verb>classify|regress|predict)"
    ),
    "GET": re.compile(rf"(?i:/v1/models(?:/(?P<name>[^/:]+))?{_WHICH})(?:/(?P<verb>metadata))?"),
}
_SIGNATURES = (contract.PREDICT_SIGNATURE, contract.CLASSIFY_SIGNATURE, contract.LOGITS_SIGNATURE)


async def answer(watcher: Watcher, method: str, path: str, body: bytes) -> dict[str, Any]:
    route = _ROUTES[method].fullmatch(path) if method in _ROUTES else None
    if not route:
        raise Refusal(f"Malformed request: {method} {path}")
    if not route["name"]:
        raise Refusal("Missing model name in request.")
    name, version = unquote(route["name"]), _version(route["version"])
    if not route["verb"]:
        return _status(watcher, name, version)
    if route["label"]:
        raise Refusal(f"Unrecognized servable version label: {unquote(route['label'])}")
    model = watcher.model
    if name != contract.MODEL_NAME or version not in (None, model.version):
        wanted = f"Latest({name})" if version is None else f"Specific({name}, {version})"
        raise Refusal(f"Servable not found for request: {wanted}", 404)
    if route["verb"] == "metadata":
        return {
            "model_spec": {"name": name, "signature_name": "", "version": str(model.version)},
            "metadata": {"signature_def": {"signature_def": model.signatures}},
        }
    document = bodies.parse(body)
    if route["verb"] == "predict":
        return await _predict(model, document)
    return await _classify(model, document, route["verb"])


def _version(digits: str | None) -> int | None:
    if digits is None:
        return None
    if len(digits) > 100 or int(digits) >= 2**63:
        raise Refusal(f"Failed to convert version: {digits} to numeric.")
    return int(digits)


def _status(watcher: Watcher, name: str, version: int | None) -> dict[str, Any]:
    statuses = watcher.statuses() if name == contract.MODEL_NAME else []
    if version is not None:
        statuses = [status for status in statuses if status["version"] == str(version)]
    if not statuses:
        missing = "any versions" if version is None else f"version {version}"
        raise Refusal(f"Could not find {missing} of model {name}", 404)
    return {"model_version_status": statuses}


async def _predict(model: Model, document: bodies.Document) -> dict[str, Any]:
    signature = bodies.signature_of(document)
    if signature not in _SIGNATURES:
        raise Refusal(f'Serving signature name: "{signature}" not found in signature def')
    [name] = model.signatures[signature]["inputs"]
    values = bodies.predict_input(document, name)
    if signature == contract.LOGITS_SIGNATURE:
        # A single output loses its name, in rows and in columns.
        logits = list(await in_turn(model.classifier.logits, values))
        return {"outputs" if "inputs" in document else "predictions": logits}
    classes = model.classifier.classes
    # Scores stay float32, which orjson writes with no more digits than they hold.
    outputs: dict[str, list[Any]] = {"classes": [classes] * len(values)}
    if signature == contract.CLASSIFY_SIGNATURE:
        texts = [bodies.text_of_example(value) for value in values]
        outputs["scores"] = list(await model.probabilities(texts))
    else:
        scores = await model.probabilities(values)
        outputs = {
            "label": [classes[best] for best in scores.argmax(1)],
            "confidence": list(scores.max(1)),
            "probabilities": list(scores),
            **outputs,
        }
    if "inputs" in document:
        return {"outputs": outputs}
    rows = zip(*outputs.values(), strict=True)
    return {"predictions": [dict(zip(outputs, row, strict=True)) for row in rows]}


async def _classify(model: Model, document: bodies.Document, verb: str) -> dict[str, Any]:
    """`:regress` takes the same request, and no signature of a classifier fits it."""
    signature = bodies.signature_of(document)
    texts = bodies.classify_input(document)
    if signature not in _SIGNATURES:
        raise Refusal(f"No signature was found with the name: {signature}")
    if verb == "regress":
        raise Refusal("Expected one output Tensor.")
    if signature != contract.CLASSIFY_SIGNATURE:
        raise Refusal(
            f"Expected one or two output Tensors, found "
            f"{len(model.signatures[signature]['outputs'])}. "
            f'Add "signature_name": "{contract.CLASSIFY_SIGNATURE}" to the request.'
        )
    scores = await model.probabilities(texts)
    return {"results": [list(zip(model.classifier.classes, row, strict=True)) for row in scores]}
