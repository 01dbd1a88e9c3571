"""Parquet, and Arrow's own files: Feather, and the streams that Hugging Face saves."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import orjson

from ..files import File, unreadable
from ..source import Advance, Record, Source, no_rows

_BATCH_ROWS = 2048


class _Columnar(Source):
    can_nest = True

    def __init__(self, file: File) -> None:
        self.name, self.size, self._file = file.name, file.size, file
        with self._open() as content:
            schema, self._count = self._schema_and_count(content)
            self._classes = _class_names(schema.metadata or {})
        if not self._count:
            raise no_rows(self.name)
        self.columns = tuple(schema.names)

    @abstractmethod
    def _schema_and_count(self, content: IO[bytes]) -> tuple[Any, int]: ...

    @abstractmethod
    def _batches(self, content: IO[bytes], names: list[str]) -> Iterator[Any]: ...

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        names = [self.columns[at] for at in wanted]
        number = 0
        with self._open() as content:
            for batch in self._batches(content, list(dict.fromkeys(names))):
                for cells in zip(*(self._cells(batch, name) for name in names), strict=True):
                    number += 1
                    yield f"{self.name}:{number}", list(cells)
                advance(self._file.size * len(batch) // self._count)

    def _cells(self, batch: Any, name: str) -> list[Any]:
        cells = _as_list(batch.column(name))
        if classes := self._classes.get(name):
            return [[*map(classes.get, c)] if type(c) is list else classes.get(c) for c in cells]
        return cells

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        import pyarrow

        # pyarrow before 14.0.1 unpickles a type that a file names. Beam installs this beside it.
        with suppress(ImportError):
            import pyarrow_hotfix  # noqa: F401
        try:
            with self._file.open_seekable() as content:
                yield content
        except (pyarrow.ArrowException, ValueError, KeyError, OverflowError) as error:
            raise unreadable(self.name, error) from error


class Parquet(_Columnar):
    def _schema_and_count(self, content: IO[bytes]) -> tuple[Any, int]:
        from pyarrow.parquet import ParquetFile

        table = ParquetFile(content)
        return table.schema_arrow, table.metadata.num_rows

    def _batches(self, content: IO[bytes], names: list[str]) -> Iterator[Any]:
        from pyarrow.parquet import ParquetFile

        table = ParquetFile(content, buffer_size=1 << 20)
        # Asked for a whole file, Arrow reads ahead without bound.
        for group in range(table.num_row_groups):
            yield from table.iter_batches(_BATCH_ROWS, [group], names)


class Arrow(_Columnar):
    def _schema_and_count(self, content: IO[bytes]) -> tuple[Any, int]:
        """Only the first rows are counted: the format does not store their number."""
        first = next(filter(len, _stored_batches(content)), None)
        if first is None:
            raise no_rows(self.name)
        first.validate(full=True)
        return first.schema, max(len(first), len(first) * self._file.size // (first.nbytes or 1))

    def _batches(self, content: IO[bytes], names: list[str]) -> Iterator[Any]:
        for stored in _stored_batches(content):
            # Arrow trusts a file's offsets, and crashes the process on damaged ones.
            stored.validate()
            for name in names:
                stored.column(name).validate(full=True)
            for start in range(0, len(stored), _BATCH_ROWS):
                yield stored.slice(start, _BATCH_ROWS)


def _as_list(column: Any) -> list[Any]:
    from pyarrow import types

    if types.is_string(column.type) or types.is_large_string(column.type):
        # `to_pylist` makes an object of Arrow's for each cell first.
        return column.to_numpy(zero_copy_only=False).tolist()
    if types.is_map(column.type):
        return [None if pairs is None else dict(pairs) for pairs in column.to_pylist()]
    return column.to_pylist()


def _stored_batches(content: IO[bytes]) -> Iterator[Any]:
    from pyarrow import ipc

    is_stream = content.read(6) != b"ARROW1"
    content.seek(0)
    if is_stream:
        return iter(ipc.open_stream(content))
    reader = ipc.open_file(content)
    return map(reader.get_batch, range(reader.num_record_batches))


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores classes as numbers, -1 for none, and their names in the metadata."""
    features = orjson.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    kinds = {name: _item_kind(feature) for name, feature in features.items()}
    return {
        name: dict(enumerate(kind["names"]))
        for name, kind in kinds.items()
        if isinstance(kind, dict) and kind.get("_type") == "ClassLabel"
    }


def _item_kind(feature: Any) -> Any:
    """A column of lists is described as `[kind]` or as `{"feature": kind}`."""
    if isinstance(feature, list):
        return feature[0] if feature else None
    return feature.get("feature", feature) if isinstance(feature, dict) else None
