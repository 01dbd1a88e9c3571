"""TFX components. They move artifacts; the logic is in `modules`."""

import os

# TFX needs Keras 2, and TensorFlow reads this once, when it is first imported.
os.environ["TF_USE_LEGACY_KERAS"] = "1"
