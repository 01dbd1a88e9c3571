"""What can be checked, and settled, before TensorFlow is loaded."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from ..modules import labelers, sources
from ..modules.errors import InputError
from .config import Config, as_input_error


def checked(config: Config) -> tuple[Config, sources.Description]:
    if not config.data.address:
        raise InputError("Name the DATA to learn from: a file, a folder, tfds:NAME or `sample`.")
    description = sources.describe(config.data)
    if not description.labelled:
        labelers.check(config.labeler)
    try:
        model = config.model.resolved(has_labels=description.labelled)
    except ValidationError as error:
        raise as_input_error(error, ("model",)) from error
    data = config.data
    # The sample may have been labelled where it lay, under a link that this run is about to move.
    if data.gold and Path(data.gold).parent.is_symlink():
        data = data.model_copy(update={"gold": str(Path(data.gold).resolve())})
    if not data.slices and description.text == ("content",):
        # Reddit's posts are broken down by subreddit, unasked.
        with suppress(InputError):
            by_subreddit = data.model_copy(update={"slices": ("subreddit",)})
            description, data = sources.describe(by_subreddit), by_subreddit
    if config.gate.min_slice_accuracy and not data.slices:
        raise InputError(
            "gate.min_slice_accuracy has no slices to check. Name a column with --slice."
        )
    return config.model_copy(update={"model": model, "data": data}), description
