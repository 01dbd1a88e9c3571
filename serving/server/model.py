"""One loaded version, which answers the requests that arrive together in one call."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..classifier import Classifier
from .bodies import Text

T = TypeVar("T")
_SMALL_TEXTS, _SMALL_CHARACTERS = 64, 32_000
# One thread, so that long jobs neither hold up short ones nor add up in memory.
_long_jobs = ThreadPoolExecutor(1, "long-job")


async def in_turn(job: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_long_jobs, job, *arguments)


class Model:
    def __init__(self, version: int, folder: Path) -> None:
        self.version = version
        self.classifier = Classifier(folder)
        self.signatures = _read_signatures(folder)
        self._waiting: list[tuple[list[Text], asyncio.Future[np.ndarray]]] = []
        # A version that loads and cannot answer must not go into service.
        scores = self._score(["A text to warm up with.", "Ça va 😀"])
        if scores.shape != (2, len(self.classifier.classes)) or not np.isfinite(scores).all():
            raise ValueError("it does not give a probability for each class of its model card")

    async def probabilities(self, texts: list[Text]) -> np.ndarray:
        if len(texts) > _SMALL_TEXTS or sum(map(len, texts)) > _SMALL_CHARACTERS:
            return await in_turn(self._score, texts)
        # Most of a small call's cost is the call. Whatever the event loop has read by its next
        # turn shares one, so a lone request waits for nothing.
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_waiting)
        answer: asyncio.Future[np.ndarray] = loop.create_future()
        self._waiting.append((texts, answer))
        return await answer

    def _answer_waiting(self) -> None:
        batch = [(texts, answer) for texts, answer in self._waiting if not answer.cancelled()]
        self._waiting = []
        self._answer(batch)

    def _answer(self, batch: list[tuple[list[Text], asyncio.Future[np.ndarray]]]) -> None:
        try:
            scores = self._score([text for texts, _ in batch for text in texts])
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
                return
            for request in batch:  # One client's text must not fail another's.
                self._answer([request])
            return
        for texts, answer in batch:
            answer.set_result(scores[: len(texts)])
            scores = scores[len(texts) :]

    def _score(self, texts: list[Any]) -> np.ndarray:
        # orjson writes only contiguous arrays.
        return np.ascontiguousarray(self.classifier.probabilities(texts))


def _read_signatures(folder: Path) -> dict[str, Any]:
    """In TF Serving's JSON, which keeps empty fields. Protobuf's option for that changes name."""
    from tensorflow.core.framework.types_pb2 import DataType
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    def described(tensor: Any) -> dict[str, Any]:
        shape = tensor.tensor_shape
        sizes = [{"size": str(dim.size), "name": dim.name} for dim in shape.dim]
        return {
            "dtype": DataType.Name(tensor.dtype),
            "tensor_shape": {"dim": sizes, "unknown_rank": shape.unknown_rank},
            "name": tensor.name,
        }

    graph = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs[0]
    return {
        name: {
            "inputs": {key: described(tensor) for key, tensor in signature.inputs.items()},
            "outputs": {key: described(tensor) for key, tensor in signature.outputs.items()},
            "method_name": signature.method_name,
            "defaults": {},
        }
        for name, signature in graph.signature_def.items()
    }
