"""What a Beam worker runs must bear its other threads, and jobs that are done twice."""

import ast
import gc
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import apache_beam as beam
import pytest
from etils import epath
from textmill.modules import labelers, threads
from textmill.modules.data import drafts, shard_jobs, shards
from textmill.modules.errors import InputError
from textmill.modules.import_walk import imported_names
from textmill.modules.labelers.textblob import installed
from textmill.pipeline.beam_options import beam_options

THREADS = 4


def together(call):
    """What each thread gets, when all call at the same moment."""
    start = threading.Barrier(THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        calls = [pool.submit(lambda: (start.wait(), call())[1]) for _ in range(THREADS)]
    return [each.result() for each in calls]


@pytest.fixture
def rules(tmp_path, monkeypatch):
    """`rules(source)` gives the settings for the function `label` in that source."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)

    def save(source):
        (tmp_path / "threaded_rules.py").write_text(source)
        return labelers.LabelerSettings(name="threaded_rules.label")

    yield save
    sys.modules.pop("threaded_rules", None)


@pytest.fixture
def others_parse():
    """Stands for a thread that parses whenever the garbage collector lets it in."""

    def parse(*_):
        ast.parse("x")

    gc.callbacks.append(parse)
    yield
    gc.callbacks.remove(parse)


def test_code_is_parsed_while_other_threads_parse(others_parse, tmp_path):
    (tmp_path / "long.py").write_text("import os\n" + "x = [1, 2]\n" * 2000)
    assert list(imported_names(tmp_path / "long.py")) == ["os"]
    assert installed.rules_digest(installed.package_folder()) in installed.VERIFIED_DIGESTS
    assert gc.isenabled()


def test_threads_wait_for_one_loading_and_share_it():
    @threads.loaded_once(1)
    def load(name):
        time.sleep(0.05)
        return [name]

    assert len(set(map(id, together(partial(load, "model"))))) == 1
    assert load("other") == ["other"]


def test_threads_share_one_encoder_and_get_the_same_vectors(encoder_folder, tmp_path):
    from textmill.modules.models.encoder import hub, transformer
    from textmill.modules.models.encoder.reading import Reading
    from textmill.modules.models.encoder.vector_cache import VectorCache, embed_shard

    reading, pretrained = Reading(str(encoder_folder), 17, None, 1), hub.find(str(encoder_folder))
    assert len(set(map(id, together(partial(transformer.frozen, pretrained, reading))))) == 1

    texts = ["refund my invoice", "the site is down"]
    cache = VectorCache(epath.Path(tmp_path / "cache"), texts)
    [source] = cache.write_missing(texts, epath.Path(tmp_path))
    together(partial(embed_shard, reading, pretrained.revision, source, cache.folder))
    cache.refresh()
    alone = transformer.frozen(pretrained, reading).embed(texts).numpy()
    assert cache.vectors_of(texts) == pytest.approx(alone, abs=0.01)
    assert len(list(cache.folder.iterdir())) == 1


def test_a_users_function_is_called_by_one_thread_at_a_time(rules):
    settings = rules(
        "import time\n"
        "def label(text):\n"
        "    global current\n"
        "    current = text\n"
        "    time.sleep(0.002)\n"
        "    return current\n"
    )

    def own_names():
        texts = [f"{threading.get_ident()}-{n}" for n in range(5)]
        return labelers.label_texts(settings, texts)[0] == texts

    assert all(together(own_names))


def test_threads_that_import_a_function_leave_python_as_it_was(rules, tmp_path):
    settings = rules("import time\ntime.sleep(0.05)\nlabel = str")
    assert together(partial(labelers.label_texts, settings, ["a"])) == [(["a"], [None])] * THREADS
    assert sys.path.count(str(tmp_path)) == 1
    assert not sys.dont_write_bytecode


def test_a_file_is_whole_while_it_is_written_again(tmp_path):
    target, content = epath.Path(tmp_path / "words.txt"), b"word\n" * 200_000
    drafts.write_whole(target, content)

    def write_and_read():
        sizes = set()
        for _ in range(20):
            drafts.write_whole(target, content)
            sizes.add(len(target.read_bytes()))
        return sizes

    assert together(write_and_read) == [{len(content)}] * THREADS
    assert list(tmp_path.iterdir()) == [tmp_path / "words.txt"]


def write_own_name(rows, target):
    """No two attempts agree, as with a labeler that draws lots."""
    shards.write(target, [{"text": shards.strings([target.name] * rows)}])
    return target.name


def refuse(number, target):
    target.write_text("half of it")
    if number:
        raise InputError(f"Shard {number} is wrong.")


def pipeline():
    return beam.Pipeline(argv=beam_options(()))


def test_only_the_attempt_that_counted_leaves_its_file(tmp_path, monkeypatch):
    def thrice(work, folder, *job, once=drafts.write):
        return [once(work, folder, *job) for _ in range(3)][1]

    monkeypatch.setattr(drafts, "write", thrice)
    root = epath.Path(tmp_path)
    jobs = [(rows, root / "out" / f"{rows}.parquet") for rows in (2, 0, 1)]
    names = shard_jobs.write(pipeline(), write_own_name, jobs, root / "scratch", title="", rows=3)
    assert sorted(file.name for file in (root / "out").iterdir()) == ["1.parquet", "2.parquet"]
    written = shards.texts([jobs[0][-1], jobs[2][-1]], "text")
    assert list(written) == [names[0], names[0], names[2]]


def test_a_draft_that_is_lost_fails_the_step(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "write", lambda *_: ("lost.parquet", None))
    root = epath.Path(tmp_path)
    with pytest.raises(FileNotFoundError, match="lost"):
        shard_jobs.write(pipeline(), print, [(root / "out.parquet",)], root, title="", rows=1)


def test_a_mistake_in_one_job_is_told_plainly_and_no_file_is_left(tmp_path):
    root = epath.Path(tmp_path)
    jobs = [(number, root / "out" / f"{number}.txt") for number in range(3)]
    with pytest.raises(InputError, match=r"^Shard 1 is wrong\.$"):
        shard_jobs.write(pipeline(), refuse, jobs, root / "scratch", title="", rows=3)
    assert not (root / "out").exists()
