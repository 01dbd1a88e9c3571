"""The parts of the table of predictions that are scored, each under a name like `test/model`."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from ..data.manifest import LABELER, TEST
from .fairness import Rival, fair_rows
from .near_copies import share
from .predictions import POSITION, SPLIT, distinct
from .scores import (
    COMPARED,
    COVERED,
    DISTINCT,
    IN_SERVICE,
    MANY_NEAR_COPIES,
    MODEL,
    NOVEL,
    view_name,
)


class View(NamedTuple):
    rows: pd.DataFrame
    # The column of the answers.
    answers: str = MODEL
    sliced: bool = False
    # Whether the confidence and `sure` are scored too.
    with_confidence: bool = False


def views(
    table: pd.DataFrame, in_service: Rival | None, near_copies: Mapping[int, bool]
) -> dict[str, View]:
    found = {}
    for split, rows in table.groupby(SPLIT):
        found[view_name(split)] = View(rows, sliced=split == TEST, with_confidence=True)
        if len(once := distinct(rows)) < len(rows):
            found[view_name(split, DISTINCT)] = View(once, sliced=split == TEST)
        if in_service:
            fair = fair_rows(rows, in_service)
            found[view_name(split, IN_SERVICE)] = View(fair, IN_SERVICE)
            found[view_name(split, COMPARED)] = View(fair)
        covered = rows[rows[LABELER] != ""]
        found[view_name(split, LABELER)] = View(covered, LABELER)
        found[view_name(split, COVERED)] = View(covered)
    if share(near_copies) >= MANY_NEAR_COPIES:
        novel = [position for position, near in near_copies.items() if not near]
        test = found[view_name(TEST)].rows
        found[view_name(TEST, NOVEL)] = View(test[test[POSITION].isin(novel)])
    return {key: view for key, view in found.items() if len(view.rows)}
