"""The pushed model: its contract, its versions, and prediction. Nothing here needs TFX or Beam."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .classifier import Classifier
    from .prediction import MultiLabelPrediction, Prediction

__all__ = ["Classifier", "MultiLabelPrediction", "Prediction"]


def __getattr__(name: str) -> Any:
    """Loads NumPy only for those who predict: the config imports this package's constants."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import classifier, prediction

    return getattr(classifier if name == "Classifier" else prediction, name)
