"""Examples on disk: Parquet files in TFX's layout, where every column holds lists.

TFX reads Parquet a batch at a time, while its TFRecord reader spends Python time on every row.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from etils import epath


def split_folder(examples: epath.Path, split: str) -> epath.Path:
    return examples / f"Split-{split}"


def paths(folder: epath.Path) -> list[epath.Path]:
    return sorted(folder.glob("*.parquet"))


def lists(values: pa.Array, splits: np.ndarray) -> pa.Array:
    return pa.LargeListArray.from_arrays(pa.array(splits, pa.int64()), values)


def strings(values: Sequence[Any] | np.ndarray) -> pa.Array:
    """A column with one string for each row."""
    return lists(pa.array(values, pa.large_binary()), np.arange(len(values) + 1))


def as_text(column: pa.Array) -> list[str]:
    return column.flatten().cast(pa.large_string()).to_pylist()


def as_bytes(column: pa.Array) -> np.ndarray:
    return column.flatten().to_numpy(zero_copy_only=False)


class _OpenFile:
    """pyarrow asks a file whether it is `closed`, which the GFile of a bucket cannot say."""

    closed = False

    def __init__(self, file: Any) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


@contextmanager
def opened(path: epath.Path, mode: str) -> Iterator[pa.NativeFile]:
    """A local file or one in a bucket, for pyarrow to read ("r") or write ("w")."""
    with path.open(f"{mode}b") as file:
        yield pa.PythonFile(_OpenFile(file), mode)


def write(path: epath.Path, batches: Iterable[Mapping[str, pa.Array]]) -> None:
    """Writes each batch as a row group, and no file at all if there are no rows."""
    tables = (table for batch in batches if (table := pa.table(dict(batch))).num_rows)
    if (first := next(tables, None)) is None:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with opened(path, "w") as file, pq.ParquetWriter(file, first.schema, **options) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def texts(files: Iterable[epath.Path], column: str) -> Iterator[str]:
    for batch in read(files, [column]):
        yield from as_text(batch[column])


def read(
    files: Iterable[epath.Path], columns: Sequence[str] | None = None
) -> Iterator[dict[str, pa.Array]]:
    """Yields the row groups, one at a time."""
    for path in files:
        with opened(path, "r") as file:
            parquet = pq.ParquetFile(file)
            for group in range(parquet.num_row_groups):
                table = parquet.read_row_group(group, columns, use_threads=False)
                yield {name: table[name].chunk(0) for name in table.column_names}
