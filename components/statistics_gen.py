"""TFX's own StatisticsGen, with options that suit long texts."""

import tensorflow_data_validation as tfdv
from tfx import types
from tfx.components import StatisticsGen

from ..modules.data.manifest import GOLD


def statistics_gen(examples: types.Channel) -> StatisticsGen:
    # Exact counts of the commonest values would hold every text in memory.
    options = tfdv.StatsOptions(use_sketch_based_topk_uniques=True, num_rank_histogram_buckets=100)
    return StatisticsGen(examples=examples, stats_options=options, exclude_splits=[GOLD])
