"""A small real SavedModel whose answer is not the argmax, to show who decides it."""

import json

from servers import RELEASED_MODEL
from textmill.serving import contract


def write_stubborn_model(folder, classes):
    """It scores the first class highest and answers the last, and is sure of "refund ..."."""
    import tensorflow as tf

    def taking(name):
        return tf.function(
            input_signature=[tf.TensorSpec([None], tf.string, name)], autograph=False
        )

    def logits_of(text):
        lengths = tf.cast(tf.strings.length(text), tf.float32)
        return tf.pad(tf.math.log1p(lengths)[:, None], [[0, 0], [0, len(classes) - 1]])

    def names_for(text):
        return tf.tile([classes], [tf.size(text), 1])

    @taking("text")
    def predict(text):
        scores = tf.nn.softmax(logits_of(text) / 2)
        return {
            "label": names_for(text)[:, -1],
            "confidence": scores[:, -1],
            "sure": tf.strings.regex_full_match(text, "refund.*"),
            "probabilities": scores,
            "classes": names_for(text),
        }

    @taking("inputs")
    def classify(inputs):
        text = tf.io.parse_example(inputs, {"text": tf.io.FixedLenFeature([], tf.string)})["text"]
        return {"classes": names_for(text), "scores": tf.nn.sigmoid(logits_of(text))}

    logits = taking("text")(lambda text: {"logits": logits_of(text)})
    signatures = {"serving_default": predict, "classify": classify, "logits": logits}
    tf.saved_model.save(tf.Module(), str(folder), signatures)
    card = json.loads((RELEASED_MODEL / contract.CARD).read_text()) | {"classes": classes}
    (folder / contract.CARD).parent.mkdir()
    (folder / contract.CARD).write_text(json.dumps(card))
    return folder
