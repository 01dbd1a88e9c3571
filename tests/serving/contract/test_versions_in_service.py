"""Servers on folders of their own: each family, and versions that change under load."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from expected_answers import LABELS, TEXTS, assert_scores
from servers import embedded_server, push, serving_folder, tf_serving_or_skip
from textmill.modules.models import FAMILIES
from textmill.serving import Classifier
from textmill.serving.versions import Versions


@contextmanager
def steady_requests(server):
    """Yields a set that collects each distinct outcome."""
    outcomes, done = set(), Event()

    def ask():
        while not done.wait(0.02):
            response = server.post(":predict", {"inputs": TEXTS})
            labels = response.json().get("outputs", {}).get("label", [response.text])
            outcomes.add((response.status_code, *labels))

    with ThreadPoolExecutor(4) as threads:
        clients = [threads.submit(ask) for _ in range(4)]
        try:
            yield outcomes
        finally:
            done.set()
    for client in clients:
        client.result()


@pytest.mark.parametrize("kind", ["embedded", "real"])
def test_a_push_and_a_rollback_drop_no_request(kind, pushed, reference, tmp_path):
    start = embedded_server if kind == "embedded" else tf_serving_or_skip()
    folder, other = serving_folder(tmp_path, pushed("embedding").folder), pushed("logistic").folder

    def scores():
        return server.post(":predict", {"inputs": TEXTS}).json()["outputs"]["probabilities"]

    with start(folder) as server, steady_requests(server) as outcomes:
        server.wait_for(push(folder, other))
        server.wait_for(1, "END")
        assert_scores(scores(), Classifier(other))
        assert server.post("/versions/1:predict", {"inputs": TEXTS}).status_code == 404
        assert Versions(folder).roll_back() == (1, 3)
        server.wait_for(2, "END")
        assert_scores(scores(), reference)
        states = [(s["version"], s["state"]) for s in server.get().json()["model_version_status"]]
    assert states == [("3", "AVAILABLE"), ("2", "END"), ("1", "END")]
    assert outcomes == {(200, *LABELS)}


@pytest.mark.parametrize("family", FAMILIES)
def test_tf_serving_gives_the_pipelines_predictions(family, pushed, tmp_path):
    start = tf_serving_or_skip()
    model = pushed(family)
    with start(serving_folder(tmp_path, model.folder)) as server:
        answer = server.post(":predict", {"inputs": list(model.predictions["text"])}).json()
    assert answer["outputs"]["label"] == model.predictions["model"].tolist()
