"""What the Keras families share: their settings, their rows on disk, and training by `fit`."""
