import numpy as np
import pytest
import scipy.sparse
from encoded import corpora, words_of
from made_up import tickets
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from textmill.modules.errors import InputError
from textmill.modules.models.linear.features import NGRAMS
from textmill.modules.models.linear.ngrams import Vectoriser, count, count_all
from textmill.modules.text.tokeniser import normalise_now
from textmill.modules.text.tokens import Tokens
from textmill.modules.text.word_vectors import starting_table
from textmill.modules.text.words import WordReader

VOCABULARY = ("the", "running", "cats", "runs", "cat", "e\u0301cole")


def read(reader, *texts):
    ids = [[2 + VOCABULARY.index(word) for word in text.split()] for text in texts]
    splits = np.cumsum([0, *map(len, ids)])
    tokens = reader(Tokens.from_splits(np.concatenate(ids), splits))
    return [row.tolist() for row in np.split(tokens.ids.numpy(), tokens.row_splits()[1:-1])]


def test_a_reader_cuts_the_vocabulary_and_the_length():
    reader = WordReader(VOCABULARY, size=5, length=3)
    assert read(reader, "the cats runs the", "", "running") == [[2, 4, 1], [], [3]]


def test_stop_words_do_not_count_towards_the_length_and_stems_share_an_id():
    reader = WordReader(VOCABULARY, size=10, length=2, stop_words=True, stems="english")
    assert read(reader, "the the running cat cats", "runs the cats") == [[2, 3], [2, 3]]


def test_bigrams_follow_word_order_and_stay_within_a_text():
    reader = WordReader(VOCABULARY, size=10, bigrams=1000)
    forward, backward, alone = read(reader, "the cat", "cat the", "cat")
    assert alone == [6]
    assert forward[::2] == backward[::-2] == [2, 6]
    assert forward[1] != backward[1]
    assert min(forward[1], backward[1]) >= 10


@pytest.mark.parametrize("features", NGRAMS)
def test_features_are_scikit_learns(tmp_path, features):
    rows = tickets(60)
    [corpus] = corpora(tmp_path, rows)
    ngrams, texts = NGRAMS[features], [row["body"] for row in rows]
    counts = count_all(lambda tokens: count(tokens, ngrams), corpus.batches(text=True, words=100))
    assert len(counts) > 3
    ours = Vectoriser(counts, tfidf=ngrams.tfidf, most=10**6, min_rows=1).matrix(counts)

    def vectorise(texts, **options):
        kind = TfidfVectorizer(sublinear_tf=True) if ngrams.tfidf else CountVectorizer()
        return kind.set_params(**options).fit_transform(texts)

    words = [" ".join(text) for text in words_of(texts)]
    parts = [vectorise(words, token_pattern=r"\S+", ngram_range=(1, ngrams.longest))]
    if ngrams.characters:
        spaced = [f" {text.decode()} " for text in normalise_now(texts)]
        parts.append(vectorise(spaced, analyzer="char", ngram_range=(3, 5)))
    theirs = scipy.sparse.hstack(parts)
    # The columns come in another order, which the products of rows do not show.
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-5)


@pytest.mark.parametrize("header", ["", "4 2\n"], ids=["glove", "word2vec"])
def test_pretrained_vectors_start_the_table(tmp_path, header):
    path = tmp_path / "vectors.txt"
    path.write_text(header + "Cats 1 2 \nthe end 9 9\ndog 3 4\nÉcole 5 6\n")
    table = starting_table(WordReader(VOCABULARY, size=8), path, dimension=100, seed=0)
    assert table.shape == (8, 2)
    assert table[[4, 7]].tolist() == [[1, 2], [5, 6]]
    assert np.abs(table[2]).max() <= 0.05


@pytest.mark.parametrize(
    ("content", "cause"),
    [("dog 1 2\n", "no vector for any word"), ("the 1 2\ncat 1\n", ":2 is not")],
)
def test_a_wrong_vectors_file_is_refused(tmp_path, content, cause):
    (path := tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(InputError, match=cause):
        starting_table(WordReader(VOCABULARY, size=8), path, dimension=100, seed=0)
