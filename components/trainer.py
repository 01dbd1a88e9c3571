"""TFX's own Trainer, and the `run_fn` that it calls."""

from typing import Any

from etils import epath
from tfx import components, types
from tfx.components.trainer.fn_args_utils import FnArgs
from tfx.proto import trainer_pb2

from ..modules.data.manifest import TRAIN, VALIDATION
from ..modules.models import FAMILIES
from ..modules.text.tokens import Encoder
from ..modules.training import final_fit
from ..modules.training.corpus import Corpus
from ..serving.export import export
from .step import write_json

TRAINING = "training.json"


def run_fn(args: FnArgs) -> None:
    examples, graph = (
        epath.Path(args.train_files[0]).parent.parent,
        epath.Path(args.transform_output),
    )
    settings, seed = dict(args.hyperparameters["values"]), args.custom_config["seed"]
    name = settings.pop("model")
    family = FAMILIES[name](**settings)
    corpus = Corpus.open(examples, graph, TRAIN, VALIDATION)
    predictor, curve = final_fit.fit(family, corpus, seed)

    card = {"model": name, "settings": settings, "seed": seed, "classes": corpus.classes}
    export(Encoder(graph), predictor, card, epath.Path(args.serving_model_dir))
    coverage = final_fit.coverage(family.reader(corpus), Corpus.open(examples, graph, VALIDATION))
    write_json(epath.Path(args.model_run_dir) / TRAINING, {"curve": curve, **coverage})
    final_fit.write_tensorboard_logs(args.model_run_dir, curve)


def trainer(custom_config: dict[str, Any], **channels: types.Channel) -> components.Trainer:
    return components.Trainer(
        run_fn=f"{__name__}.run_fn",
        train_args=trainer_pb2.TrainArgs(splits=[TRAIN]),
        eval_args=trainer_pb2.EvalArgs(splits=[VALIDATION]),
        custom_config=custom_config,
        **channels,
    )
