"""One text's answer."""

from typing import Any, NamedTuple


class _Answer(NamedTuple):
    text: Any
    label: str
    confidence: float


class Prediction(_Answer):
    """Unpacks into (text, label, confidence). `sure` says whether to rely on it."""

    __slots__ = ()
    sure = False

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"Prediction({fields}, sure={self.sure})"


class SurePrediction(Prediction):
    """A class of its own, since a tuple has no cheap room for a fourth value that stays packed."""

    __slots__ = ()
    sure = True
