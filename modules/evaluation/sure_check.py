"""The check that a model's sure answers keep their promise on the test rows."""

from collections.abc import Iterator

import pandas as pd
from scipy.stats import binom

from ..data.manifest import LABEL, TEST
from ..label_sets import unpacked
from . import statistics
from .card import Check, ModelCard
from .checks import check
from .predictions import SPLIT, SURE, distinct, is_right

# The promise was made on other rows, of which there may have been few. So the mistakes may be
# twice as many as promised: one point more in any case, and never more than three.
_LEAST_SLACK, _MOST_SLACK = 0.01, 0.03
# A miss beyond that is taken as real if it is this unlikely.
_MISS_CHANCE = 0.01


def sure_precision(card: ModelCard, table: pd.DataFrame) -> Iterator[Check]:
    """Not on the gold rows: the promise is of agreement with whoever labelled the training rows."""
    test = distinct(table[table[SPLIT] == TEST])
    # Nor does it cover a class that the model was never shown.
    is_known = test[LABEL].map(unpacked).map(set(card["classes"]).issuperset)
    sure = test[test[SURE] & is_known]
    if not len(sure):
        return
    promised, right = card["sure"]["precision"], int(is_right(sure).sum())
    least = promised - min(max(1 - promised, _LEAST_SLACK), _MOST_SLACK)
    chance = float(binom.cdf(right, len(sure), max(least, 0)))
    passed, precision = chance >= _MISS_CHANCE, right / len(sure)
    if precision >= promised:
        relation = "meets"
    elif passed:
        relation = "is not clearly below"
    else:
        relation = "clearly misses"
    message = (
        f"{precision:.1%} on {len(sure):,} sure test rows {relation} the precision of "
        f"{100 * promised:g}%"
    )
    if precision < least:
        message += f" ({statistics.p_value(chance)} against {100 * least:g}%)"
    yield check("sure_precision", passed, f"{message}.")
