import csv
import json
import subprocess
import sys

import pytest
from made_up import write_csv
from textmill.serving import Classifier, classifier


@pytest.fixture
def model(pushed):
    return ("--workspace", pushed("svm").folder.parent)


def test_a_file_keeps_its_rows_order_and_columns(textmill, model, tmp_path, monkeypatch):
    monkeypatch.setattr(classifier, "BATCH_ROWS", 2)
    texts = ["refund my\ninvoice", "", 'crash, "timeout"', "password reset"] * 10
    rows = [{"id": f"{n:03}", "body": text, "note": "é"} for n, text in enumerate(texts)]
    source, target = write_csv(tmp_path / "in.csv", rows), tmp_path / "out.csv"
    assert (
        textmill("predict", "--input", source, "--text", "body", "--output", target, *model)[0] == 0
    )

    with target.open(newline="", encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    assert list(written[0]) == ["id", "body", "note", "predicted_label", "confidence", "sure"]
    assert [{key: row[key] for key in rows[0]} for row in written] == rows
    expected = [Classifier(model[1]).predict(texts[:4])] * 10
    assert [row["predicted_label"] for row in written] == [
        a.label for part in expected for a in part
    ]
    assert (
        textmill("predict", "--input", target, "--text", "body", "--output", source, *model)[0] == 2
    )


def test_a_column_that_first_appears_late_in_json_lines_is_kept(textmill, model, tmp_path):
    rows = [{"text": "refund"}] * 2500 + [{"text": "crash", "late": 1}]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    target = tmp_path / "scored.jsonl"
    assert textmill("predict", "--input", path, "--output", path, *model)[0] == 2
    for _ in range(2):
        assert textmill("predict", "--input", path, "--output", target, *model)[0] == 0
    written = [json.loads(line) for line in target.read_text().splitlines()]
    assert (len(written), written[-1]["late"], written[-1]["predicted_label"]) == (
        2501,
        1,
        "outage",
    )


def test_the_text_is_in_the_column_that_the_model_was_trained_on(textmill, model, tmp_path):
    path = write_csv(tmp_path / "in.csv", [{"text": "refund invoice", "body": "crash timeout"}])
    assert textmill("predict", "--input", path, *model)[1].startswith("outage")
    assert textmill("predict", "--input", path, "--text", "text", *model)[1].startswith("billing")


def test_explain_shows_the_strongest_word_first_and_no_control_character(textmill, model):
    _, output, _ = textmill("predict", "please \x1b[2J refund thanks", "--explain", *model)
    answer, words = output.splitlines()
    assert answer.startswith("billing")
    assert words.split()[0] == "refund"
    assert "\x1b" not in output


def test_standard_input_is_read_without_tfx_or_beam(model):
    program = (
        "import atexit, sys; from textmill.cli.main import main;"
        "large = {'tfx', 'apache_beam', 'tensorflow'};"
        "atexit.register(lambda: print(large & set(sys.modules), file=sys.stderr));"
        "main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "predict", "--json", *model],
        input="\ufeffrefund invoice\r\n\r\nlogin 😍\r\n".encode(),
        capture_output=True,
    )
    answers = json.loads(done.stdout)
    assert [answer["text"] for answer in answers] == ["refund invoice", "", "login 😍"]
    assert (answers[0]["label"], answers[2]["label"]) == ("billing", "account")
    assert list(answers[0]) == ["text", "label", "confidence", "sure"]
    assert done.stderr == b"set()\n"
