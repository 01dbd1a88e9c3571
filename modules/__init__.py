"""The logic of every step, importable without TFX."""
