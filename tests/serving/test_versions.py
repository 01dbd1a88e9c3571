import json
import shutil
from pathlib import Path

import pytest
from textmill.modules.errors import InputError
from textmill.serving import contract
from textmill.serving.versions import Versions

MODEL = Path(__file__).parents[1] / "released/workspace/serving/2"
WEIGHTS = "variables/variables.data-00000-of-00001"


def copy(draft):
    shutil.copytree(MODEL, draft)


def offer(versions, model, copy=copy):
    card = json.loads((MODEL / contract.CARD).read_text()) | {"fingerprint": model}
    return versions.push(copy, card, compared_with=versions.in_service)


def push(versions, model, copy=copy):
    return offer(versions, model, copy)[0]


def cut(file):
    file.write_bytes(file.read_bytes()[:100])


def alter(file):
    content = bytearray(file.read_bytes())
    content[2] ^= 1
    file.write_bytes(content)


DAMAGE = [
    (WEIGHTS, cut),
    (WEIGHTS, alter),
    (WEIGHTS, Path.unlink),
    ("saved_model.pb", cut),
    ("assets/vocabulary.txt", alter),
]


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
        versions.push(copy, versions.card(1) | {"fingerprint": "b"}, compared_with=None)
    assert versions.complete() == [1]


@pytest.mark.parametrize(("name", "harm"), DAMAGE)
def test_a_damaged_version_is_replaced_and_never_brought_back(tmp_path, name, harm):
    versions = Versions(tmp_path)
    assert [push(versions, model) for model in "ab"] == [1, 2]
    harm(versions[2] / name)
    version, reason = offer(versions, "b")
    assert (version, versions.damage(3)) == (3, None)
    assert f"replaces version 2, which is damaged: {versions[2] / name}" in reason

    push(versions, "c")
    harm(versions[3] / name)
    with pytest.raises(InputError, match="Version 3 is damaged"):
        versions.roll_back(to=3)
    assert versions.roll_back() == (1, 5)

    harm(versions[5] / name)
    with pytest.raises(InputError, match="version 5, in service, is damaged"):
        push(versions, "c")


@pytest.mark.parametrize("harm", [cut, alter])
def test_damaged_weights_are_found_without_checksums_and_are_not_published(tmp_path, harm):
    versions = Versions(tmp_path)

    def copy_badly(draft):
        copy(draft)
        harm(draft / WEIGHTS)

    copy_badly(tmp_path / "1")
    assert "cannot load" in versions.damage(1)
    with pytest.raises(InputError, match="cannot load"):
        push(versions, "a", copy_badly)
    assert versions.complete() == [1]


@pytest.mark.parametrize("key", ["fingerprint", "classes", "data", "scores"])
def test_an_incomplete_card_is_named_and_stops_no_listing_or_rollback(tmp_path, textmill, key):
    workspace = shutil.copytree(MODEL.parents[1], tmp_path / "workspace", symlinks=True)
    path = workspace / "serving/2" / contract.CARD
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != key}))
    assert key in Versions.find(workspace).damage(2)
    assert "no model card" in textmill("runs", "--workspace", workspace)[1]
    assert textmill("predict", "my invoice", "--workspace", workspace)[0] in (0, 2)
    assert textmill("rollback", "--workspace", workspace / "serving")[0] == 0
