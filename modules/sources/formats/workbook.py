"""Spreadsheets: xlsx, xls and ods."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any

from ...errors import InputError
from ..files import File, unreadable
from ..settings import DataSettings
from ..source import Advance, Record, Source, no_rows
from .header import HEAD_ROWS, has_columns
from .layout import find_layout

# calamine takes 32 bytes for each.
_FREE_CELLS = 5_000_000
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_CELL = re.compile(rb'[<:]c [^<>]*?\br="([A-Z]+)(\d+)"[^<>/]*>')


class Workbook(Source):
    """One sheet, held in memory: the format stops at about a million rows."""

    def __init__(self, file: File, settings: DataSettings) -> None:
        self.name, self.size, self._file = file.name, file.size, file
        choice, self._rows = _choose_sheet(_sheets(file), file.name, settings)
        self._layout = find_layout(self.name, self._rows[:HEAD_ROWS], settings)
        self.columns = self._layout.columns
        self.notes = (*choice, *self._layout.notes)

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        rows = enumerate(self._rows, 1)
        for where, cells in self._layout.records(self.name, rows, wanted):
            advance(self._file.size // len(self._rows))
            yield where, cells if isinstance(cells, str) else [*map(_as_typed, cells)]


def _as_typed(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16 else cell


def _sheets(file: File) -> dict[str, list[list[Any]]]:
    """The rows of each sheet that has any."""
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    sheets = {}
    try:
        with file.open_seekable() as content:
            _refuse_far_cells(file.name, content)
            content.seek(0)
            book = CalamineWorkbook.from_filelike(content)
        for name in book.sheet_names:
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except MergedCellsNotSupported:
                sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
            if sheet.start is not None:
                # Keeping the empty rows at the top keeps the row numbers that people see.
                rows = sheet.to_python(skip_empty_area=False)
                _fill_down(rows, merged)
                sheets[name] = [row[sheet.start[1] :] for row in rows]
    except (CalamineError, zlib.error, EOFError) as error:
        raise unreadable(file.name, error) from error
    return sheets


def _fill_down(rows: list[list[Any]], merged: list[Any]) -> None:
    """A merged cell covers its rows. It is not spread sideways, where a title would fill a row."""
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _refuse_far_cells(name: str, content: IO[bytes]) -> None:
    """calamine fills the whole rectangle around a sheet's cells, and aborts if memory ends."""
    if content.read(2) != b"PK":
        return
    archive = zipfile.ZipFile(content)
    for sheet in archive.infolist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", sheet.filename):
            continue
        # A cell with a value takes over 10 bytes, so this allows a sheet that is mostly gaps.
        most_cells = max(_FREE_CELLS, sheet.file_size)
        with archive.open(sheet) as xml:
            declared = _DIMENSION.findall(xml.read(4096))
        if declared and _area(declared) <= most_cells:
            continue
        cells = _outer_cells(archive, sheet)
        if cells and _area(cells) > most_cells:
            last_cell = max(cells, key=lambda cell: _area([cell]))
            raise InputError(
                f"{name} has a stray cell far from its table, at {b''.join(last_cell).decode()}. "
                "Delete that cell, or save the sheet as CSV."
            )


def _outer_cells(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> list[tuple[bytes, bytes]]:
    """The lowest cell with a value in each column, as (letters, row)."""
    lowest: dict[bytes, bytes] = {}
    with archive.open(sheet) as xml:
        before = b""
        while block := xml.read(1 << 20):
            lowest.update(_CELL.findall(before[-200:] + block))
            before = block
    return list(lowest.items())


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The number of cells from A1 to the furthest row and column of `cells`."""
    widths = (sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name, _ in cells)
    return max(widths) * max(int(row) for _, row in cells)


def _choose_sheet(
    sheets: dict[str, list[list[Any]]], name: str, settings: DataSettings
) -> tuple[tuple[str, ...], list[list[Any]]]:
    """A note if there was a choice, and the sheet's rows."""
    if not sheets:
        raise no_rows(name)
    listing = ", ".join(f"`{title}`" for title in sheets)
    if settings.sheet is not None:
        for title, rows in sheets.items():
            if title.strip().casefold() == settings.sheet.strip().casefold():
                return (), rows
        raise InputError(
            f"{name} has no sheet `{settings.sheet}` with data. Set data.sheet to one of {listing}."
        )
    if len(sheets) == 1:
        return (), next(iter(sheets.values()))
    fitting = [title for title, rows in sheets.items() if has_columns(rows[:HEAD_ROWS], settings)]
    if len(fitting) != 1:
        raise InputError(f"{name} has several sheets: {listing}. Choose one with data.sheet.")
    note = f"{name}: only the sheet `{fitting[0]}` is read; data.sheet chooses another"
    return (note,), sheets[fitting[0]]
