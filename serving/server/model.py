"""One loaded version. It passes on what the graph gives, and decides nothing."""

from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from tensorboard.compat.proto.types_pb2 import DataType

from .. import contract, explanation
from ..answer_formats import Evidence
from ..classifier import Classifier
from . import examples, sizes, turns
from .batcher import Batcher, Outputs
from .pace import LONG_TEXT, Pace
from .sizes import Text

# The output that repeats the same names for every text, and is slow to read out of the graph.
_CLASSES = "classes"
_WARM_UP_TEXTS: list[Text] = ["A text to warm up with.", "Ça va 😀"]


class Model:
    def __init__(self, version: int, folder: Path) -> None:
        self.version = version
        self.classifier = Classifier(folder)
        card, self.classes = self.classifier.card, self.classifier.classes
        self.answer_format = self.classifier.answer_format
        self.signatures = {
            name: _described(signature) for name, signature in self.classifier.signatures.items()
        }
        self.text_limit = sizes.text_limit(card)
        # About how much JSON one text's answer is.
        self.row_bytes = len(orjson.dumps(self.classes)) + 16 * len(self.classes)
        # TensorFlow lists the model's own start-up among them, which takes no input.
        served = [name for name, signature in self.signatures.items() if signature["inputs"]]
        self._warm_up(served)
        self._pace = Pace.measure(self.classifier.logits, has_encoder=bool(card.get("encoders")))
        self._batchers = {name: Batcher(partial(self._score, name), self._pace) for name in served}

    def serves(self, signature: str) -> bool:
        return signature in self._batchers

    async def outputs(self, signature: str, texts: Iterable[Text]) -> Outputs:
        """Texts that make one slice are a small request. The slices of others take turns."""
        slices = self._pace.slices(texts)
        first = list(islice(slices, 2))
        if len(first) == 1 and first[0].longest <= LONG_TEXT:
            return await self._batchers[signature].outputs(first[0])
        outputs: Outputs = {}
        for part in chain(first, slices):
            lane = turns.LONG_TEXTS if part.longest > LONG_TEXT else turns.SLICES
            for name, rows in (await lane.run(self._score, signature, part.texts)).items():
                outputs.setdefault(name, []).extend(rows)
        return outputs

    async def explanation(self, text: str) -> dict[str, Any]:
        """Each word's share, with all that a prediction of the text gives."""
        scored = await self.outputs(contract.LOGITS_SIGNATURE, explanation.texts_to_score(text))
        answer = await self.outputs(contract.PREDICT_SIGNATURE, [text])
        outputs, known = {name: rows[0] for name, rows in answer.items()}, None
        if self.serves(contract.FAMILIARITY_SIGNATURE) and (words := explanation.words_of(text)):
            known = (await self.outputs(contract.FAMILIARITY_SIGNATURE, words))["known_words"]

        def weigh() -> dict[str, Any]:
            evidence = Evidence(text, outputs, np.array(scored["logits"]), known)
            return self.answer_format.explanation(evidence).as_json()

        explained = await turns.SLICES.run(weigh)
        # The confidence is written as `:predict` writes it, and `labels` without its padding.
        return outputs | explained | {"confidence": outputs["confidence"], "version": self.version}

    def _score(self, signature: str, texts: list[Text]) -> Outputs:
        if signature == contract.CLASSIFY_SIGNATURE:
            texts = list(map(examples.serialised, texts))
        names = self.signatures[signature]["outputs"]
        found = self.classifier.outputs(texts, signature, [x for x in names if x != _CLASSES])
        return {
            name: [self.classes] * len(texts) if name == _CLASSES else _rows(found[name])
            for name in names
        }

    def _warm_up(self, signatures: list[str]) -> None:
        """A signature's first call is slow, and one that cannot answer must not go into service."""
        answers = {name: self._score(name, _WARM_UP_TEXTS) for name in signatures}
        scores = np.array(answers[contract.PREDICT_SIGNATURE]["probabilities"])
        if (
            scores.shape != (len(_WARM_UP_TEXTS), len(self.classes))
            or not np.isfinite(scores).all()
        ):
            raise ValueError("it does not give a probability for each class of its model card")


def _rows(tensor: np.ndarray) -> list[Any]:
    """Scores stay float32, which orjson writes with no more digits than they hold."""
    return list(tensor) if tensor.dtype == np.float32 else tensor.tolist()


def _described(signature: Any) -> dict[str, Any]:
    """In TF Serving's JSON, which keeps empty fields. Protobuf's option for that changes name."""

    def of_tensor(tensor: Any) -> dict[str, Any]:
        shape = tensor.tensor_shape
        dimensions = [{"size": str(dim.size), "name": dim.name} for dim in shape.dim]
        return {
            "dtype": DataType.Name(tensor.dtype),
            "tensor_shape": {"dim": dimensions, "unknown_rank": shape.unknown_rank},
            "name": tensor.name,
        }

    # Protobuf's maps have no order. Answers are easiest to read with their long lists last.
    outputs = sorted(
        signature.outputs.items(), key=lambda x: (-len(x[1].tensor_shape.dim), x[0]), reverse=True
    )
    return {
        "inputs": {key: of_tensor(tensor) for key, tensor in signature.inputs.items()},
        "outputs": {key: of_tensor(tensor) for key, tensor in outputs},
        "method_name": signature.method_name,
        "defaults": {},
    }
