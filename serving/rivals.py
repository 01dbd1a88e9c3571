"""Loads the pushed versions that a new model is judged against."""

from etils import epath

from ..modules.data.manifest import Manifest
from ..modules.data.training_record import SplitRecord, TrainingRecord
from ..modules.errors import InputError
from ..modules.evaluation.card import task_name_of
from ..modules.evaluation.fairness import Rival
from ..modules.evaluation.gate import Rivals
from ..modules.evaluation.scores import BEST, IN_SERVICE
from .classifier import Classifier
from .pushed_version import PushedVersion
from .versions import Versions


def load_rivals(
    versions: Versions,
    in_service: int | None,
    candidate: Classifier,
    examples: epath.Path,
    manifest: Manifest,
) -> tuple[Rivals, dict[str, PushedVersion]]:
    """The version in service and the best one: for the gate, and to be scored, by column."""
    rivals, loaded = Rivals(), {}
    waiting = [] if in_service is None else [(IN_SERVICE, in_service)]
    while waiting:
        column, number = waiting.pop()
        try:
            version = loaded[column] = _load(versions, number, candidate, manifest)
        except InputError as error:
            rivals.obstacle = f"version {number} cannot be read ({str(error).splitlines()[0]})"
            break
        ours = frozenset(candidate.classes)
        recorded = isinstance(version.record, TrainingRecord)
        shared, new = ours & version.classes, ours - version.classes
        rivals.by_column[column] = Rival(column, number, shared, new, recorded, manifest.task)
        if column == IN_SERVICE:
            rivals.moves = version.moves(examples, manifest)
            given = manifest.split_rule.test_set or version.card["data"]["split_rule"]["test_set"]
            if not given and task_name_of(version.card) == manifest.task:
                rivals.scores_then = version.card["scores"]["test"]
            if (best := version.card["best_version"]) and best in versions.complete():
                waiting.append((BEST, best))
    return rivals, loaded


def _load(
    versions: Versions, number: int, candidate: Classifier, manifest: Manifest
) -> PushedVersion:
    version = PushedVersion(versions, number, manifest.rename)
    if version.card["fingerprint"] == candidate.card["fingerprint"]:
        # The same model needs nothing from the folder, so that the push can replace a damaged one.
        version.model = candidate
        version.record = SplitRecord(manifest.split_rule)
    elif damage := versions.damage(number):
        # A changed vocabulary would still load, and lower the bar.
        raise InputError(damage)
    return version
