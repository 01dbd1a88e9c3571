"""Beam's options for the steps that run on it."""

import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

# Unnamed, newer Beam would download its Prism runner.
_IN_PROCESS = "--runner=apache_beam.runners.portability.fn_api_runner.FnApiRunner"
# Without an image or a package named, TFX builds a source package of itself in every step.
_NO_PACKAGE = "--sdk_container_image=unused"


def beam_options(given: tuple[str, ...], package: Callable[[], Path] | None = None) -> list[str]:
    """Remote workers get the `package` of our code, unless their image is named."""
    runner = [] if _value(given, "--runner") else [_IN_PROCESS]
    if has_worker_image(given):
        return [*runner, *given]
    if package and remote_runner(given):
        return [*given, f"--extra_package={package()}"]
    return [*runner, _NO_PACKAGE, *given]


def remote_runner(given: tuple[str, ...]) -> str | None:
    """The runner's name, unless it works on this machine."""
    name = _value(given, "--runner")
    return None if not name or re.search("direct|fnapi", name, re.IGNORECASE) else name


def has_worker_image(given: tuple[str, ...]) -> bool:
    return bool(_value(given, "--sdk_container_image"))


def _value(given: tuple[str, ...], name: str) -> str | None:
    """Beam takes `--name=value` and `--name value`, and the last one counts."""
    words = [word for option in given for word in option.split("=", 1)]
    return dict(pairwise(words)).get(name)
