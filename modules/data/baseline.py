"""The schema and statistics that a version keeps of its data, and TFDV's comparison with them.

TFDV's own hold users' texts, as the commonest values and as domains. A version may be shared, so
these are copied without them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tensorflow_data_validation as tfdv
from google.protobuf import text_format
from tensorflow_metadata.proto.v0 import anomalies_pb2, schema_pb2, statistics_pb2

from .findings import Anomaly, names, warning
from .manifest import KEY, LABEL, PLACE, TEXT
from .tidying import renamed

SCHEMA, STATISTICS = "schema.pbtxt", "statistics.pbtxt"
_SHARE_MOVED, _ROWS_FELL = 0.15, 0.5
_Reason = anomalies_pb2.AnomalyInfo


@dataclass(frozen=True)
class Baseline:
    schema: Any
    statistics: Any

    @classmethod
    def of(cls, statistics: Any, classes: Mapping[str, int]) -> "Baseline":
        """From one split's statistics, and its exact class counts: TFDV's are a sketch's."""
        kept = statistics_pb2.DatasetFeatureStatisticsList()
        dataset = kept.datasets.add(num_examples=statistics.num_examples)
        for feature in statistics.features:
            if feature.path.step not in ([KEY], [PLACE]):
                strings = dataset.features.add(path=feature.path, type=feature.type).string_stats
                strings.common_stats.CopyFrom(feature.string_stats.common_stats)
                strings.unique = feature.string_stats.unique
                strings.avg_length = feature.string_stats.avg_length
        histogram = _feature(kept, LABEL).rank_histogram
        for rank, (name, rows) in enumerate(Counter(classes).most_common()):
            histogram.buckets.add(low_rank=rank, high_rank=rank, label=name, sample_count=rows)

        schema = tfdv.infer_schema(kept, max_string_domain_size=0)
        tfdv.set_domain(schema, LABEL, schema_pb2.StringDomain(name=LABEL, value=sorted(classes)))
        schema.dataset_constraints.num_examples_drift_comparator.min_fraction_threshold = _ROWS_FELL
        return cls(schema, kept)

    @classmethod
    def of_profile(cls, profile: Mapping[str, Any]) -> "Baseline":
        """A version of release 0.1.0 kept only the profile in its card."""
        rows = profile.get("labelled") or sum(profile["classes"].values())
        statistics = statistics_pb2.DatasetFeatureStatistics(num_examples=rows)
        for name, length in ((LABEL, 0), (TEXT, profile["mean_text_bytes"])):
            common = {"num_non_missing": rows, "min_num_values": 1, "max_num_values": 1}
            strings = {"common_stats": common, "avg_length": length}
            statistics.features.add(path={"step": [name]}, type="STRING", string_stats=strings)
        return cls.of(statistics, profile["classes"])

    @classmethod
    def load(cls, folder: Any) -> "Baseline | None":
        """None if the folder has none that can be read."""
        statistics = statistics_pb2.DatasetFeatureStatisticsList()
        try:
            schema = text_format.Parse((folder / SCHEMA).read_bytes(), schema_pb2.Schema())
            text_format.Parse((folder / STATISTICS).read_bytes(), statistics)
        except (OSError, ValueError, text_format.ParseError):
            return None
        return cls(schema, statistics) if schema.feature and statistics.datasets else None

    def save(self, folder: Any) -> None:
        for name, message in ((SCHEMA, self.schema), (STATISTICS, self.statistics)):
            (folder / name).write_bytes(text_format.MessageToString(message).encode())

    @property
    def classes(self) -> Counter[str]:
        buckets = _feature(self.statistics, LABEL).rank_histogram.buckets
        return Counter({bucket.label: round(bucket.sample_count) for bucket in buckets})

    @property
    def rows(self) -> int:
        return self.statistics.datasets[0].num_examples

    @property
    def text_bytes(self) -> float:
        return _feature(self.statistics, TEXT).avg_length

    def renamed(self, rename: Mapping[str, str]) -> "Baseline":
        if not rename.keys() & self.classes.keys():
            return self
        return self.of(self.statistics.datasets[0], renamed(self.classes, rename))


def compare(now: Baseline, before: Baseline) -> Iterator[Anomaly]:
    """TFDV judges. Its own words name no class in full, so the messages are ours."""
    found = tfdv.validate_statistics(
        now.statistics, before.schema, previous_statistics=before.statistics
    )
    of_labels = found.anomaly_info[LABEL].reason
    reasons = {reason.type for reason in (*of_labels, *found.dataset_anomaly_info.reason)}
    new, old = now.classes, before.classes
    if _Reason.ENUM_TYPE_UNEXPECTED_STRING_VALUES in reasons:
        added = names(new.keys() - old.keys())
        yield warning("new_class", f"Classes are new since the model in service: {added}.")
    if _Reason.COMPARATOR_LOW_NUM_EXAMPLES in reasons:
        message = f"The rows to learn from fell from {before.rows:,} to {now.rows:,}."
        yield warning("fewer_rows", message)
    # TFDV compares shares of all the labels, which are not those of the rows if a row has several.
    for name in sorted(new.keys() & old.keys()):
        was, is_now = min(old[name] / before.rows, 1), new[name] / now.rows
        if abs(was - is_now) > _SHARE_MOVED:
            message = f"The share of {name!r} went from {was:.0%} to {is_now:.0%}."
            yield warning("class_share", message)
    # TFDV has no comparator for the length of strings.
    if not before.text_bytes / 2 <= now.text_bytes <= before.text_bytes * 2:
        lengths = f"{before.text_bytes:,.0f} to {now.text_bytes:,.0f}"
        yield warning("text_length", f"The mean text went from {lengths} bytes.")


def _feature(statistics: Any, name: str) -> Any:
    return tfdv.get_feature_stats(statistics.datasets[0], tfdv.FeaturePath([name])).string_stats
