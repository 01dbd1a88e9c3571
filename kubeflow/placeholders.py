"""Placeholders, and how users' text is kept from being read as one.

A task's parameters travel on its pod's command line, where Argo and Kubeflow's launcher fill in
`{{...}}`, and Kubernetes fills in `$(NAME)` and turns `$$` into `$`.
"""

import re

from ..modules.errors import InputError


def path(side: str, key: str) -> str:
    """Becomes the local path of one of a task's `inputs` or `outputs`."""
    return "{{$." + f"{side}.artifacts['{key}'].path" + "}}"


def escaped_json(text: str) -> str:
    """The same JSON value. `{{` and `$` can occur only inside its strings."""
    return text.replace("{{", r"\u007b\u007b").replace("$", r"\u0024")


def check_plain(name: str, text: str) -> None:
    """For text that is not JSON, and so has no escape that all three leave alone."""
    if found := re.search(r"\{\{|\$\(|\$\$", text):
        raise InputError(
            f"{name} holds `{found[0]}`, which the cluster would take for a placeholder: "
            f"{text!r}. Write it another way."
        )
