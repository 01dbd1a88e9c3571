"""The server passes on the graph's outputs, within its limits, and counts them."""

import tracemalloc

import numpy as np
import orjson
import pytest
from prometheus_client.parser import text_string_to_metric_families
from server_in_process import CLASSIFY, PREDICT, Calls, with_server
from servers import RELEASED_MODEL, head_of
from stubborn_model import write_stubborn_model
from textmill.modules.text import tokeniser
from textmill.serving.server import bodies, sizes, transfers
from textmill.serving.server.errors import Refusal
from textmill.serving.server.model import Model

TEXTS = ["refund me", "hello", "é", "", "refund"]
BY_NAME = {"signature_name": "classify"}
LAYOUTS = [
    (PREDICT, {"instances": TEXTS}),
    (PREDICT, {"inputs": TEXTS}),
    (PREDICT, {"inputs": TEXTS, "signature_name": "logits"}),
    (CLASSIFY, BY_NAME | {"examples": [{"text": text} for text in TEXTS]}),
]


@pytest.fixture(scope="module")
def stubborn(stubborn_folder):
    return Model(7, stubborn_folder)


@pytest.fixture(scope="module")
def released():
    return Model(2, RELEASED_MODEL)


def post(model, body, path=PREDICT):
    return with_server(model, lambda client: client.post(body, path))


def test_the_answer_is_the_graphs_own(stubborn):
    outputs = post(stubborn, {"inputs": TEXTS})[1]["outputs"]
    assert outputs["label"] == [stubborn.classes[-1]] * len(TEXTS)
    assert outputs["sure"] == [True, False, False, False, True]
    for name, tensor in stubborn.classifier.outputs(TEXTS).items():
        np.testing.assert_array_equal(np.array(outputs.pop(name), tensor.dtype), tensor)
    assert outputs == {}


def test_classify_and_explain_pass_on_the_graphs_answer_too(stubborn):
    [scores] = post(stubborn, BY_NAME | {"examples": [{"text": "ab"}]}, CLASSIFY)[1]["results"]
    assert scores[:2] == [[stubborn.classes[0], pytest.approx(0.75)], [stubborn.classes[1], 0.5]]
    [row] = post(stubborn, {"instances": ["hello there"]})[1]["predictions"]
    explained = post(stubborn, {"text": "hello there"}, "/explain")[1]
    assert {name: explained[name] for name in row} == row
    assert ([word["word"] for word in explained["words"]], explained["version"]) == (
        ["hello", "there"],
        7,
    )


def test_a_model_of_the_first_release_has_no_sure(released):
    [row] = post(released, {"instances": ["refund my invoice"]})[1]["predictions"]
    assert (list(row), row["label"]) == (
        ["label", "confidence", "probabilities", "classes"],
        "billing",
    )
    assert post(released, {"inputs": []})[1]["outputs"] == {name: [] for name in row}


@pytest.mark.parametrize(("path", "body"), LAYOUTS)
def test_an_answer_in_pieces_equals_the_whole_one(stubborn, path, body, monkeypatch):
    whole = post(stubborn, body, path)
    monkeypatch.setattr(transfers, "_PIECE_BYTES", 2 * stubborn.row_bytes)
    assert post(stubborn, body, path) == whole


def test_the_server_never_holds_a_huge_answer(tmp_path):
    classes = [f"one_of_very_many_classes_{n}" for n in range(2000)]
    model = Model(1, write_stubborn_model(tmp_path / "1", classes))

    async def bytes_answered(client):
        async with client.session.post(PREDICT, json={"instances": ["a"] * 1000}) as response:
            return sum([len(piece) async for piece in response.content.iter_any()])

    tracemalloc.start()
    try:
        answered = with_server(model, bytes_answered)
        _, most_held = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert answered > 80e6
    assert most_held < answered / 4


@pytest.mark.parametrize("text", ["plain", "ﷺ", "㌖", "宕机", "😍", "𝐀", "𠀀", "ﬃ"])
def test_a_texts_size_is_about_what_the_tokeniser_makes_of_it(text):
    folded = len(tokeniser.fold(text).encode())
    assert sizes.folded_size(text) == sizes.folded_size(text.encode()) == folded


def test_no_character_grows_more_than_the_quick_check_allows():
    assert sizes._folded_sizes().max() == sizes._MOST_GROWTH


@pytest.mark.parametrize(
    ("card", "mebibytes"),
    [
        ({"model": "svm", "settings": {"features": "char_tfidf"}}, 2),
        ({"model": "svm", "settings": {"features": "ngram_tfidf"}}, 8),
        ({"model": "embedding", "settings": {}}, 8),
        ({"model": "one that came later", "settings": {}}, 2),
    ],
)
def test_the_longest_text_depends_on_what_the_model_reads(card, mebibytes):
    limit = sizes.text_limit(card)
    fitting = "ﷺ" * (mebibytes * 2**20 // 33)
    sizes.check([fitting, "a" * limit], limit)
    with pytest.raises(Refusal, match=f"Text 1 has .* up to {mebibytes} MiB"):
        sizes.check(["", fitting + "ﷺ"], limit)


def test_a_text_that_unfolds_too_far_never_reaches_the_model(released, monkeypatch):
    calls, text = Calls(released, monkeypatch), "ﷺ" * 300_000
    assert post(released, {"instances": [text]})[0] == 413
    assert post(released, BY_NAME | {"examples": [{"text": text}]}, CLASSIFY)[0] == 413
    assert calls.texts == []


def test_json_values_are_counted_outside_strings_only():
    texts = ["\\", '\\"[{,' * bodies.MAX_VALUES, "[" * bodies.MAX_VALUES]
    assert bodies.parse(orjson.dumps({"inputs": texts})) == {"inputs": texts}
    with pytest.raises(Refusal, match="up to 500,000 JSON values"):
        bodies.parse(orjson.dumps({"inputs": ["\\", '"'], "unused": [[[]]] * 200_000}))


def samples_of(page):
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }


def test_metrics(stubborn):
    async def scenario(client):
        await client.post({"inputs": TEXTS})
        await client.post({"instances": ["refund secret"]})
        await client.post({"instances": [1]})
        await client.post({"text": "secret"}, "/explain")
        await client.post({}, "/secret")
        return await client.metrics()

    page = with_server(stubborn, scenario)
    expected = {
        ("textmill_version",): 7,
        ("textmill_requests_total", "200", "predict"): 2,
        ("textmill_requests_total", "400", "predict"): 1,
        ("textmill_requests_total", "200", "explain"): 1,
        ("textmill_requests_total", "404", "other"): 1,
        ("textmill_request_seconds_count", "predict"): 3,
        ("textmill_texts_total", "7", "serving_default"): 6,
        ("textmill_answers_total", "7", stubborn.classes[-1]): 6,
        ("textmill_sure_answers_total", "7"): 3,
    }
    assert {key: samples_of(page).get(key) for key in expected} == expected
    assert "secret" not in page


def test_a_model_without_sure_has_no_sure_share(released):
    async def scenario(client):
        await client.post({"inputs": ["refund my invoice"]})
        return samples_of(await client.metrics())

    samples = with_server(released, scenario)
    assert samples["textmill_answers_total", "2", "billing"] == 1
    assert [key for key in samples if "sure" in key[0]] == []


def test_no_text_is_logged(released, monkeypatch, caplog):
    Calls(released, monkeypatch)

    async def scenario(client):
        # The length is too short, so the rest of the text is read as the next request.
        reader, _ = await client.connect(head_of(2) + b"{}")
        await reader.readuntil(b"}\n")
        client.writers[-1].write(b"private words\r\n\r\n")
        assert b"400 Bad Request" in await reader.read()
        return await client.post({"inputs": ["private words", "fatal"]})

    assert with_server(released, scenario)[0] == 500
    assert "A request failed with RuntimeError" in caplog.text
    assert "private" not in caplog.text
