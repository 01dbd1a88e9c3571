"""The `encoder` family: a pretrained transformer, in TensorFlow's core ops, under a fitted head."""
