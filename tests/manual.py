"""The manual's pages, and the examples on them."""

import re
import subprocess
import sys
from pathlib import Path

from textmill.serving import Classifier

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# What a colleague who has installed only TensorFlow cannot import.
_ABSENT = ("textmill", "tfx", "tensorflow_transform", "tfx_bsl", "apache_beam", "numba", "sklearn")


def blocks(page, language):
    """The code blocks of a page, given by its path or its name in docs/."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def check_with_tensorflow_alone(folder):
    """The manual's example must print what `Classifier` answers, for that version's folder."""
    [code] = [block for block in blocks("predicting.md", "python") if "saved_model" in block]
    code = code.replace("textmill-workspace/serving/1", str(folder))
    program = f"import sys; sys.modules.update(dict.fromkeys({_ABSENT}))\n{code}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    answers = Classifier(folder).predict(["Please refund my invoice", "The app crashes"])
    for line, answer in zip(done.stdout.splitlines(), answers, strict=True):
        label, confidence, sure = line.split()
        assert (label, sure) == (answer.label, str(answer.sure))
        assert abs(float(confidence) - answer.confidence) < 1e-5
