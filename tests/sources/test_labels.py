import json

import pytest
from textmill.modules.errors import InputError
from textmill.modules.sources import DataSettings, describe, join_cells


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[(cell, "1") for cell in ("1", "1.0", "1.00", "[1]", "[1.0]")],
        *[(cell, "a b") for cell in ("['a b']", '["a b"]', "('a b',)", "['a b', 'a b']")],
        ("{'a': 0.0, 'b': 1.0}", "b"),
        ("-1.0", "-1"),
        *[(cell, None) for cell in ("[null]", "#N/A", "#REF!", "{'a': None}")],
    ],
)
def test_a_printed_value_is_read_as_the_value(cell, expected, save, read):
    quoted = cell.replace('"', '""')
    assert (
        read(save("t.csv", f'text,label\nhello,"{quoted}"\n'), label="label")[0].label == expected
    )


@pytest.mark.parametrize("label", ["['a' 'b']", "[1 2]", {"a": 1, "b": True}, [2**80, 2]])
def test_a_single_label_task_refuses_several_however_they_are_written(label, save, read):
    path = save("t.jsonl", json.dumps([{"text": "x", "label": label}]))
    with pytest.raises(InputError, match=r"t.jsonl:1 has several labels"):
        read(path, label="label", task="single_label")


def test_an_object_that_is_no_set_of_marks_points_to_a_dotted_path(save, pairs):
    path = save("t.jsonl", lines({"text": "x", "label": {"id": 1, "name": "a"}}))
    with pytest.raises(InputError, match=r"neither a class.*`label.name`"):
        pairs(path, label="label")
    assert pairs(path, label="label.name") == [("x", "a")]


def test_true_and_false_keep_the_datas_spelling_in_every_file(save, read, tmp_path):
    save("data/a.csv", "text,label\none,True\ntwo,False\n")
    save("data/b.jsonl", lines({"text": "three", "label": True}))
    rows = read(tmp_path / "data", label="label", test=save("t.csv", "text,label\nfour,FALSE\n"))
    assert [row.label for row in rows] == ["False", "True", "False", "True"]


def test_a_column_for_each_class(save, pairs):
    path = save("t.csv", "text,a,b\none,1,0\ntwo,0.0,TRUE\nthree,0,\n")
    gold = save("gold.csv", "text,label\nfour,b\n")
    expected = [("four", "b"), ("one", "a"), ("two", "b"), "blank_label"]
    assert pairs(path, label=["a", "b"], gold=gold, task="single_label") == expected
    with pytest.raises(InputError, match="neither a class nor a 0 or 1"):
        pairs(save("t.csv", "text,a,b\none,red,1\n"), label=["a", "b"])


def test_what_a_person_rejected_is_left_out(save, pairs):
    answers = ("accept", "reject", "ignore")
    path = save("t.jsonl", lines(*({"text": "x", "label": "a", "answer": a} for a in answers)))
    assert pairs(path, label="label") == [("x", "a"), "rejected", "rejected"]
    assert pairs(path, label="answer") == [("x", answer) for answer in answers]
    quiz = save("quiz.csv", "text,label,answer\nx,a,reject\ny,b,Paris\n")
    assert pairs(quiz, label="label") == [("x", "a"), ("y", "b")]


def test_label_studios_choices_without_the_skipped_tasks(save, pairs):
    def task(text, *annotations):
        return {"id": 1, "data": {"text": text}, "annotations": list(annotations)}

    def chose(team, *, skipped=False):
        results = [{"from_name": "team", "value": {"choices": [team]}}]
        return {"was_cancelled": skipped, "result": results}

    tasks = [task("x", chose("a"), chose("a")), task("y", chose("b", skipped=True)), task("z")]
    path = save("t.json", json.dumps(tasks))
    for label in ("label", "team", "annotations"):
        assert pairs(path, label=label) == [("x", "a"), "blank_label", "blank_label"]
    assert "--label annotations" in describe(DataSettings(address=path)).notes[0]


def test_a_dotted_path_that_leads_nowhere_is_refused(save, pairs):
    path = save("t.jsonl", lines(*[{"in": {"text": "x"}, "tags": [{"name": "a"}]}] * 2))
    assert pairs(path, text="in.text", label="tags.name") == [("x", "a")] * 2
    assert pairs(path, text="in.text", label="tags.0.name") == [("x", "a")] * 2
    with pytest.raises(InputError, match=r"no column `in.txt`"):
        pairs(path, text="in.txt")


def test_a_post_that_is_gone_is_blank(save, pairs):
    path = save("t.csv", "title,body\nHello,[removed]\n[deleted],#NAME?\n")
    assert pairs(path, text=["title", "body"]) == [("Hello", None), "blank_text"]


def test_cells_are_joined_without_the_blank_ones():
    import pandas

    assert join_cells(["a", None, float("nan"), pandas.NA, pandas.NaT, "", 2.0]) == "a\n2"


def test_measurements_are_refused_but_half_stars_are_classes(save):
    def look(labels):
        content = "text,label\n" + "".join(f"row {n},{x}\n" for n, x in enumerate(labels))
        return describe(DataSettings(address=save("t.csv", content), label="label"))

    assert look([n % 10 / 2 for n in range(300)]).labelled
    with pytest.raises(InputError, match=r"measurements, not classes.*0.01, 0.02"):
        look([n % 100 / 100 for n in range(3000)])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", '__label__a Well, "yes"\n__label__b no\n'),
        ("t.csv", '"__label__a Well, ""yes"""\n__label__b no\n'),
        ("t.txt", '__label__a,Well, "yes"\n__label__b,no\n'),
        ("t.csv", '__label__a;"Well, ""yes"""\n__label__b;no\n'),
    ],
)
def test_fasttexts_labels_are_found_under_any_name(name, content, save, pairs):
    assert pairs(save(name, content)) == [('Well, "yes"', "a"), ("no", "b")]


def test_a_file_for_each_class_needs_a_choice(save, tmp_path, pairs):
    save("ham.txt", "Hi, Ann\n")
    save("spam.txt", "Win, now\n")
    with pytest.raises(InputError, match=r"--label file.*data.format=lines"):
        pairs(tmp_path)
    assert pairs(tmp_path, label="file") == [("Hi, Ann", "ham"), ("Win, now", "spam")]
    assert pairs(tmp_path, format="lines") == [("Hi, Ann", None), ("Win, now", None)]
