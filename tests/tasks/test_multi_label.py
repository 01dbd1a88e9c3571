"""Several labels a row, from the families' training to the decision."""

import numpy as np
import pytest
from encoded import corpora
from made_up import tagged_tickets
from scipy.special import expit
from textmill.modules.models import BagOfWords, Cnn, Embedding, Logistic, NaiveBayes, Svm
from textmill.modules.tasks.calibration import HeldOutLogits
from textmill.modules.tuning import final_fit
from textmill.modules.tuning.held_out import HeldOut
from textmill.modules.tuning.search import Search


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    rows = (tagged_tickets(size, seed=size, noise=0.05) for size in (1500, 600, 1400))
    return corpora(tmp_path_factory.mktemp("tags"), *rows)


@pytest.mark.parametrize(
    "family",
    [
        NaiveBayes(),
        Logistic(),
        Svm(evidence=0.5, class_weights="balanced"),
        Embedding(dimension=16, units=16, learning_rate=0.02),
        BagOfWords(units=32, learning_rate=0.01),
        Cnn(filters=16, dimension=16, learning_rate=0.01),
    ],
    ids=lambda family: family.name,
)
def test_every_word_family_learns_calibrated_tags(tmp_path, parts, family):
    train, validation, unseen = parts
    [trial] = Search(HeldOut.validation(train, validation), 42, "micro_f1", tmp_path).run([family])
    tried = HeldOutLogits(trial.held_out, validation.labels)
    final = final_fit.fit(trial.final, train, validation, tried, seed=42, goal="micro_f1")
    logits = final.predictor.score(unseen.texts())
    answer = train.task.decision(final.held_out, final.family.calibration)(logits, train.classes)

    right = (answer["chosen"].numpy() == unseen.labels).all(1)
    assert right.mean() > 0.75
    assert np.mean(answer["confidence"]) == pytest.approx(right.mean(), abs=0.06)
    assert expit(logits).mean(0) == pytest.approx(unseen.labels.mean(0), abs=0.05)
