"""What the embedded server does beyond TF Serving's contract."""

import gzip
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread

import numpy as np
import psutil
import pytest
from servers import push, serving_folder, wait_until
from textmill.modules.errors import InputError
from textmill.serving.server.bodies import MAX_BYTES, MAX_TEXTS
from textmill.serving.server.watcher import Watcher

TOO_MUCH = b'{"instances": ["' + b"a" * MAX_BYTES + b'"]}'


def test_it_listens_on_loopback_only(embedded):
    sockets = psutil.Process(embedded.process.pid).net_connections()
    assert [found.laddr.ip for found in sockets if found.status == "LISTEN"] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8501", 200),
        ("LOCALHOST", 200),
        ("[::1]:8501", 200),
        ("rebound.example", 403),
        ("127.0.0.1.rebound.example:8501", 403),
        ("localhost.rebound.example", 403),
    ],
)
def test_it_answers_only_to_local_names(embedded, host, status):
    assert embedded.get(headers={"Host": host}).status_code == status
    assert embedded.send("GET", "/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("sent", ["whole", "in chunks", "gzipped"])
def test_an_oversized_body_is_refused(embedded, sent):
    options = {
        "whole": {"data": TOO_MUCH},
        "in chunks": {"data": iter([TOO_MUCH])},
        "gzipped": {"data": gzip.compress(TOO_MUCH, 1), "headers": {"Content-Encoding": "gzip"}},
    }
    response = embedded.post(":predict", **options[sent])
    assert response.status_code == 413
    assert "over 8 MiB" in response.json()["error"]
    assert embedded.post(":predict", {"instances": ["refund"]}).ok


def test_a_small_body_cannot_ask_for_a_huge_job(embedded):
    assert embedded.post(":predict", {"inputs": [""] * MAX_TEXTS}).ok
    assert embedded.post(":predict", {"inputs": [""] * (MAX_TEXTS + 1)}).status_code == 413
    repeated = {"context": {"text": "a" * 10_000}, "examples": [{}] * MAX_TEXTS}
    assert embedded.post(":classify", repeated | {"signature_name": "classify"}).status_code == 413
    assert embedded.send("POST", "/explain", json={"text": "a" * 10_001}).status_code == 413


@pytest.mark.parametrize(
    "options",
    [
        {"data": b'{"instances": ["\xff"]}'},
        {"data": b'{"instances": ["\\ud800"]}'},
        {"data": b"[" * 500 + b"]" * 500},
        {"data": b"[" * 100_000},
        {"data": b"not gzip", "headers": {"Content-Encoding": "gzip"}},
        {"body": {"instances": [["a"], ["b"]]}},
        {"body": {"inputs": "a"}},
        {"body": {"inputs": ["no tf.Example"], "signature_name": "classify"}},
    ],
)
def test_garbage_is_the_clients_mistake(embedded, options):
    assert embedded.post(":predict", **options).status_code == 400
    assert embedded.get().ok
    assert "Traceback" not in embedded.log.read_text()


def test_clients_that_ask_together_each_get_their_own_answers(embedded, pushed):
    texts = list(pushed("embedding").predictions["text"])
    batches = [texts[start : start + 1 + start % 5] for start in range(100)] + [texts]

    def ask(batch):
        return embedded.post(":predict", {"inputs": batch}).json()["outputs"]["probabilities"]

    with ThreadPoolExecutor(16) as threads:
        *together, whole = threads.map(ask, batches)
    for start, answer in enumerate(together):
        np.testing.assert_allclose(answer, whole[start : start + 1 + start % 5], atol=1e-5)


def cut_short(version):
    """Leaves the weights half copied, and returns what completes them."""
    [weights] = (version / "variables").glob("*.data-*")
    whole = weights.read_bytes()
    weights.write_bytes(whole[: len(whole) // 2])
    return lambda: weights.write_bytes(whole)


def test_a_broken_version_is_passed_over_until_it_is_mended(pushed, tmp_path, capfd):
    folder = serving_folder(tmp_path, pushed("logistic").folder)
    watcher = Watcher(folder)
    mend = cut_short(folder / str(push(folder, pushed("naive_bayes").folder)))
    watcher.refresh()
    watcher.refresh()
    broken, old = watcher.statuses()
    assert (watcher.model.version, old["state"], broken["state"]) == (1, "AVAILABLE", "END")
    assert broken["status"]["error_code"] != "OK"
    assert capfd.readouterr().err.count("Version 2 cannot be loaded") == 1
    assert Watcher(folder).model.version == 1

    mend()
    watcher.refresh()
    assert watcher.model.version == 2
    shutil.rmtree(folder)
    watcher.refresh()
    assert watcher.model.classifier.predict("refund my invoice").label == "billing"


def test_it_will_not_start_on_broken_versions_alone(pushed, tmp_path):
    folder = serving_folder(tmp_path, pushed("logistic").folder)
    (folder / "1" / "saved_model.pb").write_bytes(b"no model")
    with pytest.raises(InputError, match=r"No version in .* can be loaded"):
        Watcher(folder)


def test_a_replaced_version_is_freed(pushed, tmp_path):
    folder = serving_folder(tmp_path, pushed("logistic").folder)
    watcher, stop = Watcher(folder), Event()
    first = weakref.ref(watcher.model.classifier)
    push(folder, pushed("naive_bayes").folder)
    watching = Thread(target=watcher.watch, args=[stop])
    watching.start()
    try:
        wait_until(lambda: first() is None, "the first version is freed")
    finally:
        stop.set()
        watching.join()
    assert watcher.model.version == 2
