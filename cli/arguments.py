"""The commands and their options. Each names the `module:function` that carries it out."""

from argparse import ArgumentParser
from typing import Any, NoReturn

from ..modules.escapes import escaped

DATA_HELP = "a file, folder or glob, tfds:NAME, bigquery:QUERY, or `sample` (made-up posts)"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message may quote an argument, such as a file's name that the shell filled in."""
        super().error(escaped(message))


def parser() -> ArgumentParser:
    top = _Parser(
        prog="textmill",
        description="From a file of text to a tuned, tested classifier that TF Serving loads.",
        epilog="Exit status: 0 done, 2 a mistake in the input or config, 3 the gate rejected "
        "the model or the texts have drifted, 1 anything else.",
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND", title="commands")

    run = _command(commands, "run", "training:run", "label, tune, train, test and push a model")
    add_job_options(run)
    _workspace(run)
    run.add_argument("--json", action="store_true", help="print summary.json")

    label = _command(commands, "label", "training:label", "write each row with its label")
    label.add_argument("--output", required=True, metavar="FILE", help="a .csv, .tsv or .jsonl")
    _data_options(label)
    _workspace(label)

    study = _command(commands, "study", "training:study", "rerun a published experiment")
    _data_options(study)
    study.add_argument("--test", metavar="FILE", help="test on this, not on a share of DATA")
    study.add_argument("--seeds", nargs="+", type=int, metavar="N", help="default: 42 58 84")
    _workspace(study)

    predict = _command(commands, "predict", "predict:predict", "classify with the model in service")
    predict.add_argument("texts", nargs="*", metavar="TEXT", help="default: standard input's lines")
    predict.add_argument("--input", metavar="FILE", help="any file that `run` reads")
    predict.add_argument(
        "--output", metavar="FILE", help="a .csv, .tsv or .jsonl; on Beam, a * in it makes shards"
    )
    predict.add_argument("--explain", action="store_true", help="show each word's share")
    predict.add_argument("--json", action="store_true", help="print a JSON list")
    predict.add_argument("--config", metavar="FILE", help="a YAML file of settings, such as `beam`")
    _reading_options(predict)
    _workspace(predict)

    serve = _command(commands, "serve", "serve:serve", "serve the model over TF Serving's REST API")
    serve.add_argument("--port", type=int, default=8501, help="default: 8501")
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    _workspace(serve)

    _monitoring(commands)

    runs = _command(commands, "runs", "history:runs", "list the runs and the pushed versions")
    runs.add_argument("--json", action="store_true", help="print them as JSON")
    report = _command(commands, "report", "history:report", "show a run's results and its report")
    report.add_argument("run", nargs="?", type=int, help="a run's number (default: the latest)")
    rollback = _command(commands, "rollback", "history:rollback", "put an earlier version back")
    rollback.add_argument("--to", type=int, metavar="VERSION", help="default: the one before")
    prune = _command(commands, "prune", "history:prune", "delete the artifacts of old runs")
    prune.add_argument("--keep", type=int, default=1, metavar="RUNS", help="default: 1")
    for command in (runs, report, rollback, prune):
        _workspace(command)
    _kubeflow(commands.add_parser("kubeflow", help="run the pipeline on Kubeflow or Vertex AI"))
    return top


def _monitoring(commands: Any) -> None:
    evaluate = _command(commands, "evaluate", "monitoring:evaluate", "score versions on new labels")
    evaluate.add_argument("--label", action="append", metavar="COLUMN", help="default: as trained")
    evaluate.add_argument("--label-separator", metavar="TEXT", help="default: as trained")
    evaluate.add_argument(
        "--version",
        action="append",
        type=int,
        metavar="N",
        help="repeat to compare several (default: the one in service)",
    )
    drift = _command(commands, "drift", "monitoring:drift", "say whether new texts have drifted")
    for command in (evaluate, drift):
        command.add_argument("data", metavar="DATA", help="anything that `run` reads")
        _reading_options(command)
        _workspace(command)
        command.add_argument("--json", action="store_true", help="print the results as JSON")


def _kubeflow(group: ArgumentParser) -> None:
    commands = group.add_subparsers(required=True, metavar="COMMAND", title="commands")

    build = _command(commands, "compile", "kubeflow:compile_", "write the pipeline to a file")
    build.add_argument("--image", required=True, help="built from kubeflow/Dockerfile")
    build.add_argument("--output", required=True, metavar="FILE", help="a .yaml")
    build.add_argument("--target", choices=("kubeflow", "vertex"), default="kubeflow")
    add_job_options(build)

    submit = _command(commands, "submit", "kubeflow:submit", "upload that file and start a run")
    submit.add_argument("file", metavar="FILE", help="what `compile` wrote")
    submit.add_argument("--host", required=True, metavar="URL", help="as http://localhost:8080")
    submit.add_argument(
        "--param", action="append", metavar="NAME=VALUE", help="address, limit, min_accuracy, ..."
    )
    submit.add_argument("--namespace", metavar="NAME", help="your profile, on a shared cluster")
    submit.add_argument("--token-file", metavar="FILE", help="holds a bearer token")
    submit.add_argument("--service-account", metavar="NAME", help="the one that the steps run as")
    when = submit.add_mutually_exclusive_group()
    when.add_argument("--wait", action="store_true", help="wait for the run to end")
    when.add_argument(
        "--cron",
        metavar="SCHEDULE",
        help="such as '0 3 * * 1', in UTC; replaces its earlier schedule",
    )


def add_job_options(command: ArgumentParser) -> None:
    """What describes a job, wherever it runs."""
    _data_options(command)
    command.add_argument("--test", metavar="FILE", help="test on this, not on a share of DATA")
    command.add_argument("--gold", metavar="FILE", help="rows labelled by people")
    command.add_argument(
        "--add-labels",
        action="append",
        metavar="FILE",
        help="a filled-in label_next.csv or suspect_labels.csv; repeat for each round",
    )
    command.add_argument(
        "--slice", action="append", metavar="COLUMN", help="break the scores down by this column"
    )
    command.add_argument(
        "--model",
        metavar="NAME",
        help="auto, encoder, embedding, bag_of_words, cnn, naive_bayes, logistic or svm",
    )
    command.add_argument("--seed", metavar="N", help="the seed of training (default: 42)")
    command.add_argument(
        "--precision", metavar="P", help="how often sure answers must be right (default: 0.95)"
    )
    command.add_argument("--no-tune", action="store_true", help="train once, with the defaults")
    command.add_argument("--force", action="store_true", help="push even if checks fail")
    command.add_argument(
        "--allow", action="append", metavar="CHECK", help="push even if this check fails"
    )


def _data_options(command: ArgumentParser) -> None:
    command.add_argument("data", nargs="?", metavar="DATA", help=DATA_HELP)
    _reading_options(command)
    command.add_argument(
        "--label",
        action="append",
        metavar="COLUMN",
        help="the classes' column (default: TextBlob labels); repeat for columns of 0 and 1",
    )
    command.add_argument(
        "--label-separator", metavar="TEXT", help="what stands between a cell's classes, as '|'"
    )
    command.add_argument(
        "--class",
        action="append",
        metavar="NAME[=DESCRIPTION]",
        help="with no labels, a class to match the texts to; repeat for each",
    )
    command.add_argument("--limit", metavar="ROWS", help="read only the first rows")
    command.add_argument("--preset", metavar="NAME", help="reddit, stackoverflow, news or imdb")
    command.add_argument("--config", metavar="FILE", help="a YAML file of settings")


def _reading_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--text",
        action="append",
        metavar="COLUMN",
        help="the texts' column, by name or number; repeat to join several",
    )
    command.add_argument(
        "--set", action="append", metavar="KEY=VALUE", help="any setting, as gate.min_accuracy=0.9"
    )


def _workspace(command: ArgumentParser) -> None:
    command.add_argument("--workspace", metavar="DIR", help="default: ./textmill-workspace")


def _command(commands: Any, name: str, function: str, summary: str) -> ArgumentParser:
    description = summary[0].upper() + summary[1:] + "."
    command = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
    command.set_defaults(command=function)
    return command
