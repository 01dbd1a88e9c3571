"""The fast trainer against plain Keras layers under `fit`."""

from functools import partial

import numpy as np
import pytest
import tensorflow as tf
import tf_keras as keras
from encoded import corpora, fitting, logits_of
from made_up import tagged_tickets, tickets
from textmill.modules.models import BagOfWords, Embedding
from textmill.modules.models.network.layers import padded
from textmill.modules.models.pooled import fitting as pooled_fitting
from textmill.modules.models.pooled.kernel_state import KernelState
from textmill.modules.models.pooled.settings import Pooled


def plain_model(vocabulary, dimension, classes, rate=0.001):
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.layers.Embedding(vocabulary, dimension, mask_zero=True),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dense(10, "relu"),
            keras.layers.Dense(1, "sigmoid")
            if classes == 2
            else keras.layers.Dense(classes, "softmax"),
        ]
    )
    loss = "binary_crossentropy" if classes == 2 else "sparse_categorical_crossentropy"
    model.compile(keras.optimizers.Adam(rate), loss, metrics=["accuracy"])
    model.train_step = tf.autograph.experimental.do_not_convert(model.train_step)
    return model


@pytest.mark.parametrize(("classes", "class_weights"), [(2, [1, 1]), (4, [0.5, 1, 2, 1])])
def test_weights_loss_and_accuracy_equal_keras_after_300_steps(classes, class_weights):
    # Zipf's law leaves most words out of most batches, some for longer than the kernel's horizon.
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 20, 2395)
    ids = np.minimum(rng.zipf(1.3, lengths.sum()), 999).astype(np.int32)
    splits, labels = np.cumsum([0, *lengths]), (lengths % classes).astype(np.int32)
    model = plain_model(1000, 16, classes)
    start = model.get_weights()
    trainer = KernelState(start, 0.001, batch_size=8, softmax=classes > 2)

    loss, right = trainer.train(ids, splits, labels, np.array(class_weights)[labels])
    history = model.fit(
        tf.RaggedTensor.from_row_splits(ids, splits).to_tensor(),
        labels,
        batch_size=8,
        shuffle=False,
        class_weight=dict(enumerate(class_weights)),
        verbose=0,
    ).history

    assert np.abs(model.get_weights()[0] - start[0]).max() > 0.02
    for ours, theirs in zip(trainer.keras_weights(), model.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert loss / len(labels) == pytest.approx(history["loss"][0], abs=1e-5)
    assert right / len(labels) == pytest.approx(history["accuracy"][0], abs=1e-3)


@pytest.mark.parametrize(
    ("teams", "anneal"), [(("billing", "outage"), False), (("account", "billing", "outage"), True)]
)
def test_the_exported_ops_give_the_outputs_of_keras_after_the_same_epochs(tmp_path, teams, anneal):
    [corpus] = corpora(tmp_path, tickets(200, teams=teams))
    family = Embedding(vocabulary=40, dimension=8, length=7, epochs=3, anneal=anneal)
    *_, last = family.fit(fitting(corpus, seed=5))

    reader, [tokens] = family.reader(corpus), corpus.batches()
    ids, shuffler = padded(reader(tokens), 7).numpy(), np.random.default_rng(5)
    rate = keras.optimizers.schedules.PolynomialDecay(0.001, 21, 0) if anneal else 0.001
    model = plain_model(40, 8, len(teams), rate)
    model.set_weights(family.build(reader, corpus.output_layer, seed=5).get_weights())
    for order in (shuffler.permutation(200) for _ in range(3)):
        model.fit(ids[order], corpus.labels[order], batch_size=32, shuffle=False, verbose=0)

    theirs = model(ids).numpy()
    ours = tf.nn.softmax(logits_of(last, corpus)).numpy()
    np.testing.assert_allclose(ours[:, -theirs.shape[1] :], theirs, atol=1e-6)


@pytest.fixture
def leave_the_kernel(monkeypatch):
    """Calling it sends `embedding` and `bag_of_words` to Keras."""

    def leave():
        monkeypatch.setattr(Pooled, "uses_kernel", False)
        monkeypatch.delattr(pooled_fitting, "KernelState")

    return leave


@pytest.mark.slow
@pytest.mark.parametrize(
    "made_up",
    [partial(tickets, teams=("billing", "outage")), tickets, tagged_tickets],
    ids=["two classes", "three classes", "several labels"],
)
@pytest.mark.parametrize(
    "family",
    [
        Embedding(vocabulary=40, dimension=8, length=9, bigrams=30, epochs=3, learning_rate=0.01),
        Embedding(vocabulary=40, dimension=32, epochs=3, learning_rate=0.01),
        BagOfWords(vocabulary=40, units=24, epochs=3, learning_rate=0.01, class_weights="balanced"),
    ],
    ids=["embedding", "folded embedding", "bag_of_words"],
)
def test_keras_trains_the_same_model(tmp_path, leave_the_kernel, family, made_up):
    rows = made_up(200, noise=0.3)
    rows[3]["body"] = "!!!"
    train, validation = corpora(tmp_path, rows, made_up(40, seed=1))

    def trained():
        *_, last = family.fit(fitting(train, validation))
        return last, logits_of(last, train)

    ours, our_logits = trained()
    leave_the_kernel()
    theirs, their_logits = trained()
    assert np.abs(their_logits).max() > 0.3
    np.testing.assert_allclose(our_logits, their_logits, atol=1e-3)
    np.testing.assert_allclose(ours.held_out, theirs.held_out, atol=1e-3)
    assert (ours.loss, ours.accuracy) == pytest.approx((theirs.loss, theirs.accuracy), abs=1e-4)


def test_dropout_repeats_with_its_seed_and_costs_what_it_does_in_keras(tmp_path, leave_the_kernel):
    [corpus] = corpora(tmp_path, tickets(3000))

    def losses(dropout):
        family = BagOfWords(vocabulary=100, units=64, dropout=dropout)
        return [checkpoint.loss for checkpoint in family.fit(fitting(corpus))]

    without, ours = losses(0), losses(0.8)
    assert ours == losses(0.8)
    leave_the_kernel()
    assert ours == pytest.approx(losses(0.8), rel=0.1)
    assert ours[1] > 1.5 * without[1]


@pytest.mark.parametrize(("units", "width"), [(4, 4), (100, 8)])
def test_the_exported_table_is_never_wider_than_the_trained_one(tmp_path, units, width):
    [corpus] = corpora(tmp_path, tickets(60))
    family = Embedding(vocabulary=40, dimension=8, units=units, epochs=1)
    assert next(family.fit(fitting(corpus))).predictor().variables[0].shape == (40, width + 1)
