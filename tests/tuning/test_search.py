import numpy as np
import pytest
from encoded import corpora, fitting
from made_up import tickets
from textmill.modules.errors import InputError
from textmill.modules.models import Embedding, Svm
from textmill.modules.models.family import Size
from textmill.modules.models.network import spool as spool_module
from textmill.modules.tuning import choice
from textmill.modules.tuning.held_out import HeldOut
from textmill.modules.tuning.search import Search
from textmill.modules.tuning.settings import ModelSettings
from textmill.modules.tuning.trials import Trial

SMALL = Size(rows=1000, words=10_000, bytes=50_000, classes=3, has_labels=True)


@pytest.fixture
def search(tmp_path):
    train, validation = corpora(tmp_path, tickets(300, noise=0.3), tickets(90, seed=1, noise=0.3))
    return Search(
        HeldOut.validation(train, validation), seed=42, goal="accuracy", store=tmp_path / "trials"
    )


@pytest.fixture
def trained(monkeypatch):
    """The settings of each embedding model that is really trained."""
    seen, fit = [], Embedding.fit
    monkeypatch.setattr(
        Embedding, "fit", lambda self, fitting: seen.append(self) or fit(self, fitting)
    )
    return seen


def test_a_grid_gives_every_trial_and_trains_each_run_of_epochs_once(search, trained):
    grid = {"epochs": [1, 2, 3], "batch_size": [8, 16, 32], "dimension": [4, 8]}
    trials = search.run(ModelSettings(name="embedding", grid=grid).candidates(SMALL))
    assert len({trial.final for trial in trials}) == 18
    assert [family.epochs for family in trained] == [3] * 6
    top = max(trial.scores["validation_accuracy"] for trial in trials)
    assert choice.best(trials).scores["validation_accuracy"] == top


def test_a_checkpoint_is_the_model_that_fewer_epochs_would_give(search):
    [alone] = search.run([Embedding(epochs=2)])
    checkpoint, _ = search.run([Embedding(epochs=2), Embedding(epochs=4)])
    assert checkpoint.scores == alone.scores


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop"])
def test_annealed_trials_are_trained_apart(search, optimizer):
    trials = search.run([Embedding(epochs=n, anneal=True, optimizer=optimizer) for n in (1, 3)])
    assert trials[0].curve[0]["validation_loss"] > trials[1].curve[0]["validation_loss"]


def test_a_stopped_search_resumes(search, trained, monkeypatch):
    candidates = [Embedding(epochs=1, batch_size=size) for size in (8, 16, 32)]
    fit = Embedding.fit

    def stop_in_trial_2(self, fitting):
        if self.batch_size > 8:
            raise KeyboardInterrupt
        return fit(self, fitting)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Embedding, "fit", stop_in_trial_2)
        search.run(candidates)
    trained.clear()
    assert all(trial.scores for trial in search.run(candidates))
    assert sorted(family.batch_size for family in trained) == [16, 32]


def test_a_trial_that_diverges_is_passed_over(search):
    broken, sound = trials = search.run(
        [Embedding(epochs=2, learning_rate=r) for r in (1e38, 0.01)]
    )
    assert broken.scores is None
    assert choice.best(trials) is sound
    with pytest.raises(InputError, match="diverged in every trial"):
        choice.best([broken])


def test_early_stopping_keeps_the_best_epoch(search):
    [trial] = search.run([Embedding(epochs=200, patience=2, learning_rate=0.02)])
    accuracies = [epoch["validation_accuracy"] for epoch in trial.curve]
    assert len(accuracies) < 50
    assert accuracies[trial.final.epochs - 1] == max(accuracies)
    assert not trial.final.needs_validation


@pytest.mark.parametrize("optimizer", ["adamax", "nadam", "rmsprop", "sgd"])
def test_other_optimizers_train_through_keras(search, optimizer):
    [trial] = search.run([Embedding(epochs=3, optimizer=optimizer, learning_rate=0.05, bigrams=9)])
    assert trial.curve[-1]["loss"] < trial.curve[0]["loss"]


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop"])
def test_a_batch_without_words_does_no_harm(tmp_path, optimizer):
    rows = [row | {"body": "?!"} if n % 3 else row for n, row in enumerate(tickets(60))]
    [corpus] = corpora(tmp_path, rows)
    [checkpoint] = Embedding(epochs=1, batch_size=1, optimizer=optimizer).fit(fitting(corpus))
    assert all(np.isfinite(weights).all() for weights in checkpoint.predictor().variables)


def test_the_bake_off_measures_each_family_and_leaves_out_what_would_not_fit(search):
    trials = search.run([Svm(), Embedding(epochs=1)])
    assert all(trial.megabytes is not None and trial.texts_per_second for trial in trials)
    huge = Size(rows=3_000_000, words=6 * 10**8, bytes=3 * 10**9, classes=2, has_labels=True)
    assert set(map(type, ModelSettings(name="auto").candidates(huge))) == {Embedding}
    assert len(set(map(type, ModelSettings(name="auto").candidates(SMALL)))) == 5


def test_rows_sorted_by_class_are_mixed_across_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(spool_module, "_WINDOW_IDS", 1000)
    [corpus] = corpora(tmp_path, sorted(tickets(600), key=lambda row: row["team"]))
    spool = spool_module.Spool.of(corpus, Embedding().reader(corpus))
    windows = list(spool.windows(np.random.default_rng(0).permutation(600), batch_size=16))
    assert len(windows) > 10
    assert all(len(set(labels)) == 3 for _, _, labels in windows)
    assert sum(len(ids) for ids, _, _ in windows) == corpus.lengths.sum()


@pytest.mark.parametrize("family", [Svm(c=0.01), Embedding(epochs=6)], ids=["svm", "embedding"])
def test_class_weights_find_more_of_a_rare_class(tmp_path, family):
    rows = [row for n, row in enumerate(tickets(900)) if row["team"] != "outage" or n < 45]
    train, validation = corpora(tmp_path, rows, tickets(90, seed=1))

    def found(family):
        *_, last = family.fit(fitting(train, validation))
        return np.sum(last.held_out.argmax(1)[validation.labels == 2] == 2)

    assert found(family.model_copy(update={"class_weights": "balanced"})) > found(family) + 10


def scored(model, accuracy, loss, macro_f1=0.5, goal="accuracy"):
    scores = {"accuracy": accuracy, "loss": loss, "macro_f1": macro_f1}
    scores = {f"validation_{key}": value for key, value in scores.items()}
    return Trial(model, {}, goal, scores=scores, held_out=np.zeros((400, 2)))


def test_between_families_a_lead_within_chance_gives_way_to_the_lower_loss():
    # Half a standard error of 90% on 400 rows is 0.75 points.
    leader = scored("svm", 0.9, loss=0.4)
    close, behind = scored("logistic", 0.895, loss=0.3), scored("logistic", 0.89, loss=0.2)
    assert choice.best([leader, close, behind]) is close
    assert choice.best([leader, scored("svm", 0.895, loss=0.3)]) is leader


def test_the_goal_decides_which_score_counts():
    for goal, winner in (("accuracy", 0), ("macro_f1", 1)):
        trials = [scored("svm", 0.98, 0.1, 0.5, goal), scored("svm", 0.97, 0.2, 0.7, goal)]
        assert choice.best(trials) is trials[winner]


def test_a_damaged_stored_trial_is_trained_again(search):
    [first] = search.run([Embedding(epochs=1)])
    [stored] = search.store.iterdir()
    stored.write_bytes(stored.read_bytes()[:200])
    [again] = search.run([Embedding(epochs=1)])
    assert again.scores == first.scores
    np.testing.assert_array_equal(again.held_out, first.held_out)
