"""The list of trials that the terminal and the report share."""

from textmill.modules.report.trials import described, final_settings


def trial(model, accuracy, best=False, scores=None, **settings):
    scores = accuracy and {"validation_accuracy": accuracy} | (scores or {})
    return {"model": model, "settings": settings, "scores": scores, "best": best}


def test_encoders_stand_under_their_names_and_a_blend_lists_its_stages():
    words = trial("svm", 0.8, c=1)
    light = trial("encoder", 0.85, encoder="mini", layers=0, penalty=0.1)
    whole = [
        trial("encoder", a, encoder="mini", layers=None, penalty=p)
        for a, p in ((None, 1), (0.95, 2))
    ]
    shares = {"answered_by_stage": [0.75, 0.25]}
    blend = trial("blend", 0.94, True, shares, stages=[words, light])
    rows = described([words, *whole, light, blend], "accuracy")
    assert [row[1:] for row in rows] == [
        ("blend", {}, [("svm", 0.75), ("mini, 0 layers", 0.25)]),
        ("mini", {"penalty": 2}, []),
        ("mini, 0 layers", {}, []),
        ("svm", {}, []),
        ("mini", {"penalty": 1}, []),
    ]


def test_settings_with_a_number_for_each_class_are_not_listed():
    settings = {
        "c": 1.0,
        "threshold": 0.4,
        "temperature": [0.7, 0.8],
        "shifts": [0, 1],
        "lean": None,
    }
    assert final_settings(settings) == {"c": 1.0, "threshold": 0.4}
