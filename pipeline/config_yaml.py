"""Reads settings that are written as YAML: a config file, or the value of `--set`."""

from pathlib import Path
from typing import Any, ClassVar

import yaml

from ..modules.errors import InputError


class _Loader(yaml.SafeLoader):
    """Leaves values as text for the config to read: YAML makes 1 of `01` and False of `no`."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        start: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for start, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise yaml.MarkedYAMLError(
                problem=f"`{twice}` is there twice", problem_mark=node.start_mark
            )
        return super().construct_mapping(node, deep)


def parse_value(text: str) -> Any:
    """The value of `--set`: a list, a mapping, null, or else the text as it stands."""
    if text.startswith(("[", "{")) or text == "null":
        return _parse(text, f"The value {text}")
    return text


def read_file(path: Path) -> dict[str, Any]:
    try:
        values = _parse(path.read_bytes(), str(path)) or {}
    except OSError as error:
        raise InputError(
            f"Cannot read the config {path}: {error.strerror}. Check the path."
        ) from error
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold `key: value` lines, such as `data: {{label: team}}`.")
    return {str(key): value for key, value in values.items()}


def _parse(source: str | bytes, name: str) -> Any:
    try:
        return yaml.load(source, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error
