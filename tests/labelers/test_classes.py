import re

import numpy as np
import pytest
from made_up import TOPICS, tickets, write_csv
from textmill.cli.arguments import parser
from textmill.cli.options import config_from
from textmill.modules.errors import InputError
from textmill.modules.labelers import LabelerSettings, classes
from textmill.modules.models.encoder import defaults
from textmill.modules.sources import DataSettings, open_rows
from textmill.modules.text import language
from textmill.pipeline import Config

NAMED = [f"--class={name}={words}" for name, words in TOPICS.items()]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_classes_move_from_vague_names_to_their_texts():
    random = np.random.default_rng(0)
    centres, labels = unit(random.normal(size=(8, 50))), np.arange(800) % 8
    texts = unit(centres[labels] + random.normal(0, 0.2, (800, 50)))
    names = unit(centres + random.normal(0, 0.25, (8, 50)))

    def accuracy(texts, centres):
        return np.mean((texts @ centres.T).argmax(1) == labels)

    assert accuracy(texts, names) < 0.8 < 0.95 < accuracy(texts, classes.refined(names, texts))
    assert (
        accuracy(classes.with_neighbours(texts, texts, 10), names) > accuracy(texts, names) + 0.05
    )


def test_each_class_gives_up_the_same_share_of_its_texts():
    leads = np.arange(1, 12)
    scores = np.zeros((22, 3))
    scores[:11, 0], scores[11:, 1] = leads, leads / 100
    assert classes.least_leads(scores, 0.2).tolist() == [3, 0.03, 0]
    assert not classes.least_leads(scores, 0).any()


def test_the_option_gives_names_descriptions_and_an_encoder_model():
    options = parser().parse_args(["run", "x", "--class", "a.b_c", "--class", " down = x=1 fails"])
    config = config_from(options).with_named_classes()
    assert config.labeler.descriptions == {"a.b_c": "a b c", "down": "down: x=1 fails"}
    assert (config.labeler.name, config.model.name) == ("classes", "encoder")
    assert Config(**config.model_dump(mode="json")) == config


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--class=a"], "needs two classes"),
        (["--class=a", "--class=a=other"], "--class a is there twice"),
        (["--class=a", "--class==b"], "a class needs a name"),
        (["--class=top_up", "--class=TopUp"], "'top_up' and 'TopUp' read the same"),
        ([*NAMED, "--label=team"], "--class is for data with no labels"),
        ([*NAMED, "--set=labeler.name=vader"], "cannot both label"),
        ([*NAMED, "--set=labeler.neutral=other"], "do not go with --class"),
        ([*NAMED, "--set=labeler.encoders=[no/such/folder]"], "it is no folder"),
        (["--set=labeler.name=classes"], "name the classes"),
        (["--set=labeler.batch_size=8"], "for a function of your own"),
        (NAMED, "could not be downloaded.*--class needs it"),
        ([*NAMED, "--limit=3"], "3 texts to learn the classes from"),
    ],
)
def test_mistakes_are_explained(options, message, textmill, tmp_path):
    data, output = write_csv(tmp_path / "tickets.csv", tickets(30)), tmp_path / "labelled.csv"
    status, _, errors = textmill("label", data, "--text=body", "--output", output, *options)
    assert status == 2
    assert re.search(message, errors), errors
    assert not output.exists()


def test_too_many_rows_are_refused_before_any_is_embedded():
    with pytest.raises(InputError, match="labels up to 500,000"):
        classes.encoders_for(LabelerSettings(classes=["a", "b"]), ["text"], 500_001)


def test_the_language_is_told_from_raw_texts():
    assert language.are_english(["Where is my card?", "I have not been paid"])
    assert not language.are_english(["Wo ist die Karte?", "Ich habe das Geld nicht"])


@pytest.mark.slow
def test_label_matches_texts_to_names_that_they_do_not_hold(textmill, tmp_path, real_encoder):
    things = {
        "food": "pizza soup pasta cheese salad curry bread burger noodles stew",
        "sport": "football tennis hockey golf rugby cricket boxing baseball basketball volleyball",
        "weather": "rain snow storm fog hail wind frost thunder sunshine drizzle",
    }
    frames = ("I was thinking about the {}", "What about the {} today?", "Too much {} for me")
    rows = [
        (f.format(x), name) for name, all_ in things.items() for x in all_.split() for f in frames
    ]
    data = write_csv(tmp_path / "texts.csv", [{"text": text} for text, _ in rows])
    options = [f"--class={name}" for name in things]
    options.append(f"--set=model.settings.encoder={real_encoder(defaults.FAST)}")
    assert textmill("label", data, "--output", tmp_path / "labelled.csv", *options)[0] == 0
    _, written = open_rows(DataSettings(address=str(tmp_path / "labelled.csv"), label="label"))
    right = [row.label == name for row, (_, name) in zip(written, rows, strict=True) if row.label]
    assert 0.85 * len(rows) < len(right) < len(rows)
    assert np.mean(right) > 0.95
