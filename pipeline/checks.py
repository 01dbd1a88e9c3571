"""What can be checked, and settled, before TensorFlow is loaded."""

from pathlib import Path

from pydantic import ValidationError

from ..modules import labelers, sources
from ..modules.errors import InputError
from .config import Config, as_input_error
from .workspace import Workspace


def checked(config: Config) -> tuple[Config, sources.Description]:
    if not config.data.address:
        raise InputError("Name the DATA to learn from: a file, a folder, tfds:NAME or `sample`.")
    config, description = config.with_named_classes(), sources.describe(config.data)
    if description.labelled and config.labeler.classes:
        raise InputError(
            "--class is for data with no labels, and these rows have some. Drop --class, or "
            "--label and --add-labels."
        )
    if not description.labelled:
        labelers.check(config.labeler)
    try:
        model = config.model.resolved(has_labels=description.labelled)
    except ValidationError as error:
        raise as_input_error(error, ("model",)) from error
    data = _past_latest(config.data, Workspace(config.workspace))
    if not data.slices and description.text == ("content",) and "subreddit" in description.columns:
        # Reddit's posts are broken down by subreddit, unasked.
        data = data.model_copy(update={"slices": ("subreddit",)})
    if config.gate.min_slice_accuracy and not data.slices:
        raise InputError(
            "gate.min_slice_accuracy has no slices to check. Name a column with --slice."
        )
    return config.model_copy(update={"model": model, "data": data}), description


def _past_latest(data: sources.DataSettings, workspace: Workspace) -> sources.DataSettings:
    """A run's sample may be labelled where it lies, under the link that the next run moves."""

    def is_latest(folder: Path) -> bool:
        return folder.parent.resolve() / folder.name == workspace.latest

    def resolved(address: str) -> str:
        path = Path(address)
        return str(path.resolve()) if any(map(is_latest, path.parents)) else address

    return data.with_addresses(resolved)
