"""The texts that the contract suite sends, and what a model of the made-up tickets answers."""

import numpy as np

TEXTS = ["please refund my invoice", "crash and timeout 宕机", "login 😍 password"]
LABELS = ["billing", "outage", "account"]
OUTPUTS = {"label", "confidence", "probabilities", "classes", "sure"}
CLASSIFY = {"signature_name": "classify"}


def assert_scores(scores, reference):
    np.testing.assert_allclose(scores, reference.probabilities(TEXTS), atol=1e-5)


def example_of(text):
    from tensorflow.core.example.example_pb2 import Example

    example = Example()
    example.features.feature["text"].bytes_list.value.append(text.encode())
    return example
