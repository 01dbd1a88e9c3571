"""The pipeline from Python: `run("tickets.csv", label="team")`, then `evaluate` and `drift`."""

from ..modules.errors import InputError
from .config import Config
from .local import run
from .monitoring import drift, evaluate

__all__ = ["Config", "InputError", "drift", "evaluate", "run"]
