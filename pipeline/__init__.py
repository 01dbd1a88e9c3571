"""The pipeline from Python: `run(Config(data={"address": "tickets.csv", "label": "team"}))`."""

from ..modules.errors import InputError
from .config import Config
from .local import run

__all__ = ["Config", "InputError", "run"]
