from textmill.modules.report import charts

COUNTS = [("weak", "a", 1), ("weak", "b", 5), ("weak", "c", 2), ("weak", "weak", 2), ("a", "a", 9)]


def test_a_weak_class_comes_first_with_its_mistakes_and_an_untested_one_last():
    classes = {
        "untested": {"rows": 0, "f1": 0.0},
        "a": {"rows": 9, "f1": 0.95},
        "weak": {"rows": 10, "f1": 0.33},
    }
    weak, strong, untested = charts.weakest_first(classes, COUNTS)
    assert (weak.name, strong.name, untested.name) == ("weak", "a", "untested")
    assert (weak.mistaken_for, weak.other_mistakes) == ([("b", 5), ("c", 2)], 1)
    assert (strong.mistaken_for, strong.other_mistakes) == ([], 0)


def test_a_cell_is_shaded_by_its_share_of_the_label():
    confusion = charts.confusion(["a", "b", "c", "weak"], COUNTS)
    assert confusion.cells["weak", "b"] == (5, 0.5)
    mistakes = charts.commonest_mistakes(COUNTS)
    assert (mistakes[0], len(mistakes)) == (("weak", "b", 5), 3)
