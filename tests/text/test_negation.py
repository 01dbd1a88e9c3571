import pytest
import tensorflow as tf
from encoded import Graph
from textmill.modules.text.words import WordReader

WORDS = ("not", "good", "a", "very", "never", "the", "really", "no", "film", "rare")
GRAPH = Graph(WORDS)
# The last word is past the model's vocabulary.
SIZE = len(WORDS) + 1


def read(texts, **settings):
    """Each text's words, with `!` before a negated one."""
    tokens = WordReader(WORDS, SIZE, negations=True, **settings)(GRAPH(tf.constant(texts)))
    rows = [[] for _ in texts]
    for row, number in zip(tokens.rows.numpy(), tokens.ids.numpy(), strict=True):
        rows[row].append("!" * (number // SIZE) + ("", "?", *WORDS)[number % SIZE])
    return list(map(" ".join, rows))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Not good", "not !good"),
        ("not a good film", "not !a !good film"),
        ("never really good", "never !really !good"),
        ("not the good film", "not !the good film"),
        ("no no very good", "no !no !very !good"),
        ("not rare, not unheard", "not !? not !?"),
        ("good not", "good not"),
        ("", ""),
    ],
)
def test_a_negated_word_has_an_id_of_its_own(text, words):
    assert read([text]) == [words]


def test_a_negation_does_not_reach_the_next_text():
    texts = ["not", "good", "not very", "", "good", "not very"]
    assert read(texts) == ["not", "good", "not !very", "", "good", "not !very"]


def test_a_negation_counts_although_it_is_dropped_as_a_stop_word():
    negated, plain = read(["not a good film", "a good film"], stop_words=True)
    assert negated == f"!{plain}"
    assert len(plain.split()) == 2


def test_pairs_of_words_keep_clear_of_the_negated_ids():
    reader = WordReader(WORDS, SIZE, bigrams=3, negations=True)
    first, pair, second = reader(GRAPH(tf.constant(["not good"]))).ids.numpy()
    assert first < SIZE <= second < reader.word_ids <= pair < reader.word_ids + 3
