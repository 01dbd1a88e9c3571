"""Spreadsheets: xlsx, xls and ods."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...errors import InputError
from ..files import File, unreadable
from ..settings import DataSettings
from ..source import Advance, Record, Source, no_rows
from .header import HEAD_ROWS, has_columns
from .layout import find_layout


class Workbook(Source):
    """One sheet, held in memory: the format stops at about a million rows."""

    def __init__(self, file: File, settings: DataSettings) -> None:
        self.name, self.size, self._file = file.name, file.size, file
        choice, self._rows = _choose_sheet(_sheets(file), file.name, settings)
        self._layout = find_layout(self.name, self._rows[:HEAD_ROWS], settings)
        self.columns = self._layout.columns
        self.notes = (*choice, *self._layout.notes)

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        rows = enumerate(self._rows[self._layout.skipped :], self._layout.skipped + 1)
        for where, cells in self._layout.records(self.name, rows, wanted):
            advance(self._file.size // len(self._rows))
            yield where, cells if isinstance(cells, str) else [*map(_as_typed, cells)]


def _as_typed(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16 else cell


def _sheets(file: File) -> dict[str, list[list[Any]]]:
    """The rows of each sheet that has any."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.open_seekable() as content:
            book = CalamineWorkbook.from_filelike(content)
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
    except CalamineError as error:
        raise unreadable(file.name, error) from error
    # Keeping the empty rows at the top keeps the row numbers that the spreadsheet shows.
    return {
        name: [row[sheet.start[1] :] for row in sheet.to_python(skip_empty_area=False)]
        for name, sheet in sheets.items()
        if sheet.start is not None
    }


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
