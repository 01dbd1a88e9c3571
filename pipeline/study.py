"""Reruns a published experiment: the study's graph once for each seed, then its tables."""

import json
from collections.abc import Sequence
from pathlib import Path

from ..modules.terminal import say
from .checks import checked
from .config import Config
from .keeping import rewriting
from .workspace import Workspace


def study(config: Config, name: str, seeds: Sequence[int]) -> Path:
    """Returns the folder of tables and plots. As in the paper, a seed also draws the split."""
    config, description = checked(config)
    from etils import epath

    from ..modules.study.write_up import write_up
    from .execution import execute, logged

    workspace = Workspace(config.workspace)
    with workspace.locked():
        folder = workspace.studies / name
        folder.mkdir(parents=True, exist_ok=True)
        results = []
        with logged(folder):
            for seed in seeds:
                say(f"Seed {seed}")
                seeded = {
                    part: getattr(config, part).model_copy(update={"seed": seed})
                    for part in ("split", "model")
                }
                *_, last = execute(
                    config.model_copy(update=seeded),
                    workspace,
                    folder,
                    has_labels=description.labelled,
                    study=name,
                )
                [file] = epath.Path(last.outputs["results"]).iterdir()
                results.append(json.loads(file.read_text()))
            with rewriting(folder) as draft:
                write_up(name, results, draft)
    return folder
