"""JSON Lines, and JSON files that hold an array of records."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO, Any

import orjson

from ...errors import InputError
from ..settings import DataSettings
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
from ..splits import split_named
from .decoding import TextFile
from .json_shapes import records_in, splits_in

_HEAD_RECORDS = 2000
_BLOCK_SIZE = 1 << 20
# A longest text with every character escaped, and room for other columns.
_MAX_VALUE_SIZE = 20 * MAX_TEXT_LENGTH
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
# Unlike orjson it takes NaN and half an emoji, which Python writes, and raw tabs in strings.
_LENIENT = json.JSONDecoder(strict=False)

# Each record with its line, or None for a value that is no record.
Objects = Iterator[tuple[int, dict[str, Any] | None]]


def open_json(text: TextFile, settings: DataSettings) -> list[Source]:
    """A source for each split in `{"train": [...], "test": [...]}`; otherwise one."""
    lines = [line for line in text.head.split("\n", 50)[:50] if line.strip()]
    is_array = lines[0].lstrip().startswith("[")
    records = [record for _, record in parse_lines(line.encode() for line in lines)]
    if len(lines) > 1 and not is_array and lines[0].strip() != "{" and any(records):
        return [JsonRecords(text, partial(_by_line, text))]
    if is_array:
        return [JsonRecords(text, partial(_by_value, text))]
    with text.open(unwatched) as stream:
        values = _values(stream, text.file.name)
        first: Any = next(values, (1, None))[1]
        if keys := splits_in(first, settings):
            return [_split(text, key, records_in(first[key], settings) or []) for key in keys]
        if records_in(first, settings) is None:
            return [JsonRecords(text, partial(_by_value, text))]
        # An export through an API may be one wrapper for each page.
        pages = [first, *(value for _, value in values)]
    wrapped = [item for page in pages for item in records_in(page, settings) or [page]]
    return [JsonRecords(text, partial(_held, wrapped, text.file.size))]


def _split(text: TextFile, key: str, records: list[Any]) -> Source:
    source = JsonRecords(text, partial(_held, records, text.file.size))
    source.name, source.split = f"{source.name}[{key}]", split_named(key)
    return source


class JsonRecords(Source):
    can_nest = True

    def __init__(self, text: TextFile, objects: Callable[[Advance], Objects]) -> None:
        self.name, self.size, self.notes = text.file.name, text.file.size, text.notes
        self._objects = objects
        self.columns = _keys(islice(objects(unwatched), _HEAD_RECORDS))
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


def _by_line(text: TextFile, advance: Advance) -> Objects:
    if text.encoding == "utf-8-sig":
        # orjson decodes UTF-8 faster than Python's text layer does.
        with text.file.open(advance) as content:
            yield from parse_lines(content)
    else:
        with text.open(advance) as lines:
            yield from parse_lines(line.encode() for line in lines)


def _by_value(text: TextFile, advance: Advance) -> Objects:
    with text.open(advance) as stream:
        for line, value in _values(stream, text.file.name):
            yield line, _as_record(value)


def _held(records: list[Any], size: int, advance: Advance) -> Objects:
    """Records that lay inside one object go by their number, as their lines are not known."""
    for number, value in enumerate(records, 1):
        advance(size // len(records))
        yield number, _as_record(value)


def parse_lines(lines: Iterable[bytes]) -> Objects:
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
    """The items of a top-level array, or values that follow one another, in level memory.

    ijson would not do: it gives no line numbers, and refuses the NaN that Python writes.
    """
    buffer, at, line, ended, depth = "", 0, 1, False, 0
    while True:
        start = _BETWEEN_VALUES.match(buffer, at).end()  # type: ignore[union-attr]
        try:
            value, end = _LENIENT.raw_decode(buffer, start)
            value = _mended(value) if "\\u" in buffer[start:end] else value
            problem = None
        except json.JSONDecodeError as error:
            end, problem = len(buffer), error
        except (ValueError, RecursionError):
            line += buffer.count("\n", at, start)
            raise InputError(
                f"{name}:{line} holds a number of thousands of digits, or a value nested hundreds "
                "deep. Remove it."
            ) from None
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
        yield line, value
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


def _keys(records: Objects) -> tuple[str, ...]:
    keys: dict[str, Any] = {}
    for _, record in records:
        keys.update(record or ())
    return tuple(keys)
