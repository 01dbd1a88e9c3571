"""The model families. To add one, write its file and name it here.

These files load TensorFlow and scikit-learn only once they train, so a config is checked at once.
"""

from .bag_of_words import BagOfWords
from .cnn import Cnn
from .embedding import Embedding
from .family import Family
from .linear import Logistic, NaiveBayes, Svm

FAMILIES: dict[str, type[Family]] = {
    "embedding": Embedding,
    "bag_of_words": BagOfWords,
    "cnn": Cnn,
    "naive_bayes": NaiveBayes,
    "logistic": Logistic,
    "svm": Svm,
}


def name_of(family: Family) -> str:
    return next(name for name, kind in FAMILIES.items() if type(family) is kind)
