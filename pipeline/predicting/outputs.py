"""The two shapes of the output: one file, or a shard for each piece of the input."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from etils import epath

from ...modules import sources
from ...modules.data import drafts
from ...modules.errors import InputError
from ...serving import pieces


class OneFile:
    """Workers store their rows, and this machine writes them out in order."""

    is_sharded = False

    def __init__(self, address: str, inputs: Iterable[str | None], root: str | None) -> None:
        if drafts.is_in_bucket(address):
            raise InputError(
                f"{address} is in a bucket, where the output must be shards. Put a * in its name, "
                "as in part-*.csv."
            )
        sources.check_output(address, inputs)
        self.path = epath.Path(address)
        self.scratch_root = _whole(root or self.path.parent)

    def finish(self, columns: Sequence[str], answered: list[epath.Path]) -> None:
        rows = chain.from_iterable(map(pieces.stored, answered))
        sources.write_table(str(self.path), columns, rows, named_by_user=True)


class Shards:
    """Workers write the files, which are numbered in the input's order where the name has its *."""

    is_sharded = True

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
        if old := self.scratch_root.exists() and min(self._existing(), default=None):
            raise InputError(f"{old} exists. Name another output, or delete its shards first.")

    def finish(self, columns: Sequence[str], answered: list[epath.Path]) -> None:
        names = (self.path.name.replace("*", f"{number:05}") for number in range(len(answered)))
        drafts.move(answered, [self.scratch_root / name for name in names])

    def _existing(self) -> Iterable[epath.Path]:
        return self.scratch_root.glob(self.path.name)


Output = OneFile | Shards


def output_at(address: str, inputs: Iterable[str | None], root: str | None) -> Output:
    """Raises InputError at once if it cannot be written. `root` is the config's `pipeline_root`."""
    return Shards(address) if "*" in address else OneFile(address, inputs, root)


def _whole(folder: epath.PathLike) -> epath.Path:
    """A worker has another current folder."""
    return epath.Path(folder if drafts.is_in_bucket(folder) else Path(folder).absolute())
