import numpy as np
import pytest
from encoded import corpora
from made_up import tickets
from textmill.modules.data.splitting import text_key
from textmill.modules.models import Embedding, Encoder
from textmill.modules.models.encoder import defaults
from textmill.modules.models.family import Size
from textmill.modules.tuning import final_fit
from textmill.modules.tuning.held_out import HeldOut, folds_for
from textmill.modules.tuning.plan import tune
from textmill.modules.tuning.settings import ModelSettings


def size(rows, words_each=12, classes=10, **more):
    words = rows * words_each
    return Size(rows, words, 5 * words, classes, True, **{"commonest": 1 / classes} | more)


def encoders(size, **settings):
    candidates = ModelSettings(name="auto", **settings).candidates(size)
    return {x.encoder for x in candidates if isinstance(x, Encoder)}


def test_counts_and_language_decide_which_encoders_auto_tries():
    assert encoders(size(10_000)) == {defaults.FAST, defaults.STRONG}
    assert defaults.LARGE in encoders(size(770, classes=77))
    assert encoders(size(100_000)) == {defaults.FAST}
    assert defaults.MULTILINGUAL in encoders(size(10_000, english=False))
    assert encoders(size(25_000, words_each=230)) == set()
    assert encoders(size(10_000), pretrained=False) == set()
    assert encoders(size(25_000, words_each=230), settings={"encoder": "a/b"}) == {"a/b"}


def test_few_rows_are_cross_validated_with_copies_in_one_fold(tmp_path):
    assert (folds_for(size(400), 0.1), folds_for(size(100_000), 0.1)) == (5, 1)
    assert folds_for(size(20_000, classes=2, commonest=0.98), 0.1) == 5
    rows = tickets(100)
    [corpus] = corpora(tmp_path, rows + [row | {"body": row["body"].upper()} for row in rows])
    held_out = HeldOut.cross_validation(corpus, 5)
    assert len(held_out.labels) == 200
    for fold in held_out.folds:
        train, unseen = ({text_key(text) for text in part.texts()} for part in fold)
        assert len(train | unseen) == len(train) + len(unseen) == 100


def test_a_rare_class_makes_macro_f1_the_goal_and_moves_the_decision(tmp_path):
    def uneven(seed):
        rows = tickets(3000, teams=("billing", "outage"), seed=seed)
        # Outages are rare, and two in three texts that look like one are about billing.
        rows = [row for n, row in enumerate(rows) if row["team"] == "billing" or n < 240]
        return [row | {"team": "billing"} if n % 3 else row for n, row in enumerate(rows)]

    train, validation, unseen = corpora(tmp_path, *map(uneven, range(3)))
    sized = size(len(train) + len(validation), classes=2, commonest=0.97)

    def recall(**settings):
        chosen = ModelSettings(name="logistic", tune=False, settings={"c": 1}, **settings)
        tuned = tune(chosen, sized, train, validation, tmp_path / "trials")
        final = final_fit.fit(tuned.winner, train, validation, None, seed=0, goal=tuned.goal)
        answers = final.predictor.score(unseen.texts()).argmax(1)
        return tuned.goal, np.mean(answers[unseen.labels == 1])

    assert recall() == ("macro_f1", pytest.approx(1, abs=0.2))
    assert recall(goal="accuracy") == ("accuracy", pytest.approx(0, abs=0.3))


def test_a_network_without_a_trial_is_calibrated_on_rows_kept_from_it(tmp_path):
    parts = (tickets(1000, seed=seed, noise=0.4) for seed in range(3))
    train, validation, unseen = corpora(tmp_path, *parts)
    family = Embedding(epochs=1, learning_rate=0.002)
    final = final_fit.fit(family, train, validation, None, seed=0, goal="accuracy")
    logits = final.predictor.score(unseen.texts())
    confidence = np.exp(logits.max(1)) / np.exp(logits).sum(1)
    assert final.family.temperature < 0.7, "it was too timid"
    assert confidence.mean() == pytest.approx(np.mean(logits.argmax(1) == unseen.labels), abs=0.05)
