"""What depends on the kind of label: the targets, the loss, calibration and the decision."""

from ..label_sets import TaskName
from .multi_label import MultiLabel
from .single_label import SingleLabel
from .task import Task

TASKS: dict[TaskName, Task] = {"single_label": SingleLabel(), "multi_label": MultiLabel()}
