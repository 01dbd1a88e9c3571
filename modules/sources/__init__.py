"""Reads texts from files, TensorFlow Datasets and BigQuery, and writes tables.

Importing this package is cheap: each reader imports its own libraries when it is first used.
"""

from .cells import join_cells
from .for_model import open_for_model
from .frames import store_frames
from .hashing import fingerprint, stamps
from .rows import Description, Row, describe, open_rows
from .settings import DataSettings
from .source import MAX_TEXT_LENGTH, MoreColumns
from .table import Table, open_table
from .writing import check_output, write_table

__all__ = [
    "MAX_TEXT_LENGTH",
    "DataSettings",
    "Description",
    "MoreColumns",
    "Row",
    "Table",
    "check_output",
    "describe",
    "fingerprint",
    "join_cells",
    "open_for_model",
    "open_rows",
    "open_table",
    "stamps",
    "store_frames",
    "write_table",
]
