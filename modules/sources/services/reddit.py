"""The first posts of `tfds:reddit`, without downloading 3 GB and preparing 18."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ...errors import InputError
from ..formats.json_records import parse_lines
from ..settings import DataSettings
from ..source import MALFORMED, Advance, NamedSource, Record
from .download import check_reachable, stream
from .tfds import TfdsSplit

_MEMBER = b"corpus-webis-tldr-17.json"


class RedditHead(NamedSource):
    """Unzips the archive as it arrives, and gives the rows that TFDS's builder would."""

    def __init__(self, whole: TfdsSplit, settings: DataSettings) -> None:
        self.name, self.columns, self.text = whole.name, whole.columns, whole.text
        self._whole = whole
        ((url, info),) = whole.builder.url_infos.items()
        self._url = settings.reddit_url or url
        self._copy = whole.manual_folder() / info.filename

    def identity(self) -> str:
        # The prepared set is shuffled, so its first rows are not the archive's.
        return f"{self._whole.identity()} from the head of {self._url}"

    def check(self) -> None:
        if not self._copy.is_file():
            check_reachable(self._url, self.name, self._whole.offline_advice())

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        keys = [self.columns[at] for at in wanted]
        with self._archive() as blocks:
            for line, post in parse_lines(_lines(self._unzipped(blocks))):
                advance(1)
                if post is None:
                    yield f"{self.name}:{line}", MALFORMED
                elif "content" in post and "summary" in post:
                    yield f"{self.name}:{line}", [post.get(key, "") for key in keys]

    def _archive(self) -> AbstractContextManager[Iterator[bytes]]:
        if self._copy.is_file():
            return _blocks(self._copy)
        return stream(self._url, self.name, self._whole.offline_advice())

    def _unzipped(self, archive: Iterator[bytes]) -> Iterator[bytes]:
        from stream_unzip import UnzipError, stream_unzip

        problem = f"it holds no {_MEMBER.decode()}"
        try:
            for name, _, blocks in stream_unzip(archive):
                if name.rpartition(b"/")[2] == _MEMBER:
                    yield from blocks
                    return
                for _ in blocks:
                    pass
        except UnzipError:
            problem = "it is not a zip, or is damaged"
        origin = self._copy if self._copy.is_file() else self._url
        raise InputError(f"Cannot read {self.name} from {origin}: {problem}. Get a new copy.")


@contextmanager
def _blocks(path: Path) -> Iterator[Iterator[bytes]]:
    with path.open("rb") as file:
        yield iter(lambda: file.read(1 << 16), b"")


def _lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        *lines, rest = (rest + block).split(b"\n")
        yield from lines
    yield rest
