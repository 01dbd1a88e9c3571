"""The last task, which runs only for a rejected model and fails, so that the run shows as failed.

Report cannot do that itself: the launcher uploads nothing but the log of a task that fails.
"""

import json
import sys
from pathlib import Path

from ..modules.terminal import say

TASK = "Verdict"


def main(report: str) -> int:
    summary = json.loads((Path(report) / "summary.json").read_text())
    rejected = summary["verdict"] == "rejected"
    say(f"The model was rejected. {summary['reason']}" if rejected else summary["reason"])
    for step in summary["advice"]:
        say(step)
    return 3 if rejected else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
