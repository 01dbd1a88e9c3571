import random
import re
import unicodedata

import pytest
import tensorflow as tf
from encoded import words_of
from textmill.modules.text import tokeniser


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello,  World!\n", "hello world"),
        ("C# or C++? (not C)", "c# or c++ not c"),
        ("Don’t — don't", "don t don t"),
        ("great😍😍 ❤️", "great 😍 😍 ❤"),
        ("no\u00a0break\u200bzero soft\u00adhyphen", "no break zero softhyphen"),
        ("STRAßE İstanbul ΟΔΟΣ οδος", "strasse istanbul οδοσ οδοσ"),
        ("我爱你。ＡＢＣ１", "我 爱 你 abc1"),
        ("ПРИВЕТ, «мир»", "привет мир"),
        ("हिन्दी भाषा। 한국어 말", "हिन्दी भाषा 한국어 말"),
        ("5€ ﬁne", "5 € fine"),
        ("!!! \t", ""),
    ],
)
def test_words(text, words):
    assert words_of([text]) == [words.split()]


def test_punctuation_can_be_kept():
    assert words_of(["Wait… c++, [ok]?"], punctuation=True) == [
        ["wait", ".", ".", ".", "c++", ",", "[", "ok", "]", "?"]
    ]


def test_case_unicode_form_and_neighbours_in_the_batch_change_nothing():
    rng = random.Random(0)
    alphabet = "abcXYZ éÉñÑüåçőžệ яЖйё αΩά がパ你 😍'’-.\n\u00a0"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(30))) for _ in range(200)]
    expected = words_of(texts)
    assert sum(map(len, expected)) > 500
    assert words_of([unicodedata.normalize("NFD", text) for text in texts]) == expected
    assert words_of([text.upper() for text in texts]) == expected
    assert [words_of([text])[0] for text in texts[:40]] == expected[:40]


@pytest.mark.parametrize(
    ("punctuation", "word"),
    [(False, rb"[A-Za-z0-9#+\x80-\xff]+"), (True, rb"[A-Za-z0-9#+\x80-\xff]+|[!-~]")],
)
def test_any_bytes_are_split_as_a_regex_splits_them(punctuation, word):
    rng = random.Random(0)
    texts = [rng.randbytes(rng.randrange(12)) for _ in range(500)] + [bytes(range(256))]
    texts.append("".join(map(chr, (*range(0xD800), *range(0xE000, 0x20000)))).encode())
    found = (re.findall(word, text) for text in tokeniser.normalise(tf.constant(texts)).numpy())
    expected = [[word.decode(errors="surrogateescape") for word in row] for row in found]
    assert words_of(texts, punctuation=punctuation) == expected


@pytest.mark.parametrize("texts", [[], [""], ["", "!"], ["a"], ["", "a b", "", "c", "d?", ""]])
def test_no_word_runs_into_the_next_text_and_empty_texts_keep_their_rows(texts):
    assert words_of(texts) == [re.findall(r"\w", text) for text in texts]
