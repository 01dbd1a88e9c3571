import pytest
from textmill.modules.text.names import as_words


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("card_arrival", "card arrival"),
        ("CardArrival", "card arrival"),
        ("billing/top-up", "billing top up"),
        ("rec.sport.hockey", "rec sport hockey"),
        ("WORLD  NEWS", "world news"),
        ("c++", "c++"),
        ("_", "_"),
    ],
)
def test_a_name_becomes_words(name, words):
    assert as_words(name) == words
