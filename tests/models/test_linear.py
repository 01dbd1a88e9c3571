import numpy as np
import pytest
import tensorflow as tf
from encoded import corpora, fitting, logits_of, words_of
from made_up import tickets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from textmill.modules.errors import InputError
from textmill.modules.models import Logistic, NaiveBayes, Svm
from textmill.modules.models.linear import families, one_against_rest
from textmill.modules.tasks.calibration import HeldOutLogits
from textmill.modules.tuning import final_fit
from textmill.modules.tuning.held_out import HeldOut
from textmill.modules.tuning.search import Search


@pytest.mark.parametrize("teams", [("billing", "outage"), ("account", "billing", "outage")])
@pytest.mark.parametrize("kind", [NaiveBayes, Logistic, Svm])
def test_the_ops_predict_as_scikit_learn_does(tmp_path, monkeypatch, kind, teams):
    monkeypatch.setattr(one_against_rest, "_TOLERANCE", 1e-4)
    parts = [tickets(300, teams=teams, seed=seed, noise=0.8) for seed in (0, 1)]
    train, held_out = corpora(tmp_path, *parts)
    family = kind(features="ngram_tfidf")
    [checkpoint] = family.fit(fitting(train, held_out))
    ours = np.argmax(logits_of(checkpoint, held_out), 1)

    texts = [
        [" ".join(words) for words in words_of([row["body"] for row in rows])] for rows in parts
    ]
    vectoriser = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\S+", ngram_range=(1, 2))
    model = {
        NaiveBayes: MultinomialNB(),
        Logistic: OneVsRestClassifier(LogisticRegression(C=10, solver="liblinear", tol=1e-6)),
        Svm: OneVsRestClassifier(LinearSVC(dual=False, tol=1e-6)),
    }[kind]
    model.fit(vectoriser.fit_transform(texts[0]), train.labels)
    theirs = model.predict(vectoriser.transform(texts[1]))
    assert 0.3 < np.mean(theirs == held_out.labels) < 0.8, "noisy enough for close calls"
    assert ours.tolist() == theirs.tolist()


@pytest.mark.parametrize(
    "family", [NaiveBayes(), Logistic(), Svm(evidence=0.5)], ids=["bayes", "logistic", "svm"]
)
def test_confidence_is_how_often_the_answer_is_right(tmp_path, family):
    parts = (tickets(1000, seed=seed, noise=0.4) for seed in range(3))
    train, validation, unseen = corpora(tmp_path, *parts)
    search = Search(HeldOut.validation(train, validation), 42, "accuracy", tmp_path)
    [trial] = search.run([family])
    tried = HeldOutLogits(trial.held_out, validation.labels)
    final = final_fit.fit(trial.final, train, validation, tried, seed=42, goal="accuracy")
    scores = tf.nn.softmax(final.predictor.score(unseen.texts())).numpy()
    accuracy = np.mean(scores.argmax(1) == unseen.labels)
    assert accuracy < 0.8
    assert scores.max(1).mean() == pytest.approx(accuracy, abs=0.06)


def test_too_many_words_for_memory_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(families, "MAX_WORDS", 100)
    with pytest.raises(InputError, match="fitted in memory, on up to 100"):
        next(Svm().fit(fitting(*corpora(tmp_path, tickets(60)))))
