"""A small real SavedModel that gives several labels, with answers that a test can work out."""

import json

from servers import RELEASED_MODEL
from textmill.serving import contract

# Each word adds its weight to the log-odds of one class.
WEIGHTS = {
    "billing": ("refund", 5.0),
    'login, "sso"': ("password", 6.0),
    "outage": ("crash", 7.0),
}
CLASSES = list(WEIGHTS)
BIAS = -3.0


def write_tagging_model(folder):
    import tensorflow as tf

    words, weights = zip(*WEIGHTS.values(), strict=True)

    def taking(name):
        return tf.function(
            input_signature=[tf.TensorSpec([None], tf.string, name)], autograph=False
        )

    def logits_of(text):
        holds = [tf.strings.regex_full_match(text, rf"(?s).*\b{word}\b.*") for word in words]
        return tf.cast(tf.stack(holds, 1), tf.float32) * weights + BIAS

    def names_for(text):
        return tf.tile([CLASSES], [tf.size(text), 1])

    @taking("text")
    def predict(text):
        probabilities = tf.sigmoid(logits_of(text))
        chosen = probabilities >= 0.5
        order = tf.argsort(probabilities, direction="DESCENDING", stable=True)
        confidence = tf.reduce_prod(tf.where(chosen, probabilities, 1 - probabilities), 1)
        return {
            "labels": tf.gather(tf.where(chosen, names_for(text), ""), order, batch_dims=1),
            "chosen": chosen,
            "probabilities": probabilities,
            "classes": names_for(text),
            "confidence": confidence,
            "sure": confidence >= 0.85,
        }

    @taking("inputs")
    def classify(inputs):
        text = tf.io.parse_example(inputs, {"text": tf.io.FixedLenFeature([], tf.string)})["text"]
        return {"classes": names_for(text), "scores": tf.sigmoid(logits_of(text))}

    logits = taking("text")(lambda text: {"logits": logits_of(text)})
    signatures = {"serving_default": predict, "classify": classify, "logits": logits}
    tf.saved_model.save(tf.Module(), str(folder), signatures)
    card = json.loads((RELEASED_MODEL / contract.CARD).read_text())
    card |= {"classes": CLASSES, "task": "multi_label", "thresholds": [0.5] * len(CLASSES)}
    card["sure"] = {"precision": 0.85, "least_confidence": 0.85, "held_out_rows": 100}
    (folder / contract.CARD).parent.mkdir()
    (folder / contract.CARD).write_text(json.dumps(card))
    return folder
