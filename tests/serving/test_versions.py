import pytest
from textmill.modules.errors import InputError
from textmill.serving.versions import Versions


def copy(draft):
    (draft / "assets.extra").mkdir(parents=True)
    (draft / "saved_model.pb").write_text("a model")


def push(versions, model, copy=copy):
    card = {"format": 1, "fingerprint": model}
    return versions.push(copy, card, compared_with=versions.in_service)[0]


def test_a_version_appears_whole_and_above_every_numbered_folder(tmp_path):
    versions = Versions(tmp_path)
    for name in ("7", "notes", ".draft-left-by-a-kill"):
        (tmp_path / name).mkdir()

    def watch(draft):
        copy(draft)
        assert versions.complete() == []

    assert push(versions, "a", watch) == 8
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["7", "8", "notes"]


def test_rollbacks_step_further_back_and_outlast_later_pushes(tmp_path):
    versions = Versions(tmp_path)
    assert [push(versions, model) for model in "abc"] == [1, 2, 3]
    assert [versions.roll_back(), versions.roll_back()] == [(2, 4), (1, 5)]
    with pytest.raises(InputError, match="Name one with --to"):
        versions.roll_back()
    assert [push(versions, model) for model in "adbc"] == [None, 6, None, None]
    assert versions.roll_back(to=3) == (3, 7)
    assert versions.current_card()["rolled_back"] == ["b", "d"]


def test_a_model_judged_against_a_version_no_longer_in_service_is_not_pushed(tmp_path):
    versions = Versions(tmp_path)
    push(versions, "a")
    with pytest.raises(InputError, match="Version 1 went into service while"):
        versions.push(copy, {"format": 1, "fingerprint": "b"}, compared_with=None)
    assert versions.complete() == [1]
