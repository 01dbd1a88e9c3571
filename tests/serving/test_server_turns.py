"""No request and no client holds up the others. The model is held still, so nothing is timed."""

import asyncio
import threading
import time

import pytest
from server_in_process import Calls, until, with_server
from servers import RELEASED_MODEL, head_of
from textmill.serving.server import connections, transfers, turns
from textmill.serving.server.model import Model
from textmill.serving.server.pace import LONG_TEXT, Pace

FAST, ENCODER = Pace(5e-6, 1e-7), Pace(0.005, 5e-5)
SMALL, MEDIUM = {"inputs": ["refund"]}, {"inputs": ["refund " * 20] * 600}
LONG_EXPLANATION = {"text": "hold " * 500}


@pytest.fixture(scope="module")
def models(stubborn_folder):
    def load(pace, folder=RELEASED_MODEL):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Pace, "measure", lambda *_, **__: pace)
            return Model(1, folder)

    return {"fast": load(FAST), "encoder": load(ENCODER), "wide": load(FAST, stubborn_folder)}


def test_the_pace_is_measured():
    pace = Pace.measure(lambda texts: time.sleep(0.001 * len(texts)), has_encoder=False)
    assert pace.text_seconds >= 0.001


def test_a_blend_is_slow_even_if_it_answers_the_probes_without_its_encoder():
    assert not Pace.measure(len, has_encoder=True).fits(100, 10)


@pytest.mark.parametrize(
    ("pace", "texts", "counts"),
    [
        (FAST, ["a"] * 1100, [512, 512, 76]),
        (FAST, ["a", "a" * (LONG_TEXT + 1), "a"], [1, 1, 1]),
        (FAST, ["ﷺ" * 1000] * 10, [7, 3]),
        (ENCODER, ["a"] * 20, [9, 9, 2]),
        (ENCODER, ["a", "a", "a" * 2000, "a"], [2, 1, 1]),
    ],
)
def test_slices_follow_the_models_pace(pace, texts, counts):
    slices = list(pace.slices(texts))
    assert [len(part.texts) for part in slices] == counts
    assert [text for part in slices for text in part.texts] == texts


def test_requests_share_a_call_but_not_a_failure(models, monkeypatch):
    model = models["fast"]
    calls = Calls(model, monkeypatch)

    async def together(*requests):
        asked = (model.outputs("serving_default", texts) for texts in requests)
        return await asyncio.gather(*asked, return_exceptions=True)

    first, second = asyncio.run(together(["refund"], ["crash", "login"]))
    assert (first["label"], second["label"]) == (["billing"], ["outage", "account"])
    assert calls.texts == [["refund", "crash", "login"]]
    assert calls.threads == [threading.current_thread()]
    spared, failed = asyncio.run(together(["refund"], ["fatal"]))
    assert spared["label"] == ["billing"]
    assert isinstance(failed, RuntimeError)


def test_a_slow_models_small_request_leaves_the_loop_free(models, monkeypatch):
    calls = Calls(models["encoder"], monkeypatch)

    async def scenario(client):
        held = asyncio.create_task(client.post({"inputs": ["hold"]}))
        await until(lambda: calls.texts)
        assert "textmill_version 1.0" in await client.metrics()
        assert not held.done()
        calls.release.set()
        assert (await held)[0] == 200

    with_server(models["encoder"], scenario)


@pytest.mark.parametrize("kind", ["fast", "encoder"])
@pytest.mark.parametrize(
    ("path", "large", "other"),
    [
        ("/v1/models/textmill:predict", {"inputs": ["hold"] * 600}, SMALL),
        ("/v1/models/textmill:predict", {"inputs": ["hold " * LONG_TEXT]}, MEDIUM),
        ("/explain", LONG_EXPLANATION, SMALL),
    ],
)
def test_a_large_job_holds_up_no_smaller_one(models, kind, path, large, other, monkeypatch):
    calls = Calls(models[kind], monkeypatch)

    async def scenario(client):
        held = asyncio.create_task(client.post(large, path))
        await until(lambda: calls.texts)
        assert (await client.post(other))[0] == 200
        assert not held.done()
        calls.release.set()
        assert (await held)[0] == 200

    with_server(models[kind], scenario)


def test_large_jobs_take_turns(models, monkeypatch):
    model = models["encoder"]
    calls = Calls(model, monkeypatch)

    async def both():
        await asyncio.gather(model.outputs("logits", ["a"] * 90), model.outputs("logits", "b" * 18))

    asyncio.run(both())
    assert "".join(texts[0] for texts in calls.texts) == "abab" + "a" * 8


@pytest.mark.parametrize(
    ("path", "body"),
    [("/explain", LONG_EXPLANATION), ("/v1/models/textmill:predict", {"inputs": ["hold"] * 2000})],
)
def test_work_ends_when_its_client_leaves(models, path, body, monkeypatch):
    calls = Calls(models["fast"], monkeypatch)

    async def scenario(client):
        _, writer = await client.begin(body, path)
        await until(lambda: calls.texts)
        writer.close()
        while 'status="499"' not in await client.metrics():
            await asyncio.sleep(0.005)
        calls.release.set()
        await client.post(MEDIUM)  # Its slices queue behind any that are left.

    with_server(models["fast"], scenario)
    assert sum(texts[0] != MEDIUM["inputs"][0] for texts in calls.texts) == 1


def test_stalled_uploads_hold_up_nobody(models):
    async def scenario(client):
        for sent in [1, 200_000] * 20:
            _, writer = await client.connect(head_of(8_000_000) + b" " * sent)
            await writer.drain()
        assert (await client.post(MEDIUM))[0] == 200

    with_server(models["fast"], scenario)


def test_a_stalled_upload_is_told_so(models, monkeypatch):
    monkeypatch.setattr(transfers, "READ_SECONDS", 0.05)

    async def scenario(client):
        reader, _ = await client.connect(head_of(100) + b"{")
        assert b"408 Request Timeout" in await reader.readline()

    with_server(models["fast"], scenario)


def test_silent_clients_are_dropped_but_not_one_that_waits_for_its_answer(models, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.5)
    calls = Calls(models["wide"], monkeypatch)

    async def scenario(client):
        waiting = asyncio.create_task(client.post({"inputs": ["hold " * LONG_TEXT]}))
        await until(lambda: calls.texts)
        await client.begin({"instances": ["a"] * 10_000})  # 50 MB, which it never reads.
        for reader, _ in [
            await client.connect(),
            await client.connect(b"POST /half-a-header"),
            await client.begin(SMALL),
        ]:
            await reader.read()  # Returns when the server closes the connection.
        while 'status="499"' not in await client.metrics():
            await asyncio.sleep(0.02)
        calls.release.set()
        assert (await waiting)[0] == 200

    with_server(models["wide"], scenario)


def test_a_full_room_lets_smaller_requests_pass_and_larger_ones_wait():
    async def scenario():
        room, inside, leave = turns.Room(1_000_000), [], asyncio.Event()

        async def request(size):
            await room.borrow(size)
            inside.append(size)
            await leave.wait()

        sizes = [400_000, 2_000_000, 350_000, 100_000]
        requests = asyncio.gather(*map(request, sizes))
        await asyncio.sleep(0)
        assert inside == [400_000, 100_000]
        leave.set()
        await requests
        assert sorted(inside) == sorted(sizes)

    asyncio.run(asyncio.wait_for(scenario(), 25))
