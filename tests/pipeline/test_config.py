import subprocess
import sys

import pytest
import yaml
from textmill.modules.models.family import Size
from textmill.modules.study.designs import DESIGNS
from textmill.pipeline import Config, InputError

POSTS = Size(rows=1000, words=10**5, bytes=10**6, classes=2, has_labels=False)


def test_overrides_win_over_the_file_and_the_file_over_the_preset(tmp_path):
    file = tmp_path / "config.yaml"
    file.write_text(
        "data: {address: mine.csv, label: 01}\nmodel: {seed: 1}\nlabeler: {neutral: no}"
    )
    config = Config.load(file, preset="reddit", overrides={"model.seed": "2"})
    assert (config.data.address, config.data.label, config.labeler.neutral) == (
        "mine.csv",
        "01",
        "no",
    )
    assert (config.model.name, config.model.seed) == ("embedding", 2)


def test_the_reddit_preset_is_the_papers_job():
    config = Config.load(preset="reddit")
    assert (config.data.address, config.labeler.name) == ("tfds:reddit", "textblob")
    trials = config.model.candidates(POSTS)
    assert {(t.name, t.negations, t.anneal) for t in trials} == {("embedding", True, True)}
    assert config.labeler.sentence_use(config.model.name) == "added"


def test_the_study_and_given_labels_keep_the_papers_network():
    study = DESIGNS["reddit"]().candidates
    assert [(t.epochs, t.batch_size) for t in study] == [
        (e, b) for e in (10, 20, 30) for b in (32, 64, 128)
    ]
    untuned = Config.load(preset="reddit", overrides={"model.tune": False}).model
    both = [*study, *untuned.candidates(POSTS._replace(has_labels=True))]
    recipes = {(t.vocabulary, t.dimension, t.length, t.negations, t.anneal) for t in both}
    assert recipes == {(5000, 128, 512, False, False)}
    assert {t.restarts for t in study} == {0}


@pytest.mark.parametrize(
    ("overrides", "trials"),
    [({"model.settings.length": "3"}, 3), ({"model.name": "svm"}, 6), ({"model.tune": "false"}, 1)],
)
def test_a_presets_grid_gives_way(overrides, trials):
    assert len(Config.load(preset="imdb", overrides=overrides).model.candidates(POSTS)) == trials


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_config_that_a_run_stores_reads_back(tmp_path, encoding):
    config = Config.load(preset="imdb", overrides={"gate.must_pass": {"Très bon: 1.0": "pos"}})
    stored = yaml.safe_dump(config.model_dump(mode="json"), allow_unicode=True)
    (file := tmp_path / "config.yaml").write_text(stored, encoding=encoding, newline="\r\n")
    again = Config.load(file)
    assert again.model.candidates(POSTS) == config.model.candidates(POSTS)
    assert again.model_dump(exclude={"model"}) == config.model_dump(exclude={"model"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "gate: {min_acuracy: 0.9}",
            "Unknown config key `gate.min_acuracy`. Did you mean `gate.min_accuracy`",
        ),
        ("gate: {min_accuracy: 90}", "`gate.min_accuracy` cannot be '90'"),
        ("gate:", "`gate` cannot be None"),
        ("gate: {min_gain: 0}", "greater than 0"),
        ("model: {name: bert}", "'bert' is not a model"),
        ("model: {name: cnn, grid: {epoch: [1]}}", "Did you mean 'epochs'"),
        ("model: {name: svm, settings: {c: -1}}", "c cannot be '-1'"),
        ("model: {name: cnn, settings: {vectors: missing.txt}}", "vectors cannot be"),
        ("model: {settings: {stems: klingon}}", "is not one of"),
        ("model: {grid: {epochs: []}}", "at least 1 item"),
        ("force: true\nforce: false", "`force` is there twice"),
        ("data: [", "is not valid YAML"),
        ("just words", "must hold `key: value` lines"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    (file := tmp_path / "config.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        Config.load(file)


@pytest.mark.parametrize(("name", "is_deep"), [("cnn", True), ("svm", False)])
def test_the_news_preset_keeps_its_deep_network_to_itself(name, is_deep):
    config = Config.load(preset="news", overrides={"data.address": "sample", "model.name": name})
    assert config.model.settings["stems"] == "english"
    assert ("deep" in config.model.settings) == is_deep


def test_a_preset_without_a_source_asks_for_data():
    with pytest.raises(InputError, match="The news preset needs DATA"):
        Config.load(preset="news")


@pytest.mark.parametrize(
    "arguments", [["--help"], ["run", "sample", "--set", "model.settings.typo=1"]]
)
def test_help_and_a_config_mistake_load_no_large_library(arguments):
    program = (
        "import atexit, sys; from textmill.cli.main import main;"
        "large = {'tensorflow', 'tfx', 'apache_beam', 'numpy', 'sklearn'};"
        "atexit.register(lambda: print('loaded', large & set(sys.modules))); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )
    assert done.stdout.endswith("loaded set()\n")
    assert done.returncode == (0 if "--help" in arguments else 2)
