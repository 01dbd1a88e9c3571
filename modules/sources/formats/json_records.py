"""JSON Lines, and JSON files that hold an array of records."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

import orjson

from ...errors import InputError
from ..source import (
    MALFORMED,
    MAX_TEXT_LENGTH,
    Advance,
    MoreColumns,
    Record,
    Source,
    no_rows,
    unwatched,
)
from .decoding import TextFile

_HEAD_RECORDS = 2000
_BLOCK_SIZE = 1 << 20
# A longest text with every character escaped, and room for other columns.
_MAX_VALUE_SIZE = 20 * MAX_TEXT_LENGTH
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
# Unlike orjson it takes NaN and half an emoji, which Python writes, and raw tabs in strings.
_LENIENT = json.JSONDecoder(strict=False)


class JsonRecords(Source):
    def __init__(self, text: TextFile) -> None:
        self.name, self.size, self._text = text.file.name, text.file.size, text
        self.notes = text.notes
        self._by_line = is_json_lines(text)
        self.columns = _keys(islice(self._objects(unwatched), _HEAD_RECORDS))
        self._expected: frozenset[str] | None = None
        if not self.columns:
            raise no_rows(self.name)

    def find_all_columns(self) -> None:
        self.columns = _keys(self._objects(unwatched))

    def expect_no_more_columns(self) -> None:
        self._expected = frozenset(self.columns)

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        keys = [self.columns[at] for at in wanted]
        for line, record in self._objects(advance):
            if self._expected and record and not self._expected.issuperset(record):
                raise MoreColumns
            yield f"{self.name}:{line}", MALFORMED if record is None else [*map(record.get, keys)]

    def _objects(self, advance: Advance) -> Iterator[tuple[int, dict[str, Any] | None]]:
        if not self._by_line:
            with self._text.open(advance) as stream:
                for line, value in _values(stream, self.name):
                    for item in _unwrapped(value):
                        yield line, _as_record(item)
        elif self._text.encoding == "utf-8-sig":
            # orjson decodes UTF-8 faster than Python's text layer does.
            with self._text.file.open(advance) as content:
                yield from parse_lines(content)
        else:
            with self._text.open(advance) as lines:
                yield from parse_lines(line.encode() for line in lines)


def is_json_lines(text: TextFile) -> bool:
    lines = [line for line in text.head.split("\n", 50)[:50] if line.strip()]
    if text.head.lstrip().startswith("[") or lines[0].strip() == "{":
        return False
    records = [record for _, record in parse_lines(line.encode() for line in lines)]
    if len(records) == 1:
        return records[0] is not None and _unwrapped(records[0]) == records
    return any(records)


def parse_lines(lines: Iterable[bytes]) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each line's number and object, or None if it holds none. Empty lines are passed over."""
    for number, line in enumerate(lines, 1):
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            if not line.strip(b" \t\r\n\x1a\xef\xbb\xbf"):
                continue
            try:
                value = _mended(_LENIENT.decode(line.decode("utf-8-sig").rstrip(", \t\r\n")))
            except (ValueError, RecursionError):
                value = None
        yield number, value if type(value) is dict else _as_record(value)


def _values(stream: IO[str], name: str) -> Iterator[tuple[int, Any]]:
    """The items of a top-level array, or values that follow one another, in level memory."""
    buffer, at, line, ended, depth = "", 0, 1, False, 0
    while True:
        start = _BETWEEN_VALUES.match(buffer, at).end()  # type: ignore[union-attr]
        try:
            value, end = _LENIENT.raw_decode(buffer, start)
            problem = None
        except json.JSONDecodeError as error:
            end, problem = len(buffer), error
        if end == len(buffer) and not ended and end - at < _MAX_VALUE_SIZE:
            # Reading as much again keeps the parsing of one long value linear.
            block = stream.read(max(_BLOCK_SIZE, end - at))
            buffer, at, ended = buffer[at:] + block, 0, not block
            continue
        depth += buffer.count("[", at, start) - buffer.count("]", at, start)
        line += buffer.count("\n", at, start)
        if start == len(buffer) and depth == 0:
            return
        if problem or depth > 1:
            raise _not_records(name, line, buffer, start, problem)
        yield line, _mended(value) if "\\u" in buffer[start:end] else value
        line += buffer.count("\n", start, end)
        at = end


def _not_records(
    name: str, line: int, buffer: str, start: int, problem: json.JSONDecodeError | None
) -> InputError:
    fix = 'Save it as JSON Lines, with one object such as {"text": "..."} on each line.'
    if problem is None:
        return InputError(f"{name}:{line} holds arrays, which have no column names. {fix}")
    if len(buffer) - start >= _MAX_VALUE_SIZE and problem.pos > len(buffer) - MAX_TEXT_LENGTH:
        return InputError(f"{name}:{line} starts a value too large to read at once. {fix}")
    line += buffer.count("\n", start, problem.pos)
    return InputError(f"{name}:{line} is not valid JSON, or is cut short: {problem.msg}. {fix}")


def _unwrapped(value: Any) -> list[Any]:
    """The records in `{"data": [...]}` or in an object of columns; otherwise `value` alone."""
    if not isinstance(value, dict) or not value:
        return [value]
    parts = list(value.values())
    if all(isinstance(part, dict) and "0" in part for part in parts):
        return [{name: column.get(row) for name, column in value.items()} for row in parts[0]]
    tables = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if not tables and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    wrappers = ("data", "rows", "records", "items", "results", "examples")
    if len(tables) == 1 and (
        len(parts) == 1 or any(value.get(key) is tables[0] for key in wrappers)
    ):
        return tables[0]
    return [value]


def _as_record(value: Any) -> dict[str, Any] | None:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else None


def _mended(value: Any) -> Any:
    """Replaces lone surrogates, which no later step could encode, with U+FFFD."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    return [_mended(item) for item in value] if isinstance(value, list) else value


def _keys(records: Iterable[tuple[int, dict[str, Any] | None]]) -> tuple[str, ...]:
    keys: dict[str, Any] = {}
    for _, record in records:
        keys.update(record or ())
    return tuple(keys)
