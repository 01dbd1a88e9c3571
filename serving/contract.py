"""The names that clients of a pushed model rely on."""

MODEL_NAME = "textmill"
DEFAULT_WORKSPACE = "textmill-workspace"

PREDICT_SIGNATURE, CLASSIFY_SIGNATURE, LOGITS_SIGNATURE = "serving_default", "classify", "logits"
FAMILIARITY_SIGNATURE = "familiarity"
# The input of the first signature, and the feature that the second reads from each tf.Example.
TEXT = "text"

CARD = "assets.extra/model_card.json"
CARD_FORMAT = 2
WARM_UP = "assets.extra/tf_serving_warmup_requests"
