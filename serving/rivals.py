"""Loads the versions that a new model is judged against."""

from collections.abc import Callable
from functools import partial

from ..modules.data.manifest import Manifest, SplitRule
from ..modules.errors import InputError
from ..modules.evaluation import gate
from ..modules.evaluation.predictions import BEST, IN_SERVICE
from .classifier import Classifier
from .versions import Versions


def load_rivals(
    versions: Versions, in_service: int | None, manifest: Manifest, candidate: Classifier
) -> tuple[gate.Rivals, dict[str, Classifier], Callable[[bytes], bool]]:
    """The rivals, their models by column, and a test of whether they were kept from a gold text."""
    if in_service is None:
        return gate.Rivals(), {}, lambda _: True
    try:
        card = versions.card(in_service)
        if obstacle := gate.obstacle_to_comparing(manifest, card):
            return gate.Rivals(obstacle=obstacle), {}, lambda _: True
        numbers = {IN_SERVICE: in_service}
        if card["best_version"] in versions.complete():
            numbers[BEST] = card["best_version"]
        cards = {column: versions.card(number) for column, number in numbers.items()}
        models = {
            column: candidate
            if cards[column]["fingerprint"] == candidate.card["fingerprint"]
            else Classifier(versions[number])
            for column, number in numbers.items()
        }
    except (InputError, OSError, KeyError, ValueError) as error:
        obstacle = f"version {in_service} cannot be read ({str(error).splitlines()[0]})"
        return gate.Rivals(obstacle=obstacle), {}, lambda _: True

    rules = [SplitRule(**card["data"]["split_rule"]) for card in cards.values()]
    tests = [partial(gate.was_held_out, now=manifest.split_rule, then=rule) for rule in rules]
    return gate.Rivals(numbers), models, lambda key: all(test(key) for test in tests)
