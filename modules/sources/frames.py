"""A DataFrame as the data. It is written to a file, which is then read like any other."""

import tempfile
from pathlib import Path
from typing import Any

from ..digests import file_digest
from ..errors import InputError
from .settings import DataSettings
from .writing import write_table

_FILE_NAME = "DataFrame.jsonl"


def store_frames(settings: DataSettings, folder: Path) -> DataSettings:
    """The settings, with the address of a file under `folder` in the place of each DataFrame."""
    stored = {key: str(_store(frame.table, folder)) for key, frame in settings.frames.items()}
    return settings.model_copy(update=stored)


def _store(table: Any, folder: Path) -> Path:
    """The file's folder is named by its content, so equal tables get the same address."""
    if table.empty:
        raise InputError("The DataFrame is empty. Give one with a text in each row.")
    columns = [str(name) for name in table.columns]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
        draft = Path(scratch) / _FILE_NAME
        # Not Parquet, which refuses a column of mixed types.
        write_table(draft, columns, table.itertuples(index=False, name=None))
        place = folder / file_digest(draft)[:16]
        place.mkdir(exist_ok=True)
        return draft.replace(place / _FILE_NAME)
