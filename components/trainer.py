"""TFX's own Trainer, and the `run_fn` that it calls."""

from typing import Any

from etils import epath
from tfx import components, types
from tfx.components.trainer.fn_args_utils import FnArgs

from ..modules.data.manifest import TRAIN, VALIDATION
from ..modules.models import FAMILIES
from ..modules.report.telling_words import telling_words
from ..modules.text.corpus import Corpus
from ..modules.text.transform_graph import TransformGraph
from ..modules.tuning import final_fit
from ..serving.export import export
from .step import write_json
from .tuner import SPLIT_ARGUMENTS

TRAINING, TELLING_WORDS = "training.json", "telling_words.json"


def run_fn(args: FnArgs) -> None:
    examples, logs = epath.Path(args.train_files[0]).parent.parent, epath.Path(args.model_run_dir)
    graph = TransformGraph(args.transform_output)
    settings, seed = dict(args.hyperparameters["values"]), args.custom_config["seed"]
    name = settings.pop("model")
    family = FAMILIES[name](**settings)
    corpus = Corpus.open(examples, graph, TRAIN, VALIDATION)
    predictor, curve = final_fit.fit(family, corpus, seed)

    card = {"model": name, "settings": settings, "seed": seed, "classes": corpus.classes}
    export(predictor, card, epath.Path(args.serving_model_dir))
    # The validation rows had no part in the vocabulary.
    coverage = family.coverage(Corpus.open(examples, graph, VALIDATION))
    write_json(logs / TRAINING, {"curve": curve, **coverage})
    words = telling_words(list(graph.words), corpus.classes, predictor.score)
    write_json(logs / TELLING_WORDS, words)
    final_fit.write_tensorboard_logs(args.model_run_dir, curve)


def trainer(custom_config: dict[str, Any], **channels: types.Channel) -> components.Trainer:
    return components.Trainer(
        run_fn=f"{__name__}.run_fn",
        custom_config=custom_config,
        **SPLIT_ARGUMENTS,
        **channels,
    )
