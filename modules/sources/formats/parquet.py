"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson

from ..files import File, unreadable
from ..source import Advance, Record, Source, no_rows

_BATCH_ROWS = 2048


class Parquet(Source):
    def __init__(self, file: File) -> None:
        self.name, self.size, self._file = file.name, file.size, file
        with self._open() as table:
            schema, self._count = table.schema_arrow, table.metadata.num_rows
        if not self._count:
            raise no_rows(self.name)
        self.columns = tuple(schema.names)
        self._classes = _class_names(schema.metadata or {})

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        names = [self.columns[at] for at in wanted]
        number = 0
        with self._open() as table:
            # Asked for a whole file, Arrow reads ahead without bound.
            for group in range(table.num_row_groups):
                for batch in table.iter_batches(_BATCH_ROWS, [group], list(dict.fromkeys(names))):
                    for cells in zip(*(self._cells(batch, name) for name in names), strict=True):
                        number += 1
                        yield f"{self.name}:{number}", list(cells)
                    advance(self._file.size * len(batch) // self._count)

    def _cells(self, batch: Any, name: str) -> list[Any]:
        cells = batch.column(name).to_pylist()
        if classes := self._classes.get(name):
            return [classes.get(cell) for cell in cells]
        return cells

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import pyarrow
        import pyarrow.parquet

        try:
            with self._file.open_seekable() as content:
                yield pyarrow.parquet.ParquetFile(content, buffer_size=1 << 20)
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise unreadable(self.name, error) from error


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores classes as numbers, -1 for none, and their names in the metadata."""
    features = orjson.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        name: dict(enumerate(feature["names"]))
        for name, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }
