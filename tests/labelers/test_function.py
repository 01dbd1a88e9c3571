import sys
from pathlib import Path

import pytest
from textmill.modules.errors import InputError
from textmill.modules.labelers import LabelerSettings, check, fingerprint, label_texts, labeler_of
from textmill.modules.labelers.user_files import files_behind

RULES = LabelerSettings(name="my_rules.label")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """An empty current folder, which is not on the path, as when a console script starts."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    yield
    for name in [name for name in sys.modules if name.startswith("my_")]:
        del sys.modules[name]


def write(file, source):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(source)


def returning(expression):
    return f"def label(text):\n    return {expression}\n"


@pytest.mark.parametrize("name", ["my_package.rules.label", "my_package.rules:label"])
def test_a_function_may_name_a_class_give_a_score_or_abstain(name):
    answers = "{'a': 'spam', 'b': 2, 'c': numpy.float32(-2), 'd': 0.5}.get(text)"
    write("my_package/rules.py", "import numpy\n" + returning(answers))
    settings = LabelerSettings(name=name, positive_above=1, neutral="unsure")
    assert label_texts(settings, list("abcde")) == (
        ["spam", "positive", "negative", "unsure", None],
        [None, 2.0, -2.0, 0.5, None],
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "No module named 'my_rules'. Check that the name is module.function"),
        ("def other(text): ...", "has no attribute 'label'"),
        ("def label(text:", r"SyntaxError.*my_rules.py, line 1"),
        ("\nimport my_missing_library", r"'my_missing_library' \(.*my_rules.py, line 2\)"),
        ("raise SystemExit(0)", "SystemExit"),
        ("label = 'spam'", "is a str, not a function"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_found_early(source, message):
    if source:
        write("my_rules.py", source)
    with pytest.raises(InputError, match=f"my_rules.label .*{message}"):
        check(RULES)


def test_a_file_named_like_a_library_is_explained():
    write("json.py", returning("'spam'"))
    with pytest.raises(InputError, match=r"installed module named json hides .* Rename your file"):
        check(LabelerSettings(name="json.label"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (returning("1 / 0"), r"on the text 'hello': ZeroDivisionError.*my_rules.py, line 2"),
        ("def label(): ...", "TypeError.*must take one text"),
        (returning("False"), r"returned False \(bool\) for the text 'hello'"),
        (returning("float('nan')"), "returned nan"),
        (returning("10 ** 400"), r"returned 1000.*\(int\)"),
        (returning("' '"), "returned ' '"),
        (returning("('spam', 0.9)"), r"\(tuple\).*a class name, a score, or None"),
    ],
)
def test_a_wrong_answer_names_the_text_and_the_cause(source, message):
    write("my_rules.py", source)
    with pytest.raises(InputError, match=message):
        label_texts(RULES, ["hello"])


@pytest.mark.parametrize(
    ("files", "edited"),
    [
        ({"my_rules.py": returning("'old'")}, "my_rules.py"),
        (
            {
                "my_rules.py": "def label(text):\n    from my_words import WORD\n    return WORD",
                "my_words.py": "WORD = 'old'",
            },
            "my_words.py",
        ),
        (
            {
                "my_rules/__init__.py": "from .inner import label",
                "my_rules/inner.py": "WORD = open('my_rules/word.txt').read()\n"
                + returning("WORD"),
                "my_rules/word.txt": "old",
            },
            "my_rules/word.txt",
        ),
    ],
    ids=["its file", "a neighbour that it imports", "a word list in its package"],
)
def test_an_edit_changes_the_fingerprint_and_the_labels(files, edited):
    for file, source in files.items():
        write(file, source)
    before = fingerprint(RULES)
    assert label_texts(RULES, ["hello"])[0] == ["old"]
    assert fingerprint(RULES) == before
    write(edited, files[edited].replace("old", "new"))
    assert fingerprint(RULES) != before
    assert label_texts(RULES, ["hello"])[0] == ["new"]


def test_other_files_leave_the_fingerprint_alone():
    write("my_rules.py", "import json\n" + returning("None"))
    before = fingerprint(RULES)
    write("my_notes.py", "")
    write("json/posts.json", "{}")
    Path("my_rules.py").touch()
    assert fingerprint(RULES) == before


def test_an_installed_function_does_not_bring_in_the_libraries_it_imports():
    assert {file.name for file in files_behind("textwrap")} == {"textwrap.py"}
    assert {file.parent.name for file in files_behind("vaderSentiment")} == {"vaderSentiment"}


def test_the_module_runs_once_for_all_batches_and_never_for_a_fingerprint(capsys):
    write("my_rules.py", "print('loading')\n" + returning("text"))
    fingerprint(RULES)
    assert capsys.readouterr().out == ""
    assert [label_texts(RULES, [text])[0] for text in "ab"] == [["a"], ["b"]]
    assert capsys.readouterr().out == "loading\n"


BY_LISTS = LabelerSettings(name="my_rules.label", batch_size=2)
RECORDING = """
def label(texts):
    with open("asked.txt", "a") as file:
        print(*texts, file=file)
    assert "boom" not in texts
    return [{"a": "spam", "b": 0.5}.get(text) for text in texts]
"""


def asked():
    lines = Path("asked.txt").read_text().splitlines()
    Path("asked.txt").write_text("")
    return lines


def test_a_function_that_takes_lists_is_asked_about_each_text_once(tmp_path):
    def answers(*texts):
        return labeler_of(BY_LISTS, tmp_path / "answers")(texts)

    write("my_rules.py", RECORDING)
    assert answers("a", "b", "a", "c") == ["spam", 0.5, "spam", None]
    assert asked() == ["a b", "c"]
    with pytest.raises(InputError, match="failed on a list of texts: AssertionError"):
        answers("c", "d", "e", "boom")
    assert asked() == ["d e", "boom"]
    assert answers("e", "b", "c") == [None, 0.5, None]
    assert asked() == []

    for path in tmp_path.glob("answers/*/*"):
        path.write_bytes(path.read_bytes()[:-5])
    assert answers("a", "b", "c", "d") == ["spam", 0.5, None, None]
    assert asked() == ["c d"]

    write("my_rules.py", RECORDING.replace("spam", "ham"))
    assert answers("a") == ["ham"]


@pytest.mark.parametrize("wrong", ["'ab'", "['a']", "None", "{'a': 1, 'b': 2}", "[True, 'a']"])
def test_a_list_must_have_an_answer_for_each_text(wrong):
    write("my_rules.py", returning(wrong))
    with pytest.raises(InputError, match="label returned"):
        label_texts(BY_LISTS, ["a", "b"])


def test_an_array_will_do_for_a_list():
    write("my_rules.py", "import numpy\n" + returning("numpy.array([1.0, -1.0])"))
    assert label_texts(BY_LISTS, ["a", "b"]) == (["positive", "negative"], [1, -1])


def test_a_function_gives_one_class_to_a_text():
    write("my_rules.py", returning(r"'a\x1fb' if text == 'one' else ['a', 'b']"))
    assert label_texts(RULES, ["one"])[0] == ["a b"]
    with pytest.raises(InputError, match=r"returned \['a', 'b'\] .* one class .* --label"):
        label_texts(RULES, ["two"])
