"""What callers pass to a model, as its texts: a list, a column, or a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..modules.errors import InputError
from ..modules.sources import join_cells


def texts_of(given: Iterable[Any], columns: Sequence[str] | None) -> Iterator[str | bytes]:
    """`columns` are those that the model was trained on, if its card names them."""
    if isinstance(given, str | bytes):
        raise TypeError("Give a list of texts, not one text")
    # Iterating over a table would give the names of its columns.
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return map(join_cells, zip(*_text_columns(given, columns), strict=True))
    cells = _cells(given)
    return (cell if isinstance(cell, str | bytes) else join_cells([cell]) for cell in cells)


def _text_columns(table: Any, wanted: Sequence[str] | None) -> list[Iterable[Any]]:
    keys = table if isinstance(table, Mapping) else getattr(table, "column_names", table.columns)
    found = {str(key): key for key in keys}
    if len(found) == 1 and len(wanted or ()) <= 1:
        wanted = list(found)
    if not wanted or not found.keys() >= set(wanted):
        known = "does not say which column it reads"
        if wanted:
            known = f"was trained on the columns {list(wanted)}"
        raise InputError(
            f"The model {known}, and this table has {list(found)}. Pass the column of texts alone, "
            "as `table[name]`."
        )
    columns = [table[found[name]] for name in wanted]
    return [[column] if isinstance(column, str) else _cells(column) for column in columns]


def _cells(column: Any) -> Iterable[Any]:
    """Arrow's columns give scalars of their own."""
    return column.to_pylist() if hasattr(column, "to_pylist") else column
