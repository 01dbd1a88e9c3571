import csv
import io

import pytest
from textmill.modules.errors import InputError
from textmill.modules.sources import MAX_TEXT_LENGTH, DataSettings, describe

TICKETS = [
    ("My printer won’t start, again", "hardware"),
    ('The "Save" button does nothing', "software"),
    ("Café Wi-Fi drops; très annoying", "network"),
    ("Two lines\n\nand a blank one", "software"),
    ("Refund the £20 | thanks", "billing"),
    (r"It fails in C:\temp\new", "hardware"),
]


def table(rows=TICKETS, header=(("body", "team"),), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*header, *rows])
    return text.getvalue()


SAVED = {
    "clean": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "pipes": table(delimiter="|"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "single quotes": table(quotechar="'", quoting=csv.QUOTE_ALL),
    "backslashes": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "old Mac line ends": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "byte-order mark": table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": table(delimiter="\t").encode("utf-16"),
    "Windows-1252": table().encode("cp1252"),
    "title": "Tickets, March 2024\n\n" + table(delimiter=";"),
    "padded title": "Tickets,\n,\n" + table(),
    "Excel's separator line": "sep=;\n" + table(delimiter=";"),
    "empty lines": "\n" + table(lineterminator="\r\n\r\n"),
    "header in capitals": table(header=[(" Body", "TEAM ")]),
    "spaces around labels": table([(text, f" {label}\xa0") for text, label in TICKETS]),
    "trailing delimiters": table([(*row, "") for row in TICKETS]),
    "space after delimiter": "team, body\n"
    + "".join('{}, "{}"\n'.format(label, text.replace('"', '""')) for text, label in TICKETS),
    "R's row names": table([(number, *row) for number, row in enumerate(TICKETS, 1)]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(way, save, pairs):
    assert pairs(save("t.csv", SAVED[way]), text="body", label="team") == TICKETS


@pytest.mark.parametrize("delimiter", ",;\t")
def test_columns_go_by_number_without_a_header(delimiter, save, pairs):
    path = save("t.txt", table(header=(), delimiter=delimiter))
    assert pairs(path, text=1, label=2) == TICKETS


def test_a_class_named_like_a_column_does_not_make_a_header(save, pairs):
    rows = [("Why", "question"), ("It broke", "bug"), ("How", "question")]
    assert pairs(save("t.csv", table(rows, header=())), text=1, label=2) == rows


def test_a_header_is_not_a_row_when_columns_go_by_number(save, pairs):
    path = save("t.csv", table(TICKETS * 4, header=[("v1", "v2")]))
    assert pairs(path, text=1, label=2) == TICKETS * 4
    assert pairs(path, text=1, label=2, header=False)[0] == ("v1", "v2")


@pytest.mark.parametrize("stray", ['a 27" screen', '"Unclosed quote', '"Great" is too much'])
@pytest.mark.parametrize("times", [1, 2])
def test_stray_quotes_swallow_no_rows(stray, times, save, pairs):
    rows = [("first", "a"), (stray, "b"), ("between", "a")] * times
    content = "text,label\n" + "".join(f"{text},{label}\n" for text, label in rows)
    assert pairs(save("t.csv", content), label="label") == rows


def test_two_stray_quotes_that_could_be_one_text_need_a_setting(save, pairs):
    path = save("t.tsv", "text\tlabel\n" + "plain\ta\n" * 300 + '"open\ta\nshut"\tb\n')
    with pytest.raises(InputError, match=r"t.tsv:302 .* Set data.quote"):
        pairs(path, label="label")
    assert pairs(path, label="label", quote="none")[-2:] == [('"open', "a"), ('shut"', "b")]
    assert pairs(path, label="label", quote='"')[-1] == ("open\ta\nshut", "b")


def test_quoting_that_starts_late_is_understood(save, pairs):
    rows = [("plain", "a")] * 500 + TICKETS
    assert pairs(save("t.csv", table(rows)), text="body", label="team") == rows


def test_one_column_keeps_its_commas_and_blank_rows(save, pairs):
    path = save("t.csv", 'text\nWell, yes\n\n"No, ""never"""\nSo, so, so\n')
    expected = [("Well, yes", None), "blank_text", ('No, "never"', None), ("So, so, so", None)]
    assert pairs(path) == expected


def test_bad_rows_are_named_by_their_line(save, read):
    path = save("t.csv", 'text,label\n"two\nlines",a\nno, quotes,b\n,a\nbare\ntext,label\nok,b\n')
    assert [(row.skip, row.where.removeprefix(path)) for row in read(path, label="label")] == [
        (None, ":2"),
        ("malformed", ":4"),
        ("blank_text", ":5"),
        ("blank_label", ":6"),
        ("repeated_header", ":7"),
        (None, ":8"),
    ]


def test_a_file_of_mostly_malformed_rows_is_refused(save, read):
    with pytest.raises(InputError, match=r"malformed, starting at .*t.csv:2.*put quotes"):
        read(save("t.csv", "text,label\n" + "no, quotes,a\n" * 10), label="label")


def test_labels_stay_strings(save, read):
    labels = ["01", "1", "NA", "None", "1.5", "1.50", "[bug]", "[0, 1)"]
    path = save("t.csv", table([("some text", label) for label in labels]))
    assert [row.label for row in read(path, label="team")] == labels


def test_a_null_character_is_kept(save, pairs):
    rows = [("padded\0", "a"), *TICKETS]
    assert pairs(save("t.csv", table(rows)), label="team") == rows


@pytest.mark.parametrize("shift", ["", "x"])
def test_a_first_row_may_be_longer_than_the_first_look(shift, save, pairs):
    rows = [(shift + "é" * 1_100_000, "a"), *TICKETS]
    assert pairs(save("t.csv", table(rows)), label="team") == rows


def test_a_long_text_is_read_and_one_past_the_limit_is_refused(save, pairs):
    rows = [("word, " * 40_000, "a"), *TICKETS]
    assert pairs(save("t.csv", table(rows)), label="team") == rows
    with pytest.raises(InputError, match=r"t.csv:3 holds a text of more than 5,000,000"):
        pairs(save("t.csv", table([TICKETS[0], ("x" * (MAX_TEXT_LENGTH + 9), "a")])), label="team")


def test_another_encoding_that_shows_late_is_named_with_its_line(save, pairs):
    path = save(
        "t.csv", table([("some words " * 300, "a")] * 800 + [("café", "b")]).encode("cp1252")
    )
    with pytest.raises(InputError, match=r"t.csv:802 is not valid utf-8.*data.encoding"):
        pairs(path, label="team")
    assert pairs(path, label="team", encoding="cp1252")[-1] == ("café", "b")


def test_one_bad_byte_does_not_garble_a_utf8_file(save, pairs):
    path = save("t.csv", table(TICKETS[:3] * 3).encode() + b"bad \x92 byte,a")
    with pytest.raises(InputError, match=r"t.csv:11 is not valid utf-8"):
        pairs(path, label="team")


def test_guesses_are_noted(save):
    path = save("t.csv", ("Report\n" + table()).encode("cp1252"))
    notes = "\n".join(describe(DataSettings(address=path, label="team")).notes)
    assert "is read as cp1252" in notes
    assert "`Report` is taken for a title" in notes


@pytest.mark.parametrize(
    ("name", "text", "label", "rows", "classes"),
    [
        ("odd/sms_spam_cp1252.csv", "v2", "v1", 5572, 2),
        ("odd/senti4sd_semicolon.csv", 3, 2, 1326, 3),
        ("odd/banking77_embedded_newlines.csv", "text", "category", 3080, 77),
        ("uci_sentiment/imdb_labelled.txt", 1, 2, 1000, 2),
        ("uci_sentiment", 1, 2, 3000, 2),
    ],
)
def test_published_files_read_in_full(name, text, label, rows, classes, real_data, read):
    found = read(real_data / name, text=text, label=label)
    assert [row.skip for row in found] == [None] * rows
    assert len({row.label for row in found}) == classes


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_lone_carriage_return_ends_no_row(end, save, pairs):
    rows = ["text,label", "one\rtwo,a", 'three\rfour,"b, c"', "five,a"]
    expected = [("one\rtwo", "a"), ("three\rfour", "b, c"), ("five", "a")]
    assert pairs(save("t.csv", end.join(rows) + end), label="label") == expected
    assert pairs(save("t.txt", f"one\rtwo{end}three{end}")) == [("one\rtwo", None), ("three", None)]


def test_full_rows_above_the_header_are_used_or_counted(save, pairs):
    content = "a,one\nb,two\nlabel,text\na,three\n"
    assert pairs(save("t.csv", content), label="label") == [
        ("one", "a"),
        ("two", "b"),
        ("three", "a"),
    ]
    content = "Report\nExported by,Ann\nlabel,text\na,three\n"
    assert pairs(save("t.csv", content), label="label") == ["above_header", ("three", "a")]


@pytest.mark.parametrize("first", [("How do I pay?", "question"), ("Thanks a lot", "praise")])
def test_a_first_row_of_a_rare_class_is_no_header(first, save, pairs):
    rows = [first, *TICKETS * 4]
    assert pairs(save("t.csv", table(rows, header=())), text=1, label=2) == rows


@pytest.mark.parametrize("delimiter", " ,")
def test_texts_that_would_be_cut_at_the_delimiter_are_refused(delimiter, save, read):
    content = "a one two\nb one two\na one\nb one two\na one\n".replace(" ", delimiter)
    with pytest.raises(InputError, match="would be cut there"):
        read(save("t.txt", content), text=2, label=1, delimiter=delimiter)


SPARK = r""""say \"no\", twice",a
C:\temp\new,b
\\host\share,a
"C:\\temp, \"x\"",b
"""
FROM_SPARK = ['say "no", twice', r"C:\temp\new", r"\\host\share", r'C:\temp, "x"']


@pytest.mark.parametrize("before", [0, 300])
def test_sparks_escapes_leave_other_backslashes(before, save, read):
    path = save("t.csv", "text,label\n" + "plain,a\n" * before + SPARK)
    assert [row.text for row in read(path, label="label")[before:]] == FROM_SPARK


def test_an_escape_beyond_the_first_look_needs_a_setting(save, read):
    path = save("t.csv", "text,label\n" + f"{'word ' * 1000},a\n" * 500 + SPARK)
    with pytest.raises(InputError, match=r"t.csv:502 .* Set data.escape"):
        read(path, label="label")
    assert [row.text for row in read(path, label="label", escape="backslash")[500:]] == FROM_SPARK


def test_an_unusual_delimiter_is_declared_or_asked_for(save, pairs):
    assert pairs(save("t.csv", "sep=~\n" + table(delimiter="~")), label="team") == TICKETS
    with pytest.raises(InputError, match=r"If `~` stands between its columns, set data.delimiter"):
        pairs(save("t.csv", "text~label\nhello~a\n"), label="label")
