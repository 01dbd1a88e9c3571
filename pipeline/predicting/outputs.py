"""The two shapes of the output: one file, or a shard for each piece of the input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from etils import epath

from ...modules import sources
from ...modules.data import drafts
from ...modules.errors import InputError
from ...serving import pieces

# Has the workers answer every piece: into shards with the given columns, or with None into stored
# rows. Returns each piece's file and its number of rows, in order.
Answer = Callable[[Sequence[str] | None], dict[epath.Path, int]]


class OneFile:
    """Workers store their rows, and this machine writes them out in order."""

    def __init__(self, address: str, inputs: Iterable[str | None], root: str | None) -> None:
        if drafts.is_in_bucket(address):
            raise InputError(
                f"{address} is in a bucket, where the output must be shards. Put a * in its name, "
                "as in part-*.csv."
            )
        sources.check_output(address, inputs)
        self.path = epath.Path(address)
        self.scratch_root = _whole(root or self.path.parent)

    def write(self, columns: Sequence[str], answer: Answer) -> int:
        # A generator, so that a file which may not be replaced is refused before the work starts.
        def rows() -> Iterator[Sequence[Any]]:
            for file in answer(None):
                yield from pieces.stored(file)

        return sources.write_table(str(self.path), columns, rows(), named_by_user=True)


class Shards:
    """Workers write the files, which are numbered in the input's order where the name has its *."""

    def __init__(self, address: str) -> None:
        self.path = epath.Path(address)
        if address.count("*") != 1 or "*" not in self.path.name or set("?[") & set(self.path.name):
            raise InputError(
                f"{address} needs one *, in the file's own name, and no ? or [. An example is "
                "answers/part-*.csv."
            )
        sources.check_output(Path(self.path.name))
        self.scratch_root = _whole(self.path.parent)
        # Old shards would be taken for a part of the new output, and may be somebody's own files.
        if self.scratch_root.exists() and (old := sorted(self.scratch_root.glob(self.path.name))):
            raise InputError(f"{old[0]} exists. Name another output, or delete its shards first.")

    def write(self, columns: Sequence[str], answer: Answer) -> int:
        rows_of = answer(columns)
        drafts.move({file: self._shard(number) for number, file in enumerate(rows_of)})
        return sum(rows_of.values())

    def _shard(self, number: int) -> epath.Path:
        return self.scratch_root / self.path.name.replace("*", f"{number:05}")


Output = OneFile | Shards


def output_at(address: str, inputs: Iterable[str | None], root: str | None) -> Output:
    """Raises InputError at once if it cannot be written. `root` is the config's `pipeline_root`."""
    return Shards(address) if "*" in address else OneFile(address, inputs, root)


def _whole(folder: epath.PathLike) -> epath.Path:
    """A worker has another current folder."""
    return epath.Path(folder if drafts.is_in_bucket(folder) else Path(folder).absolute())
