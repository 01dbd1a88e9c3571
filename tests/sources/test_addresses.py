import os
import shutil
from pathlib import Path

import pytest
from textmill.modules.errors import InputError
from textmill.modules.sources import DataSettings, describe, fingerprint

CLASSES = [("Awful,\ntruly", "neg"), ("Très bien", "pos"), ("Fine", "pos")]


@pytest.fixture
def shards(save, tmp_path):
    save("data/part-2.csv", "text,label\ntwo,a\n")
    save("data/part-10.csv", "Label;Text\nb;ten\n")
    save("data/part-11.csv", "text,label\n")
    for clutter in ("README.md", "readme.txt", ".DS_Store", "_SUCCESS", ".cache/old.csv", "a.png"):
        save(f"data/{clutter}", "clutter")
    return tmp_path / "data"


@pytest.fixture
def classes(save, tmp_path):
    for number, (text, label) in enumerate(CLASSES):
        save(f"train/{label}/{number}.txt", text)
    save("train/urls.txt", "beside the classes")
    save("train/pos/.DS_Store", b"\0\1")
    return tmp_path / "train"


def zipped(folder):
    return shutil.make_archive(str(folder), "zip", folder.parent, folder.name)


@pytest.mark.parametrize("address", [str, lambda f: f"{f}/*", lambda f: f"{f}/*.csv", zipped])
def test_shards_are_read_in_order_without_the_clutter(address, shards, pairs):
    assert pairs(address(shards), label="label") == [("two", "a"), ("ten", "b")]


def test_files_that_are_left_out_are_named(shards):
    assert "but not a.png" in describe(DataSettings(address=str(shards))).notes[0]


def test_a_shard_without_the_column_is_named(shards, save, read):
    save("data/part-3.csv", "text,other\nthree,x\n")
    with pytest.raises(InputError, match=r"part-3.csv has no column `label`"):
        read(shards, label="label")


@pytest.mark.parametrize("address", [str, lambda f: f"{f}/*/*.txt", zipped])
def test_folders_are_classes(address, classes, pairs):
    assert pairs(address(classes)) == CLASSES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_each_text_has_its_own_encoding(encoding, classes, save, pairs):
    text = "Le café était très bon, mais la crème brûlée n’était pas à la hauteur."
    save("train/zzz/1.txt", text.encode(encoding))
    assert pairs(classes) == [*CLASSES, (text, "zzz")]


def test_train_and_test_folders_are_not_mixed(classes, read):
    shutil.copytree(classes, classes.parent / "test")
    with pytest.raises(InputError, match="Give the one folder that holds a folder for each class"):
        read(classes.parent)


def test_a_flat_folder_can_hold_one_text_in_each_file(classes, pairs):
    assert pairs(classes / "neg", format="documents") == [("Awful,\ntruly", None)]


def test_a_name_with_brackets_is_not_a_glob(save, pairs):
    assert pairs(save("t [1].csv", "text\nhello\n")) == [("hello", None)]


def test_a_pipe_is_refused(tmp_path, read):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="Save it to a file first"):
        read(tmp_path / "pipe")


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """Serves `tmp_path` to Beam as `bucket://b`, listed flat as an object store is."""
    from apache_beam.io.filesystem import FileMetadata
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.io.localfilesystem import LocalFileSystem

    def local(url):
        return Path(url.replace("bucket://b", str(tmp_path)))

    class Bucket(LocalFileSystem):
        @classmethod
        def scheme(cls):
            return "bucket"

        def has_dirs(self):
            return False

        def exists(self, path):
            return local(path).is_file()

        def metadata(self, path):
            return FileMetadata(path, local(path).stat().st_size)

        def _list(self, prefix):
            urls = (f"bucket://b/{path.relative_to(tmp_path)}" for path in tmp_path.rglob("*"))
            return [self.metadata(u) for u in urls if u.startswith(prefix) and self.exists(u)]

        def open(self, path, *args, **options):
            return super().open(str(local(path)), *args, **options)

    monkeypatch.setattr(FileSystems, "get_filesystem", staticmethod(lambda path: Bucket(None)))
    return "bucket://b"


def test_remote_addresses_go_through_beam(bucket, shards, classes, pairs):
    assert pairs(f"{bucket}/data/part-2.csv", label="label") == [("two", "a")]
    for address in (f"{bucket}/data", f"{bucket}/data/", f"{bucket}/data/part-*"):
        assert pairs(address, label="label") == [("two", "a"), ("ten", "b")]
    assert pairs(f"{bucket}/train") == CLASSES
    assert hashed(f"{bucket}/data") == hashed(shards)
    with pytest.raises(InputError, match="no data file at"):
        pairs(f"{bucket}/none.csv")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        *[(address, "abc") for address in ("e", "e/", "e/**", "e/*", "e/**/*.csv", "e/**.csv")],
        ("e/*.csv", "a"),
        ("e/*/*.csv", "b"),
        ("e/m*", "bc"),
        ("e/may [1]/", "bc"),
    ],
)
def test_a_bucket_is_searched_as_a_disk_is(address, expected, bucket, save, tmp_path, read):
    files = {"e/a.csv": "a", "e/may [1]/b.csv": "b", "e/may [1]/x/c.csv": "c", "e2/d.csv": "d"}
    for name, text in (files | {"e/.old/z.csv": "z"}).items():
        save(name, f"text,label\n{text},x\n")
    for root in (bucket, tmp_path):
        assert "".join(row.text for row in read(f"{root}/{address}")) == expected


@pytest.mark.parametrize("workspace", ["", "own/", "old/copy/"])
def test_a_workspace_is_never_data(workspace, bucket, save, tmp_path, monkeypatch, pairs):
    save("job/t.csv", "text,label\nmine,a\n")
    save(f"job/{workspace}workspace.json", "{}")
    sample = save(f"job/{workspace}runs/0001/to_label.csv", "text,label\nsampled,b\n")
    save("job/exported/1/saved_model.pb", "")
    save("job/exported/1/assets.extra/card.json", "{}")
    monkeypatch.chdir(tmp_path / "job")
    archive = shutil.make_archive(str(tmp_path / "job"), "zip")
    for address in (".", "*", "**/*.csv", f"{bucket}/job", archive):
        assert pairs(address, label="label") == [("mine", "a")]
    assert pairs(sample, label="label") == [("sampled", "b")]


def test_an_unknown_scheme_is_refused(read):
    with pytest.raises(InputError, match="Cannot open nowhere://"):
        read("nowhere://b/t.csv")


def hashed(address, **options):
    return fingerprint(DataSettings(address=str(address), **options))


def test_the_fingerprint_follows_content_and_not_dates_or_names(save):
    path = save("t.csv", "text,label\nx,a\ny,b\n")
    before, stat = hashed(path), Path(path).stat()
    assert hashed(shutil.copy(path, save("copy.csv", ""))) == before
    os.utime(path, (1, 1))
    assert hashed(path) == before
    save("t.csv", "text,label\nx,b\ny,a\n")
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert hashed(path) != before


def test_the_fingerprint_covers_test_and_gold_files(save):
    path, other = save("t.csv", "text\nx\n"), save("u.csv", "text\ny\n")
    assert len({hashed(path), hashed(path, test=other), hashed(path, gold=other)}) == 3


def test_the_fingerprint_covers_class_names_but_not_file_names(classes):
    before = hashed(classes)
    (classes / "neg/0.txt").rename(classes / "neg/other.txt")
    assert hashed(classes) == before
    (classes / "neg").rename(classes / "bad")
    assert hashed(classes) != before


@pytest.mark.parametrize("padding", [b"", b"\0"])
def test_one_bad_byte_in_utf8_is_reported_rather_than_guessed_around(padding, classes, save, read):
    save("train/zzz/1.txt", "Le café était très bon. ".encode() * 20 + padding + b"\xe9 fin")
    with pytest.raises(InputError, match=r"zzz/1.txt is not valid utf-8"):
        read(classes)
