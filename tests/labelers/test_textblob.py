"""The fast labeler against TextBlob itself. Equal means equal in every bit."""

import gzip
import json
import random
import shutil
import subprocess
import sys
import tracemalloc
from itertools import islice

import pytest
from textblob import TextBlob, _text
from textblob.en import sentiment
from textmill.modules.compiled import compiled
from textmill.modules.labelers.textblob import installed
from textmill.modules.labelers.textblob.polarity import polarities

EMOTICONS = sorted(face for faces in _text.EMOTICONS.values() for face in faces)
WORDS = [
    *["good", "bad", "great", "AWFUL", "Nice", "very", "really", "terribly", "too", "naïve"],
    *["not", "no", "never", "Not", "isn't", "DON'T", "n't", "it's", "we'll", "a", "is", "box"],
]
MARKS = [*_text.PUNCTUATION, *"“”‘’/\\<>", "..", "...", "....", "(!)", "( ! )", "!!", "?!"]
ABBREVIATIONS = [*sorted(_text.ABBREVIATIONS), "U.S.", "Mrs.", "T.", "A|.", "Ok.", "o.", "x.D."]
SCRIPTS = ["хорошо", "好", "جيد", "😍", "İ", "İİ", "ΟΣ", "ß", "NAÏVE", "\u212aind", "\0", "\ud83d"]
GAPS = ["", "", "", " ", " ", " ", "\n", "\n\n", "\r\n\r\n", "\n\r\r\n", "\t", "\xa0", "\x1c"]
PIECES = {
    "negations and adverbs": [WORDS, WORDS, WORDS, ["!", ",", ":)", "(!)", "'"]],
    "emoticons": [WORDS, EMOTICONS, sorted(set("".join(EMOTICONS)))],
    "sentence ends": [WORDS, [*":(!).?”’'\"8", "...", ":-", "o_", "D"]],
    "abbreviations": [WORDS, WORDS, ABBREVIATIONS, MARKS],
    "everything": [WORDS, WORDS, EMOTICONS, MARKS, ABBREVIATIONS, SCRIPTS],
}


def random_texts(pools, seed, count):
    rng = random.Random(seed)
    return [
        "".join(rng.choice(rng.choice(pools)) + rng.choice(GAPS) for _ in range(rng.randrange(14)))
        for _ in range(count)
    ]


def differences(texts, reference=lambda text: sentiment(text)[0]):
    pairs = zip(texts, polarities(texts), map(reference, texts), strict=True)
    return [(text, ours, theirs) for text, ours, theirs in pairs if ours.hex() != theirs.hex()]


def through_textblob(text):
    return TextBlob(text).sentiment.polarity


@pytest.fixture
def other_release(tmp_path, monkeypatch):
    """Makes the labeler read a copy of TextBlob with one edit in it."""

    def install(file, old, new):
        copy = shutil.copytree(installed.package_folder(), tmp_path / "textblob")
        source = (copy / file).read_text(encoding="utf-8")
        assert old in source
        (copy / file).write_text(source.replace(old, new), encoding="utf-8")
        monkeypatch.setattr(installed, "package_folder", lambda: copy)
        return copy

    return install


def test_the_installed_textblob_has_the_verified_rules():
    assert installed.rules_digest(installed.package_folder()) in installed.VERIFIED_DIGESTS, (
        "TextBlob's code has changed. Read the change, add the new digest to VERIFIED_DIGESTS, "
        "and keep it there only if the other tests in this file pass."
    )


def test_known_quirks_are_kept():
    texts = [
        *["", " ", "!!!", "It isn't great", "not a good day", "really not good", "not very good!"],
        *["good (!)", "good (\n\n!\n\n)", "so: (good", "(in 2008 ) fun", "good :\n\n)", ":\n\n("],
        *["very :) good", "XD", "bad :o )", "not a. good", "not... good", "very İİ good"],
        *["not END-OF-SENTENCE good", "good " * 40_000, "." * 1000 + "(" * 1000 + "bad"],
    ]
    assert differences(texts, through_textblob) == []


@pytest.mark.parametrize("pieces", PIECES)
def test_random_texts_score_as_in_textblob(pieces):
    assert differences(random_texts(PIECES[pieces], seed=pieces, count=6000)) == []


def test_every_word_of_the_lexicon_scores_as_in_textblob():
    forms = ["{}", "not {} good", "{} not bad!"]
    texts = [form.format(word) for word in sentiment for form in forms]
    assert differences([*texts, *map(str.upper, sentiment)]) == []


def test_real_posts_score_as_in_textblob(real_data):
    with gzip.open(real_data / "reddit_posts.jsonl.gz") as lines:
        posts = [json.loads(line)["content"] for line in islice(lines, 2000)]
    assert differences(posts, through_textblob) == []


def test_a_text_scores_the_same_alone_and_in_a_batch():
    texts = ["not", "good", "very", "bad :", ")", "good (", "! )", "good", "!", "bad\n", "\n:("]
    assert polarities(texts) == [polarities([text])[0] for text in texts]


def test_new_words_take_no_memory():
    polarities(["warm"])
    texts = [" ".join(f"w{row}x{column}," for column in range(200)) for row in range(2000)]
    tracemalloc.start()
    polarities(texts)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 100_000
    assert peak < 3_000_000 < sum(map(len, texts))


def test_a_changed_lexicon_is_followed(other_release):
    other_release("en/en-sentiment.xml", 'form="abhorrent"', 'form="ужасный"')
    assert polarities(["abhorrent", "Ужасный"]) == [0.0, -0.7]


def test_changed_rules_hand_the_work_to_textblob(other_release, capsys):
    # The copy's own rules would not negate, so -0.35 shows that the imported TextBlob answered.
    other_release("en/__init__.py", '"not", ', "")
    assert polarities(["not good"]) == [-0.35]
    assert "TextBlob itself labels the texts" in capsys.readouterr().err


def test_a_changed_comment_is_not_a_changed_rule(other_release):
    copy = other_release("_text.py", "# Handle", "# Deal with")
    assert installed.rules_digest(copy) in installed.VERIFIED_DIGESTS


def test_code_with_nowhere_to_be_cached_still_compiles():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert compiled(namespace["double"])(21) == 42


def test_only_what_is_needed_is_imported():
    script = """
import sys
from textmill.modules.labelers import LabelerSettings, check, fingerprint, label_texts
check(LabelerSettings()), fingerprint(LabelerSettings())
print(sorted({"numba", "numpy", "nltk", "textblob"} & set(sys.modules)))
print(label_texts(LabelerSettings(), ["good"]), sorted({"nltk", "textblob"} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.splitlines() == ["[]", "(['positive'], [0.7]) []"]
