import subprocess
import sys
import tracemalloc
from collections import Counter

import pytest
from pydantic import ValidationError
from textmill.modules.errors import InputError
from textmill.modules.sources import DataSettings, describe, open_rows

POSTS = "Title,Body,Team,Region\nHi,there,a,north\n,only body,b,south\nLast,one,a,\n"


def test_gold_then_test_then_data_and_the_limit_cuts_only_data(save, read):
    rows = read(
        save("t.csv", POSTS),
        text=["title", "body"],
        label="team",
        slices="region",
        test=save("test.jsonl", '{"region": "east", "team": "b", "body": "B", "title": "T"}\n' * 3),
        gold=save("gold.csv", "label,text\na,by a person\n,not yet\n"),
        limit=2,
    )
    assert [row[:5] for row in rows] == [
        ("by a person", "a", ("",), "gold", None),
        ("not yet", None, ("",), "gold", "blank_label"),
        *[("T\nB", "b", ("east",), "test", None)] * 3,
        ("Hi\nthere", "a", ("north",), "data", None),
        ("only body", "b", ("south",), "data", None),
    ]


def test_only_gold_rows_have_labels_when_the_data_has_none(save, pairs):
    path = save("t.csv", "content,label\nhello,a\n")
    assert pairs(path, gold=path, test=path) == [("hello", "a"), ("hello", None), ("hello", None)]


def test_the_datas_file_options_do_not_apply_to_the_gold_file(save, pairs):
    path = save("t.csv", "text:label\nthé:a\n".encode("cp1252"))
    options = {"label": "label", "encoding": "cp1252", "delimiter": ":"}
    gold = save("gold.csv", "text,label\ncafé,b\n")
    assert pairs(path, gold=gold, **options) == [("café", "b"), ("thé", "a")]


def test_a_gold_file_needs_labels(save, read):
    with pytest.raises(InputError, match=r"gold file .* has no column `label`"):
        read("sample", gold=save("gold.csv", "text,predicted_label\nhello,a\n"))


def test_columns_are_described_by_their_own_names(save):
    found = describe(DataSettings(address=save("t.csv", POSTS), label="team", slices="REGION"))
    assert (found.text, found.slices) == (("Body",), ("Region",))
    assert found.labelled


def test_a_likely_label_is_pointed_out(save):
    found = describe(DataSettings(address=save("t.csv", "id,text,Sentiment\n1,hello,good\n")))
    assert not found.labelled
    assert found.notes == [
        "column `Sentiment` looks like a label; pass --label Sentiment to learn it"
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\ufeff\n \n", {}, "is empty"),
        ("text,label\n", {}, "is empty"),
        (POSTS, {"text": "bdy"}, "no column `bdy`.*`Title`, `Body`.*Did you mean --text Body"),
        (POSTS, {"label": "x"}, "no column `x`.*--label"),
        (POSTS, {"slices": "x"}, "no column `x`.*--slice"),
        (POSTS, {"text": "body", "label": "body"}, "both the text and the label"),
        (POSTS, {"test": "none.csv"}, "no file or folder none.csv"),
        ("review,comment\na b,c d\n", {}, "Cannot tell which column.*`review`, `comment`"),
        ("text,text\na,b\n", {"text": "text"}, "2 columns named `text`.*1 or 2"),
        ("Good.,1\nBad.,0\n", {"text": "body"}, "no header, so its columns go by number, 1 to 2"),
    ],
)
def test_a_mistake_is_explained(content, options, message, save):
    with pytest.raises(InputError, match=message):
        describe(DataSettings(address=save("t.csv", content), **options))


@pytest.mark.parametrize("setting", [{"encoding": "utf-9"}, {"delimiter": "::"}, {"quote": "`"}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(ValidationError, match=next(iter(setting))):
        DataSettings(**setting)


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("t.csv", "text\n", "{}\n", ""),
        ("t.jsonl", "", '{{"text": "{}"}}\n', ""),
        ("t.json", "[", '{{"text": "{}"}},', '{"text": ""}]'),
    ],
)
def test_memory_stays_level(name, start, row, end, save):
    _, rows = open_rows(
        DataSettings(address=save(name, start + row.format("x" * 9999) * 3000 + end))
    )
    next(rows)
    tracemalloc.start()
    try:
        assert sum(not row.skip for row in rows) == 2999
        assert tracemalloc.get_traced_memory()[1] < 8e6
    finally:
        tracemalloc.stop()


def test_local_files_need_no_heavy_library(save):
    script = (
        "import sys; from textmill.modules.sources import *\n"
        "settings = DataSettings(address=sys.argv[1], text='body', test='sample')\n"
        "fingerprint(settings); list(open_table(settings.address, settings))\n"
        "heavy = {'tensorflow', 'apache_beam', 'tfx', 'pandas', 'pyarrow', 'numpy'}\n"
        "print(*heavy.intersection(sys.modules))"
    )
    command = [sys.executable, "-c", script, save("t.csv", POSTS)]
    assert subprocess.check_output(command, text=True).strip() == ""


def test_the_sample_is_called_made_up_and_has_both_moods(read):
    from textblob import TextBlob

    assert "made-up" in describe(DataSettings(address="sample")).notes[0]
    rows = read("sample", slices="subreddit")
    assert len({row.text for row in rows}) == 4000
    assert len({row.slices for row in rows}) == 8
    polarities = [TextBlob(row.text).sentiment.polarity for row in rows[:1000]]
    signs = Counter((polarity > 0) - (polarity < 0) for polarity in polarities)
    assert min(signs[1], signs[-1]) > 430
