"""From raw text to ids and features, in TensorFlow core ops."""
