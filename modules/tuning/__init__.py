"""Chooses a model on held-out rows, and fits it."""
