"""`predict --input` on Beam writes what it writes without it."""

import gzip
import json
import socket
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import bucket
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from etils import epath
from made_up import write_csv
from servers import RELEASED_MODEL
from tagging_model import write_tagging_model
from textmill.pipeline.predicting import job

ON_BEAM = ("--set", "beam=[--direct_num_workers=1]")
TEXTS = ["refund my\ninvoice", "", 'crash, "password"', "=1+1", "wonderful é 😍"]


@pytest.fixture(scope="module")
def tagging(tmp_path_factory):
    return write_tagging_model(tmp_path_factory.mktemp("tagging") / "1")


@pytest.fixture
def predict(textmill, tagging, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(job, "PIECE_ROWS", 4)

    def call(source, target, *more, model=tagging):
        files = ("--input", source, "--output", target)
        status, _, errors = textmill("predict", *files, "--workspace", model, *more)
        assert not list(tmp_path.rglob(".textmill-*"))
        return status, errors

    return call


def rows(first, count, **more):
    return [{"id": n, "text": TEXTS[n % len(TEXTS)], **more} for n in range(first, first + count)]


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def one_file():
    return write_csv(Path("in.csv"), rows(0, 10))


def files_of_several_shapes():
    Path("in").mkdir()
    write_csv(Path("in/part-2.csv"), rows(0, 6))
    write_lines("in/part-10.jsonl", rows(6, 7, nested={"a": [1, None]}))
    Path("in/part-11.csv").touch()
    return "in"


def typed_tables():
    Path("in").mkdir()
    for number in range(2):
        records = rows(5 * number, 5, day=date(2020, 1, 2), price=Decimal("1.50"))
        pq.write_table(pa.Table.from_pylist(records), f"in/{number}.parquet")
    return "in"


def late_column():
    write_lines("in.jsonl", rows(0, 2500) + rows(2500, 1, late=True))
    return "in.jsonl"


def late_column_in_one_of_two():
    write_lines("in-more.jsonl", rows(0, 3))
    return late_column().replace(".", "*.")


def zipped():
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name in ("a.csv", "b.csv"):
            archive.write(one_file(), name)
    return "in.zip"


@pytest.mark.parametrize(
    ("make", "suffix"),
    [
        (one_file, ".csv"),
        (files_of_several_shapes, ".csv"),
        (files_of_several_shapes, ".jsonl"),
        (typed_tables, ".jsonl"),
        (late_column, ".jsonl"),
        (late_column_in_one_of_two, ".tsv"),
        (zipped, ".csv"),
    ],
)
def test_one_file_is_the_same_byte_for_byte(predict, make, suffix, monkeypatch):
    if "late" in make.__name__:
        monkeypatch.setattr(job, "PIECE_ROWS", 1000)
    source = make()
    _, local = predict(source, f"local{suffix}")
    status, on_beam = predict(source, f"beam{suffix}", *ON_BEAM)
    assert status == 0
    assert on_beam.splitlines()[-1] == local.splitlines()[-1].replace("local.", "beam.")
    assert Path(f"beam{suffix}").read_bytes() == Path(f"local{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("make", "is_cut_here"),
    [(files_of_several_shapes, False), (typed_tables, False), (one_file, True), (zipped, True)],
)
def test_workers_read_plain_files_themselves(predict, make, is_cut_here, monkeypatch):
    cuts = []
    monkeypatch.setattr(job, "_cut", lambda table: cuts.append(table) or [list(table)])
    assert predict(make(), "out.csv", *ON_BEAM)[0] == 0
    assert bool(cuts) == is_cut_here


def test_a_single_label_model_explains_the_same(predict):
    for name, more in (("local.csv", ()), ("beam.csv", ON_BEAM)):
        assert predict(one_file(), name, "--explain", *more, model=RELEASED_MODEL)[0] == 0
    assert Path("beam.csv").read_text() == Path("local.csv").read_text()
    assert "predicted_label,confidence,explanation,sure" in Path("beam.csv").read_text()


@pytest.mark.parametrize(
    ("make", "sizes"), [(one_file, [4, 4, 2]), (files_of_several_shapes, [6, 7])]
)
def test_shards_hold_every_row_in_order(predict, make, sizes):
    source = make()
    predict(source, "local.jsonl")
    assert predict(source, "out/part-*.jsonl.gz", *ON_BEAM)[0] == 0
    files = sorted(Path("out").iterdir())
    assert [file.name for file in files] == [f"part-0000{n}.jsonl.gz" for n in range(len(sizes))]
    shards = [gzip.decompress(file.read_bytes()) for file in files]
    assert [shard.count(b"\n") for shard in shards] == sizes
    assert b"".join(shards) == Path("local.jsonl").read_bytes()

    status, errors = predict(source, "out/part-*.jsonl.gz", *ON_BEAM)
    assert status == 2 and "part-00000.jsonl.gz exists" in errors


def test_the_scratch_files_and_the_shards_may_be_in_a_bucket(predict, tmp_path, monkeypatch):
    bucket.teach_etils(monkeypatch)
    source, root = files_of_several_shapes(), f"file://bucket{tmp_path}/root"
    predict(source, "local.csv")
    assert predict(source, "beam.csv", *ON_BEAM, "--set", f"pipeline_root={root}")[0] == 0
    assert Path("beam.csv").read_bytes() == Path("local.csv").read_bytes()
    assert epath.Path(root).exists()

    assert predict(source, f"{root}/out/*.csv", *ON_BEAM)[0] == 0
    files = sorted(epath.Path(root, "out").iterdir())
    bodies = [file.read_bytes().partition(b"\n")[2] for file in files]
    assert b"".join(bodies) == Path("local.csv").read_bytes().partition(b"\n")[2]


def test_a_malformed_row_is_named_and_nothing_is_written(predict):
    source = files_of_several_shapes()
    with Path("in/part-10.jsonl").open("a") as file:
        file.write("{broken\n")
    status, errors = predict(source, "out/part-*.csv", *ON_BEAM)
    assert status == 2 and "in/part-10.jsonl:8 is malformed" in errors
    assert not list(Path("out").iterdir())


@pytest.mark.parametrize(
    ("target", "more", "message"),
    [
        ("in.csv", ON_BEAM, "is an input"),
        ("*.csv", ON_BEAM, "in.csv exists"),
        ("out/part-*.xlsx", ON_BEAM, "End the name in .csv"),
        ("*/part.csv", ON_BEAM, "needs one *, in the file's own name"),
        ("[a]/part-*.csv", ON_BEAM, "for a pattern"),
        ("part-*.csv", (), "with a runner in `beam` makes shards"),
    ],
)
def test_an_output_that_cannot_be_used_is_refused(predict, target, more, message):
    status, errors = predict(one_file(), target, *more)
    assert status == 2 and message in errors
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_persons_own_file_is_refused_before_any_work(predict, monkeypatch):
    monkeypatch.setattr(job.Workers, "write", lambda *_: pytest.fail("the workers were started"))
    Path("notes.csv").write_text("my,notes\n1,2\n")
    status, errors = predict(one_file(), "notes.csv", *ON_BEAM)
    assert status == 2 and "textmill did not write it" in errors
    assert Path("notes.csv").read_text() == "my,notes\n1,2\n"


def test_a_job_server_that_does_not_answer_is_named(predict):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        endpoint = f"--job_endpoint=127.0.0.1:{silent.getsockname()[1]}"
        beam = ["--runner=PortableRunner", endpoint, "--job_server_timeout=1"]
        setting = json.dumps([*beam, "--sdk_container_image=unused"])
        status, errors = predict(one_file(), "out.csv", "--set", f"beam={setting}")
    assert status == 2 and "job server did not answer" in errors
