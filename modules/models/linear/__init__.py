"""Linear models over n-grams, fitted by scikit-learn."""
