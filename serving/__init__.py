"""The pushed model: its contract, its versions, and prediction. Nothing here needs TFX or Beam."""

from .classifier import Classifier, Prediction

__all__ = ["Classifier", "Prediction"]
