"""The fast trainer against plain Keras layers under `fit`."""

import numpy as np
import pytest
import tensorflow as tf
import tf_keras as keras
from encoded import corpora, job
from made_up import tickets
from textmill.modules.models import Embedding
from textmill.modules.training.embedding_kernel import Trainer
from textmill.modules.training.layers import padded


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
    start, trainer = model.get_weights(), Trainer(model.get_weights(), 0.001)

    loss, right = trainer.train(ids, splits, labels, np.array(class_weights), batch_size=8)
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
    *_, last = family.fit(job(corpus, seed=5))

    reader, [tokens] = family.reader(corpus), corpus.batches()
    ids, shuffler = padded(reader(tokens)).numpy(), np.random.default_rng(5)
    rate = keras.optimizers.schedules.PolynomialDecay(0.001, 21, 0) if anneal else 0.001
    model = plain_model(40, 8, len(teams), rate)
    model.set_weights(family.build(reader, len(teams), seed=5).get_weights())
    for order in (shuffler.permutation(200) for _ in range(3)):
        model.fit(ids[order], corpus.labels[order], batch_size=32, shuffle=False, verbose=0)

    theirs = model(ids).numpy()
    ours = tf.nn.softmax(last.predictor().logits(tokens)).numpy()
    np.testing.assert_allclose(ours[:, -theirs.shape[1] :], theirs, atol=1e-6)
