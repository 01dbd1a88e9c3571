"""The gate's part of the config."""

from typing import Annotated

from pydantic import Field, PositiveInt

from ..section import Section, Share


class GateSettings(Section):
    # Floors, on the test rows and on the gold rows. 0 is no floor.
    min_accuracy: Share = 0.0
    min_micro_f1: Share = 0.0
    min_macro_f1: Share = 0.0
    # The floor on each class's recall.
    min_recall: Share = 0.0
    # The floor on the accuracy of each slice with at least `min_slice_rows` test rows.
    min_slice_accuracy: Share = 0.0
    min_slice_rows: PositiveInt = 50
    # The share of a trivial model's mistakes that the model must avoid.
    min_gain: Annotated[float, Field(gt=0, le=1)] = 0.02
    # A drop in the goal from the model in service, or from the best one, passes up to `tolerance`.
    # Up to `max_drop` it passes only if the paired test cannot tell it from chance. Unset, that
    # suits the goal and the number of rows.
    tolerance: Share = 0.005
    max_drop: Share | None = None
    # One class's recall may fall this much further than the whole, however surely. With several
    # labels a row, its F1 may.
    max_class_drop: Share = 0.1
    # Texts and the class that each must get, or the list of exactly those that it must.
    must_pass: dict[str, str | list[str]] = Field(default_factory=dict)
