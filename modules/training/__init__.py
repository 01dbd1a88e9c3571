"""Fitting: the corpus, the training loops and the grid search."""
