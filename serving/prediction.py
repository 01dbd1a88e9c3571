"""One text's answer."""

from typing import Any, NamedTuple


class _OneLabel(NamedTuple):
    text: Any
    label: str
    confidence: float


class _SeveralLabels(NamedTuple):
    text: Any
    # The likeliest first. Empty where no class applies.
    labels: list[str]
    confidence: float


class Prediction(_OneLabel):
    """Unpacks into (text, label, confidence). `sure` says whether to rely on it."""

    __slots__ = ()
    sure = False

    @property
    def labels(self) -> list[str]:
        """For code that takes either kind of model."""
        return [self.label]

    def __repr__(self) -> str:
        return _shown("Prediction", self)


class MultiLabelPrediction(_SeveralLabels):
    """Unpacks into (text, labels, confidence). The last, and `sure`, are for the whole set."""

    __slots__ = ()
    sure = False

    def __repr__(self) -> str:
        return _shown("MultiLabelPrediction", self)


# Classes of their own, since a tuple has no cheap room for a fourth value that stays packed.
class SurePrediction(Prediction):
    __slots__ = ()
    sure = True


class SureMultiLabelPrediction(MultiLabelPrediction):
    __slots__ = ()
    sure = True


AnyPrediction = Prediction | MultiLabelPrediction


def _shown(kind: str, prediction: AnyPrediction) -> str:
    fields = ", ".join(f"{name}={value!r}" for name, value in prediction._asdict().items())
    return f"{kind}({fields}, sure={prediction.sure})"
