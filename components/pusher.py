"""Pusher: publishes a blessed model atomically, as the highest version plus one.

TFX's own copies file by file into the live folder, names it by the clock, and silently skips the
push if that name is taken.
"""

from pathlib import Path

from tfx import components
from tfx.components.pusher import executor
from tfx.dsl.components.base import executor_spec
from tfx.utils import io_utils

from ..serving.versions import EXTRAS, Versions
from .evaluator import DECISION
from .step import Artifacts, Properties, Step, config_of, folder, read_json, spec, write_json

OUTCOME = "outcome.json"


class Executor(executor.Executor):
    def Do(self, inputs: Artifacts, outputs: Artifacts, properties: Properties) -> None:
        decision = read_json(folder(inputs, "model_blessing") / DECISION)
        versions = Versions(config_of(properties)["serving"])
        version, verdict = None, "rejected"
        reason = " ".join(check["message"] for check in decision["blocking"])

        def copy_to(draft: Path) -> None:
            io_utils.copy_dir(self.GetModelPath(inputs), str(draft))
            for file in (folder(inputs, "model_blessing") / EXTRAS).iterdir():
                (draft / EXTRAS / file.name).write_bytes(file.read_bytes())

        if self.CheckBlessing(inputs):
            version, reason = versions.push(
                copy_to, decision["card"], compared_with=decision["compared_with"]
            )
            verdict = "pushed" if version else "unchanged"

        [pushed] = outputs["pushed_model"]
        if version:
            self._MarkPushed(pushed, str(versions[version]), str(version))
        else:
            self._MarkNotPushed(pushed)
        outcome = {
            "verdict": verdict,
            "pushed": bool(version),
            "version": version,
            "reason": reason,
        }
        write_json(folder(outputs, "pushed_model") / OUTCOME, outcome)


class Pusher(Step, components.Pusher):
    SPEC_CLASS = spec("Pusher", components.Pusher)
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)
