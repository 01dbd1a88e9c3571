"""Turns command-line options into the config."""

from argparse import Namespace
from typing import Any

from ..modules.errors import InputError
from ..pipeline.config import OPTIONS, Config
from ..pipeline.config_yaml import parse_value


def config_from(options: Namespace) -> Config:
    given = {name: value for name, value in vars(options).items() if value not in (None, False)}
    overrides: dict[str, Any] = {key: given[name] for name, key in OPTIONS.items() if name in given}
    if "no_tune" in given:
        overrides["model.tune"] = False
    if "class" in given:
        overrides["labeler.classes"] = _classes(given["class"])
    for assignment in given.get("set", ()):
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as gate.min_accuracy=0.9, not {key!r}.")
        overrides[key.strip()] = parse_value(value)
    return Config.load(given.get("config"), preset=given.get("preset"), overrides=overrides)


def _classes(named: list[str]) -> dict[str, str | None]:
    classes: dict[str, str | None] = {}
    for name, _, description in (each.partition("=") for each in named):
        if name.strip() in classes:
            raise InputError(f"--class {name.strip()} is there twice. Keep one.")
        classes[name.strip()] = description.strip() or None
    return classes


def inputs_of(options: Namespace, config: Config) -> list[str | None]:
    """Every address that a command was given to read, none of which may be its output."""
    given = [getattr(options, name, None) for name in ("input", "config")]
    return [*given, *config.data.addresses]
