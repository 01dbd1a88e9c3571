"""Finds the files at an address: on a disk, in a bucket or in a zip."""

import glob
import io
import os
import re
import weakref
import zipfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import PurePath

from ..errors import InputError
from .files import File, unreadable

# What systems, editors and publishers leave beside data. Spark's markers are `_SUCCESS` and kin.
_CLUTTER = re.compile(
    r"[.].*|~\$.*|.*~|__MACOSX|_(SUCCESS|metadata|common_metadata|temporary)|thumbs\.db|desktop\.ini"
    r"|(readme|licen[cs]e)\.(txt|md|rst|html?|pdf)|(?-i:README|LICEN[CS]E)"
    r"|dataset[-_](infos?|dict|metadata)\.json|cache-[0-9a-f]+\.arrow",
    re.IGNORECASE,
)
_WORKSPACE_MARKER = "workspace.json"
_WORKSPACE_FOLDERS = ("runs", "cache", "serving", "studies", "evaluations")

Exists = Callable[[str], bool]


def find_files(address: str) -> list[File]:
    """The files at `address`, in the order of their names. A zip counts as a folder."""
    if address.startswith(("http://", "https://")):
        raise InputError(f"{address} is a web address. Download the file, and give its path.")
    try:
        found = _remote(address) if is_remote(address) else _local(address.removeprefix("file://"))
    except OSError as error:
        raise unreadable(address, error) from error
    files = [member for file in found for member in _unzipped(file)]
    if not files:
        raise InputError(f"There is no data file at {address}. Check the path.")
    return sorted(files, key=lambda file: _natural_order(file.name))


def is_remote(address: str) -> bool:
    return bool(re.match(r"(?!file:)\w+://", address))


def _natural_order(name: str) -> list[str]:
    """Puts `part-2` before `part-10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _local(address: str) -> list[File]:
    path = os.path.expanduser(address)
    exists = cache(os.path.exists)
    if exists(path):
        paths = [path]
    elif glob.has_magic(path):
        matches = glob.glob(_any_depth(path), recursive=True)
        root = _fixed_part(path)
        paths = [match for match in matches if _may_be_data(match.rstrip("/"), root, exists)]
    else:
        raise InputError(
            f"There is no file or folder {address}. Check the path; "
            "the data can also be a glob, `tfds:NAME`, `bigquery:QUERY` or `sample`."
        )
    files = {file.name: file for path in paths for file in _walk(str(PurePath(path)), exists)}
    return list(files.values())


def _walk(path: str, exists: Exists) -> Iterator[File]:
    """pathlib would take longer than reading a small file does."""
    if os.path.isfile(path):
        status = os.stat(path)
        # A Beam worker may open it, from another current folder.
        whole = path if os.path.isabs(path) else f"{os.getcwd()}/{path}"
        yield File(path, status.st_size, status.st_ctime_ns, partial(io.FileIO, whole))
    elif os.path.isdir(path):
        folder = "" if path == "." else path.rstrip("/") + "/"
        for child in os.listdir(path):
            if not _is_passed_over(folder, child, exists):
                yield from _walk(folder + child, exists)
    else:
        raise InputError(
            f"{path} is a pipe, a device or a broken link, and the data is read more than once. "
            "Save it to a file first."
        )


def _remote(address: str) -> list[File]:
    """Beam only lists here: its own patterns miss the depths of `a/` and the top of `a/**/*`."""
    from fsspec.utils import glob_translate

    named = address.rstrip("/")
    root = _fixed_part(named + "/")
    has_wildcard = root != named + "/"
    try:
        # Reading one object needs no right to list its bucket.
        could_be_object = not has_wildcard and address == named and named.count("/") > 2
        exact = _listed(address) if could_be_object else []
        if any(file.size for file in exact):
            return exact
        files = _listed(root + "**")
        matches = re.compile(glob_translate(_any_depth(named))).match
    except (ValueError, ImportError) as error:
        raise InputError(f"Cannot open {address}: {error}") from error
    paths = {path for file in files for path in _way_to(file.name, root)}
    if has_wildcard:
        # As on a disk, a name may hold brackets, and a folder that matches is read whole.
        chosen = {named} if named in paths else set(filter(matches, paths))
        files = [file for file in files if chosen.intersection(_way_to(file.name, root))]
    return [file for file in files if _may_be_data(file.name, root, paths.__contains__)] or exact


def _listed(pattern: str) -> list[File]:
    from apache_beam.io.filesystem import CompressionTypes
    from apache_beam.io.filesystems import FileSystems

    opener = partial(FileSystems.open, compression_type=CompressionTypes.UNCOMPRESSED)
    return [
        File(
            each.path, each.size_in_bytes, each.last_updated_in_seconds, partial(opener, each.path)
        )
        for each in FileSystems.match([pattern])[0].metadata_list
        # Object stores list a folder as an empty object whose name ends in a slash.
        if not each.path.endswith("/")
    ]


def _unzipped(file: File) -> list[File]:
    if not file.name.lower().endswith(".zip"):
        return [file]
    # The members share one open archive, as listing it anew for each would take quadratic time.
    with file.explaining_failure():
        stored = file.open_stored()
        archive = zipfile.ZipFile(stored)
    weakref.finalize(archive, stored.close)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(f"{file.name} has a password. Unpack it, and give the folder.")
    paths = {path for name in archive.namelist() for path in _way_to(name, "")}
    return [
        File(f"{file.name}/{m.filename}", m.file_size, file.changed, partial(archive.open, m))
        for m in archive.infolist()
        if not m.is_dir() and _may_be_data(m.filename, "", paths.__contains__)
    ]


def _any_depth(pattern: str) -> str:
    """gsutil and Beam take `**.csv` for `**/*.csv`."""
    return re.sub(r"(?<![^/])\*\*(?=[^/])", "**/*", pattern)


def _fixed_part(pattern: str) -> str:
    """The folders before the first wildcard, with their last slash."""
    start = re.split(r"[*?\[]", pattern)[0]
    return start[: start.rfind("/") + 1]


def _way_to(path: str, root: str) -> list[str]:
    """The folders between `root` and `path`, and then `path`."""
    parts = path.removeprefix(root).split("/")
    return [root + "/".join(parts[: depth + 1]) for depth in range(len(parts))]


def _may_be_data(path: str, root: str, exists: Exists) -> bool:
    """Only what lies below `root` is judged: what the user names outright is always read."""
    steps = (step.rpartition("/") for step in _way_to(path, root))
    return not any(_is_passed_over(folder + slash, name, exists) for folder, slash, name in steps)


def _is_passed_over(folder: str, name: str, exists: Exists) -> bool:
    """Whether an entry of `folder` is clutter, a workspace or a part of one, or a pushed model."""
    if _CLUTTER.fullmatch(name):
        return True
    if name in (_WORKSPACE_MARKER, *_WORKSPACE_FOLDERS) and _is_workspace(folder, exists):
        return True
    if name.endswith(".txt"):
        return False  # There can be a million of these, and each look takes a system call.
    return _is_workspace(f"{folder}{name}/", exists) or exists(f"{folder}{name}/saved_model.pb")


def _is_workspace(folder: str, exists: Exists) -> bool:
    has_marker = exists(folder + _WORKSPACE_MARKER)
    return has_marker and any(exists(folder + part) for part in _WORKSPACE_FOLDERS)
