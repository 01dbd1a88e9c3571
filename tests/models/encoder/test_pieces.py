"""Our tokeniser's ids against those of Hugging Face's."""

import gzip
import json
import random
from itertools import islice

import pytest
import tensorflow as tf
import tiny_encoder
import tokenizers
from textmill.modules.errors import InputError
from textmill.modules.models.encoder import defaults
from textmill.modules.models.encoder.pieces import PieceTokeniser

ODD = [
    "",
    "  \t\n",
    "ÉCOLE İstanbul straße",
    "今日はいい天気ですね。ｶﾀｶﾅ 한국어",
    "ภาษาไทยไม่มีช่องว่าง مرحبا हिन्दी",
    "a\x07b\u200bc\ufeffd\u00a0e",
    "x" * 150,
    "e\u0301cole ﬁ ½ ™ … 👩‍👩‍👧 ❤️ 🫠🫠",
]


def assert_same_ids(description, texts, most):
    theirs = tokenizers.Tokenizer.from_str(json.dumps(description)).compile()
    cut = tokenizers.Truncation(max_length=most)
    expected = [list(theirs.encode(text, padding=None, truncation=cut).ids) for text in texts]
    assert PieceTokeniser(description, most=most)(tf.constant(texts)).to_list() == expected


@pytest.mark.parametrize("description", [tiny_encoder.wordpiece, tiny_encoder.unigram])
def test_random_texts_get_the_same_ids(description):
    rng, parts = random.Random(0), [*tiny_encoder.WORDS, *"  ...!é宕😍Z9\n", "ing", "ed", "ﬁ"]
    texts = ["".join(rng.choices(parts, k=rng.randrange(25))) for _ in range(500)]
    assert_same_ids(description(), texts, most=30)


@pytest.mark.slow
@pytest.mark.parametrize("name", [defaults.FAST, defaults.MULTILINGUAL])
def test_real_posts_get_the_same_ids(real_data, real_encoder, name):
    description = json.loads((real_encoder(name) / "tokenizer.json").read_bytes())
    with gzip.open(real_data / "reddit_posts.jsonl.gz") as lines:
        posts = [json.loads(line)["content"] for line in islice(lines, 2000)]
    assert_same_ids(description, posts + ODD, most=512)


def test_a_special_piece_in_a_text_stays_text():
    [ids] = PieceTokeniser(tiny_encoder.wordpiece(), most=30)(tf.constant(["a [SEP] b"])).to_list()
    assert ids.count(3) == 1


def test_another_kind_of_tokeniser_is_named():
    description = tiny_encoder.wordpiece() | {"pre_tokenizer": {"type": "ByteLevel"}}
    with pytest.raises(InputError, match="splits words by ByteLevel"):
        PieceTokeniser(description, most=30)
