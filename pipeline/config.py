"""The one frozen config, and how it is put together from a preset, a file and overrides."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator

from ..modules.data.splitting import SplitSettings
from ..modules.errors import InputError
from ..modules.evaluation import checks
from ..modules.evaluation.settings import GateSettings
from ..modules.labelers import LabelerSettings
from ..modules.section import Section
from ..modules.sources import DataSettings
from ..modules.text.settings import TextSettings
from ..modules.tuning.settings import ModelSettings
from ..serving.contract import DEFAULT_WORKSPACE
from .config_yaml import read_file
from .kubeflow_settings import KubeflowSettings
from .presets import NEEDS, preset_under

# The key that each option of the command line, or keyword of a Python function, sets.
OPTIONS = {
    "data": "data.address",
    "text": "data.text",
    "label": "data.label",
    "label_separator": "data.label_separator",
    "test": "data.test",
    "gold": "data.gold",
    "add_labels": "data.add_labels",
    "slice": "data.slices",
    "limit": "data.limit",
    "rename": "data.rename",
    "model": "model.name",
    "precision": "model.precision",
    "seed": "model.seed",
    "force": "force",
    "allow": "allow",
    "workspace": "workspace",
}


class Config(Section):
    data: DataSettings = Field(default_factory=DataSettings)
    split: SplitSettings = Field(default_factory=SplitSettings)
    labeler: LabelerSettings = Field(default_factory=LabelerSettings)
    text: TextSettings = Field(default_factory=TextSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    gate: GateSettings = Field(default_factory=GateSettings)
    # Pushes past grave anomalies and failed checks, which the model card then lists.
    force: bool = False
    # The same for the named ones alone.
    allow: tuple[str, ...] = ()
    workspace: Path = Path(DEFAULT_WORKSPACE)
    # Beam's options, such as `--runner=FlinkRunner`. Empty runs Beam in this process.
    beam: tuple[str, ...] = ()
    # Where artifacts go if Beam's workers cannot reach the workspace, such as a gs:// folder.
    pipeline_root: str | None = None
    kubeflow: KubeflowSettings = Field(default_factory=KubeflowSettings)

    @field_validator("allow", mode="before")
    @classmethod
    def _names_checks(cls, value: Any) -> Any:
        return checks.known([value] if isinstance(value, str) else value)

    @classmethod
    def load(
        cls,
        file: str | Path | None = None,
        *,
        preset: str | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> "Config":
        """`overrides`, by dotted key, win over the file, and the file over the preset."""
        values = read_file(Path(file)) if file else {}
        for key, value in (overrides or {}).items():
            for part in reversed(key.split(".")):
                value = {part: value}
            values = _merged(values, value)
        if preset:
            values = _merged(preset_under(values, preset), values)
        try:
            config = cls(**values)
        except ValidationError as error:
            raise as_input_error(error) from error
        if preset in NEEDS and not config.data.address:
            raise InputError(f"The {preset} preset needs DATA: {NEEDS[preset]}.")
        return config

    @classmethod
    def of(cls, data: Any, options: Mapping[str, Any]) -> "Config":
        """What a Python function is given: a Config, or the data with options.

        Each option is named as on the command line, or is a dotted key or a whole section.
        """
        if isinstance(data, Config) and options:
            raise TypeError(f"A Config holds every setting, so put `{min(options)}` in it")
        if isinstance(data, Config):
            return data
        overrides = {}
        for name, value in options.items():
            is_section = isinstance(value, dict) and name in cls.model_fields
            if value is not None:
                overrides[name if is_section else OPTIONS.get(name, name)] = value
        return cls.load(overrides=overrides | {"data.address": data})

    def with_named_classes(self) -> "Config":
        """With `--class` the model is an encoder by default, and shares the labeler's vectors."""
        if not self.labeler.classes:
            return self
        model = self.model.model_copy(update={"name": self.model.name or "encoder"})
        chosen = [model.settings["encoder"]] if "encoder" in model.settings else []
        encoders = self.labeler.encoders or tuple(chosen)
        labeler = self.labeler.model_copy(update={"encoders": encoders})
        return self.model_copy(update={"model": model, "labeler": labeler})


def as_input_error(error: ValidationError, within: tuple[str, ...] = ()) -> InputError:
    problem = error.errors()[0]
    place = (*within, *map(str, problem["loc"]))
    key = ".".join(place)
    if problem["type"] == "extra_forbidden":
        section: Any = Config
        for name in place[:-1]:
            section = section.model_fields[name].annotation
        known = [".".join([*place[:-1], name]) for name in section.model_fields]
        close = get_close_matches(key, known, n=1, cutoff=0.75)
        hint = f"Did you mean `{close[0]}`?" if close else f"There are: {', '.join(known)}."
        return InputError(f"Unknown config key `{key}`. {hint}")
    if problem["type"] == "value_error":
        reason = str(problem["ctx"]["error"])
        return InputError(f"Config `{key}`: {reason}{'' if reason.endswith(('.', '?')) else '.'}")
    return InputError(f"Config `{key}` cannot be {problem['input']!r}. {problem['msg']}.")


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if both else value
    return merged
