"""The model families. To add one, write its file or folder and name it here.

Families load TensorFlow and numba only once they train, so a config is checked at once.
"""

from .cnn import Cnn
from .encoder.family import Encoder
from .family import Family
from .linear.families import Logistic, NaiveBayes, Svm
from .pooled.bag_of_words import BagOfWords
from .pooled.embedding import Embedding

_KINDS: list[type[Family]] = [Embedding, BagOfWords, Cnn, Encoder, NaiveBayes, Logistic, Svm]
FAMILIES = {kind.name: kind for kind in _KINDS}
