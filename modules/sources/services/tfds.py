"""Text sets of TensorFlow Datasets, through their own builders."""

import copy
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from ... import terminal
from ...errors import InputError
from ..settings import DataSettings
from ..source import Advance, NamedSource, Record, unwatched
from .download import check_reachable, download_failed, user_agent, without_warnings

_BATCH_ROWS = 1024
_FULL_DISK = re.compile("No space left on device|Disk quota exceeded|Not enough disk space")


class TfdsSplit(NamedSource):
    """One split of a set. It is downloaded and prepared when it is first read."""

    def __init__(self, name: str, settings: DataSettings) -> None:
        self.name = f"tfds:{name}"
        self.builder = _builder(name, settings.tfds_dir)
        self.is_reddit = self.builder.name == "reddit"
        self._split = "train"
        # Reddit's supervised pair is a post and its summary, which is no class.
        text, label = (self.builder.info.supervised_keys or (None, None))[:2]
        lists = (label, *settings.label_columns)
        self._classes, self.columns = _columns(self.builder.info.features, lists)
        self.text = (text,) if text in self.columns else ()
        own = list(self._classes)
        self.label = label if label in own else own[0] if len(own) == 1 else None
        if not self.columns:
            raise InputError(f"{self.name} has no text feature. Choose a set of texts.")

    @property
    @without_warnings()
    def is_prepared(self) -> bool:
        return bool(self.builder.is_prepared())

    @property
    def size(self) -> int | None:  # type: ignore[override]
        splits = self.builder.info.splits
        return splits[self._split].num_examples if self._split in splits else None

    def identity(self) -> str:
        return str(self.builder.info.full_name)

    def check(self) -> None:
        if not self.is_prepared:
            manual = self.manual_folder()
            for url, info in (self.builder.url_infos or {}).items():
                if not (manual / (info.filename or "-")).is_file():
                    check_reachable(url, self.name, self.offline_advice())
                    return

    def prepare(self) -> None:
        if self.is_prepared:
            return
        from unittest.mock import patch

        self.check()
        terminal.say(f"  Downloading and preparing {self.name} in {self.builder.data_dir}, once")
        try:
            with (
                terminal.progress("Preparing", None) as bar,
                # TFDS draws its own bars on standard error, which is the log file during a run.
                redirect_stderr(bar.fp),
                # TFDS makes its own session, which retries but takes no headers.
                patch("requests.utils.default_user_agent", user_agent),
            ):
                self.builder.download_and_prepare()
        except Exception as error:  # Builders are other people's code, and raise what they like.
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> InputError:
        import requests
        import tensorflow_datasets as tfds

        folder = self.builder.data_dir_root
        # TensorFlow and TFDS's extractor pass on the system's words, but not its error number.
        if _FULL_DISK.search(str(error)):
            need = (
                "All of Reddit needs about 40 GB; with --limit, only its first posts are fetched."
                if self.is_reddit
                else "It needs room for the archive, its content and the prepared set."
            )
            return InputError(
                f"The disk of {folder} is too full to prepare {self.name}. {need} Free some "
                "space, or name another folder with data.tfds_dir."
            )
        # An AssertionError is how TFDS asks for a manual download.
        fetching = requests.RequestException | tfds.download.DownloadError | AssertionError
        if isinstance(error, fetching | ConnectionError | TimeoutError):
            return download_failed(self.name, error, self.offline_advice())
        return InputError(
            f"Cannot prepare {self.name} in {folder}: {str(error).strip().rstrip('.')}. Check that "
            "you may write there, and delete a damaged archive from its `downloads` folder."
        )

    def test_split(self) -> "TfdsSplit | None":
        # Some sets, such as GLUE's, keep the test labels secret and publish `validation` instead.
        for split in ("test", "validation"):
            if split in self.builder.info.splits:
                other = copy.copy(self)
                other._split = split
                if next(other.read([0], unwatched), None):
                    return other
        return None

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        import tensorflow_datasets as tfds

        self.prepare()
        if self._split not in self.builder.info.splits:
            splits = ", ".join(self.builder.info.splits)
            raise InputError(f"{self.name} has no `train` split, only {splits}. Choose another.")
        names = [self.columns[at] for at in wanted]
        decoded = {*names, self.label} - {None}
        examples = self.builder.as_dataset(
            self._split,
            decoders=tfds.decode.PartialDecoding(dict.fromkeys(decoded, True)),
            read_config=tfds.ReadConfig(try_autocache=False),
        )
        number = 0
        for batch in examples.ragged_batch(_BATCH_ROWS):
            cells = {name: self._cells(name, _as_list(values)) for name, values in batch.items()}
            for at in range(len(cells[names[0]])):
                number += 1
                if self.label is None or cells[self.label][at] is not None:
                    yield f"{self.name}[{self._split}]:{number}", [cells[n][at] for n in names]
            advance(at + 1)

    def _cells(self, name: str, values: list[Any]) -> list[Any]:
        if values and isinstance(values[0], list):
            return [self._cells(name, items) for items in values]
        if name in self._classes:
            # TFDS marks an unlabelled row with -1.
            return [self._classes[name].int2str(value) if value >= 0 else None for value in values]
        return [v.decode(errors="replace") if isinstance(v, bytes) else v for v in values]

    def manual_folder(self) -> Path:
        """Where TFDS looks for archives that were downloaded by hand."""
        return Path(self.builder.data_dir_root) / "downloads" / "manual"

    def offline_advice(self) -> str:
        return (
            f"Connect to the network, or put a copy of the set's archive in {self.manual_folder()}."
            " To try textmill without a network, use the data `sample`."
        )


@without_warnings()
def _builder(name: str, folder: str | None) -> Any:
    import tensorflow_datasets as tfds

    folder = folder or os.environ.get("TFDS_DATA_DIR") or "~/tensorflow_datasets"
    folder = os.path.expanduser(folder)  # noqa: PTH111  (pathlib would mangle gs://)
    known = tfds.list_builders(with_community_datasets=False)
    bare = name.split("/")[0].split(":")[0]
    # An unknown name would send TFDS looking for community sets on the network.
    if bare not in known and not tfds.core.Path(folder, bare).is_dir():
        raise InputError(
            f"TensorFlow Datasets has no set `{name}`. Check the name in its catalogue; examples "
            "are tfds:reddit, tfds:imdb_reviews and tfds:ag_news_subset."
        )
    try:
        return tfds.builder(name, data_dir=folder)
    except (ValueError, AssertionError, ImportError, tfds.core.DatasetNotFoundError) as error:
        raise InputError(f"Cannot open tfds:{name}: {error}") from error


def _as_list(values: Any) -> list[Any]:
    """Lists of differing lengths come as a RaggedTensor."""
    return values.to_list() if hasattr(values, "to_list") else values.numpy().tolist()


def _columns(features: Any, lists: Sequence[Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The features that are classes, and all that hold one value a row except the user's name.

    Those named in `lists` may hold several. Others that do are mostly words, or their tags.
    """
    import tensorflow_datasets as tfds

    def item_of(name: str, feature: Any) -> Any:
        is_list = name in lists and isinstance(feature, tfds.features.Sequence)
        return feature.feature if is_list else feature

    items = {name: item_of(name, feature) for name, feature in sorted(features.items())}
    plain = {
        name: feature
        for name, feature in items.items()
        if isinstance(feature, tfds.features.Tensor) and feature.shape == () and name != "author"
    }
    if not any(feature.np_dtype in (object, "O", str) for feature in plain.values()):
        return {}, ()
    classes = {name: f for name, f in plain.items() if isinstance(f, tfds.features.ClassLabel)}
    return classes, tuple(plain)
