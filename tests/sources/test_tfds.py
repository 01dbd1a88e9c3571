"""TFDS's real builders on made-up corpora. Only the download is replaced."""

import errno
import io
import json
import os
import random
import socket
import tarfile
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from textmill.modules.errors import InputError
from textmill.modules.label_sets import packed
from textmill.modules.sources import DataSettings, describe, fingerprint, open_rows
from textmill.modules.sources.services import download, tfds

POSTS = [
    {"author": "someone", "content": f"post {n} é", "summary": "s", "subreddit": f"sub{n % 2}"}
    for n in range(30)
]
CORPUS = "".join(json.dumps(post) + "\n" for post in [{"content": "no summary"}, *POSTS])
EXPECTED = [(post["content"], None, (post["subreddit"],)) for post in POSTS]


def archive(corpus=CORPUS, member="corpus-webis-tldr-17.json", packing=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    # The real archive's one member is larger than 4 GB, so it is in the zip64 format.
    with (
        zipfile.ZipFile(content, "w", packing) as zipped,
        zipped.open(member, "w", force_zip64=True) as file,
    ):
        file.write(corpus.encode())
    return content.getvalue()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))


@pytest.fixture
def downloads(monkeypatch):
    def downloads(path):
        from tensorflow_datasets.core.download import DownloadManager

        monkeypatch.setattr(tfds, "check_reachable", lambda *_: None)
        for method in ("download", "download_and_extract"):
            monkeypatch.setattr(DownloadManager, method, lambda *_: path)

    return downloads


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.headers)
            mishap = server.mishaps.pop(0) if server.mishaps else None
            start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
            body = server.body[start:]
            self.send_response(503 if mishap == "busy" else 206 if start else server.status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2] if mishap else body)
                server.sent_all = True

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/corpus.zip"
        server.status, server.sent_all = 200, False
        server.asked, server.mishaps, server.ranges = [], [], True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_url():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}/corpus.zip"


def test_reddit_is_prepared_once_and_has_no_label_or_author(downloads, save, tmp_path, read):
    save("corpus/corpus-webis-tldr-17.json", CORPUS)
    downloads(tmp_path / "corpus")
    before = fingerprint(DataSettings(address="tfds:reddit"))
    assert sorted(row[:3] for row in read("tfds:reddit", slices="subreddit")) == sorted(EXPECTED)
    downloads(None)
    assert len(read("tfds:reddit", limit=5)) == 5
    assert fingerprint(DataSettings(address="tfds:reddit")) == before
    with pytest.raises(InputError, match="no column `author`"):
        read("tfds:reddit", slices="author")


def test_imdb_has_class_names_its_own_test_split_and_no_unlabelled_rows(downloads, tmp_path, read):
    with tarfile.open(tmp_path / "imdb.tar.gz", "w:gz") as tar:
        for folder in ("train/pos", "train/neg", "train/unsup", "test/pos"):
            member = tarfile.TarInfo(f"aclImdb/{folder}/0.txt")
            member.size = len(folder)
            tar.addfile(member, io.BytesIO(folder.encode()))
    downloads(tmp_path / "imdb.tar.gz")
    assert describe(DataSettings(address="tfds:imdb_reviews")).labelled
    test, *data = [(row.part, row.text, row.label) for row in read("tfds:imdb_reviews")]
    assert test == ("test", "test/pos", "pos")
    assert sorted(data) == [("data", "train/neg", "neg"), ("data", "train/pos", "pos")]


def test_validation_stands_in_for_a_test_split_with_secret_labels(tmp_path, read):
    import tensorflow_datasets

    class MadeUpBenchmark(tensorflow_datasets.core.GeneratorBasedBuilder):
        VERSION = "1.0.0"

        def _info(self):
            kinds = tensorflow_datasets.features
            features = {"sentence": kinds.Text(), "label": kinds.ClassLabel(names=["no", "yes"])}
            return tensorflow_datasets.core.DatasetInfo(
                builder=self, features=kinds.FeaturesDict(features)
            )

        def _split_generators(self, _):
            labels = {"train": [-1, 0], "validation": [1], "test": [-1]}
            return {split: self._generate_examples(split, labels[split]) for split in labels}

        def _generate_examples(self, split, labels):
            return enumerate({"sentence": split, "label": label} for label in labels)

    rows = [(row.part, row.text, row.label) for row in read("tfds:made_up_benchmark")]
    assert rows == [("test", "validation", "yes"), ("data", "train", "no")]


def test_a_limit_streams_only_the_head_of_reddit(server, tmp_path, read):
    server.body = archive(CORPUS * 12_000, packing=zipfile.ZIP_STORED)
    rows = read("tfds:reddit", slices="subreddit", limit=20, reddit_url=server.url)
    server.shutdown()
    assert [row[:3] for row in rows] == EXPECTED[:20]
    assert not server.sent_all
    assert not (tmp_path / "tfds" / "reddit").exists()


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (404, b"", "Cannot download tfds:reddit: 404"),
        (200, b"<html>Sign in</html>", "not a zip"),
        (200, archive()[:150], "not a zip, or is damaged"),
        (200, archive(member="other.json"), "holds no corpus-webis-tldr-17.json"),
    ],
    ids=["missing", "web page", "cut short", "another archive"],
)
def test_a_wrong_download_is_explained(status, body, message, server, read):
    server.status, server.body = status, body
    with pytest.raises(InputError, match=message):
        read("tfds:reddit", limit=100, reddit_url=server.url)


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_says_who_asks_and_outlasts_mishaps(ranges, server):
    server.body, server.ranges = random.Random(0).randbytes(500_000), ranges
    server.mishaps = ["busy", "cut", "cut"]
    with download.stream(server.url, "the set", "") as blocks:
        assert b"".join(blocks) == server.body
    assert [asked["User-Agent"].split("/")[0] for asked in server.asked] == ["textmill"] * 4


def test_tfds_downloads_under_textmills_name_too(server, monkeypatch, read):
    from tensorflow_datasets.datasets.reddit import reddit_dataset_builder as reddit

    server.body = archive()
    monkeypatch.setattr(reddit.Builder, "url_infos", {})
    monkeypatch.setattr(reddit, "_URL", server.url)
    assert len(read("tfds:reddit")) == len(POSTS)
    assert {asked["User-Agent"].split("/")[0] for asked in server.asked} == {"textmill"}


@pytest.mark.parametrize("stage", ["checking", "downloading", "extracting", "writing"])
def test_a_full_disk_is_reported_as_that(stage, downloads, monkeypatch, read):
    import tensorflow as tf
    from tensorflow_datasets.core import utils
    from tensorflow_datasets.core.download import DownloadManager, extractor

    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    errors = {
        "downloading": full,
        "extracting": extractor.ExtractError(f"Error while extracting a to b: {full}"),
        "writing": tf.errors.ResourceExhaustedError(None, None, f"shard; {full.strerror}"),
    }

    def fail(*_):
        raise errors[stage]

    downloads(None)
    monkeypatch.setattr(DownloadManager, "download_and_extract", fail)
    monkeypatch.setattr(utils, "has_sufficient_disk_space", lambda *_, **__: stage in errors)
    with pytest.raises(InputError, match=r"too full.*40 GB.*data.tfds_dir"):
        read("tfds:reddit")


@pytest.mark.parametrize("limit", [None, 10])
@pytest.mark.parametrize("step", [describe, lambda settings: next(open_rows(settings)[1])])
def test_no_network_is_explained(limit, step, closed_url, monkeypatch):
    from tensorflow_datasets.datasets.reddit import reddit_dataset_builder as reddit

    (info,) = reddit.Builder.url_infos.values()
    monkeypatch.setattr(reddit.Builder, "url_infos", {closed_url: info})
    monkeypatch.setattr(reddit, "_URL", closed_url)
    with pytest.raises(InputError, match=r"no connection to 127.0.0.1.*downloads/manual.*`sample`"):
        step(DataSettings(address="tfds:reddit", limit=limit))


def test_a_local_copy_of_reddit_needs_no_network(save, closed_url, read):
    zipped = save("tfds/downloads/manual/corpus-webis-tldr-17.zip", archive())
    rows = read("tfds:reddit", slices="subreddit", limit=100, reddit_url=closed_url)
    assert [row[:3] for row in rows] == EXPECTED
    for path in (zipped, save("corpus-webis-tldr-17.json", CORPUS)):
        assert [row[:3] for row in read(path, text="content", slices="subreddit")[1:]] == EXPECTED


@pytest.mark.parametrize(
    ("name", "message"),
    [("redit", "no set `redit`"), ("mnist", "no text feature"), ("glue/none", "Cannot open")],
)
def test_an_unfit_set_is_refused(name, message, read):
    with pytest.raises(InputError, match=message):
        read(f"tfds:{name}")


def test_a_sequence_of_classes_is_several_labels(tmp_path, read):
    import tensorflow_datasets

    kinds = tensorflow_datasets.features
    tags = [["a"], ["b", "a"], []]

    class Tagged(tensorflow_datasets.core.GeneratorBasedBuilder):
        VERSION = tensorflow_datasets.core.Version("1.0.0")

        def _info(self):
            features = {
                "text": kinds.Text(),
                "tags": kinds.Sequence(kinds.ClassLabel(names=[*"ab"])),
            }
            return tensorflow_datasets.core.DatasetInfo(
                builder=self, features=kinds.FeaturesDict(features)
            )

        def _split_generators(self, _):
            return {"train": self._generate_examples()}

        def _generate_examples(self):
            return ((n, {"text": str(n), "tags": names}) for n, names in enumerate(tags))

    Tagged(data_dir=tmp_path / "tfds").download_and_prepare()
    found = sorted((row.text, row.label) for row in read("tfds:tagged", label="tags"))
    assert [label for _, label in found] == list(map(packed, tags))
