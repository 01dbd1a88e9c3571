"""What every reader offers: named columns, and records in order."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..errors import InputError

# In characters. War and Peace has 3.2 million.
MAX_TEXT_LENGTH = 5_000_000

# Is told how much of a source's `size` has just been read.
Advance = Callable[[int], object]
# Where a record stands, and either its cells or the reason why it has none.
Record = tuple[str, list[Any] | str]

MALFORMED = "malformed"
REPEATED_HEADER = "repeated_header"
ABOVE_HEADER = "above_header"


class MoreColumns(Exception):
    """A record has a column that the first ones lacked."""


class Source(ABC):
    """One file, folder of texts, TFDS split or query. Making one is only a quick look."""

    name: str
    columns: tuple[str, ...]
    # The work of reading it all, in `unit`s, if that is known.
    size: int | None = None
    unit = "B"
    # The columns that the source itself marks as its text and its class.
    text: tuple[str, ...] = ()
    label: str | None = None
    # `train`, `validation` or `test`, if its name says so among other sources.
    split: str | None = None
    # Whether a cell can hold an object, with values at dotted paths.
    can_nest = False
    # Guesses that a person may want to check.
    notes: tuple[str, ...] = ()

    @abstractmethod
    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        """Every record, with the cells of the columns at the positions `wanted`."""

    def prepare(self) -> None:  # noqa: B027
        """Does the slow work, if any, that must come before `size` and `test_split` are known."""

    def find_all_columns(self) -> None:  # noqa: B027
        """Completes `columns`, in a format whose later records can bring new ones."""

    def expect_no_more_columns(self) -> None:  # noqa: B027
        """The cheaper way: `read` raises MoreColumns if a later record does bring one."""

    def test_split(self) -> "Source | None":
        """The test rows that come with the source."""
        return None


class NamedSource(Source):
    """A source that is not made of files, and so must say itself what its content is."""

    unit = "rows"

    @abstractmethod
    def identity(self) -> str:
        """Changes whenever the records may have."""

    def check(self) -> None:
        """Raises InputError if the records are out of reach."""


def unwatched(amount: int) -> None:
    """The `Advance` of a read that has no progress bar."""


class EmptyError(InputError):
    """A source without rows, which is a mistake unless it is one file of several."""


def no_rows(name: str) -> EmptyError:
    return EmptyError(f"{name} is empty: it has no rows. Give a file with one text in each row.")


def too_long(where: str) -> InputError:
    return InputError(
        f"{where} holds a text of more than {MAX_TEXT_LENGTH:,} characters, which is the limit. "
        "Shorten it, or split it into several rows."
    )
