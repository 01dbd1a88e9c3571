"""`textmill predict`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from ..modules import sources
from ..modules.errors import InputError
from ..modules.evaluation.words import plain_classes
from ..modules.terminal import chatter_to, printable, say
from ..pipeline.config import Config
from ..serving.answered_rows import Row, answered_columns, answered_rows
from ..serving.classifier import Classifier, find_model
from ..serving.versions import read_card
from .options import config_from, inputs_of


def predict(options: Namespace) -> None:
    if options.texts and options.input:
        raise InputError("Give texts or --input, not both.")
    config = config_from(options)
    if config.beam and options.input:
        return _predict_on_beam(options, config)
    if options.output:
        piped = None if options.texts or options.input else "/dev/stdin"
        sources.check_output(options.output, [*inputs_of(options, config), piped])
        if "*" in Path(options.output).name:
            raise InputError("Only --input with a runner in `beam` makes shards. Drop the *.")
    folder = find_model(config.workspace)
    # The cards of release 0.1.0 do not name the columns.
    trained_on = read_card(folder).get("data", {}).get("text_columns", ())
    open_input = partial(_table, options.input, config.data, trained_on)
    table = open_input(scan=False) if options.input else None
    texts = table.texts() if table else _given(options.texts)
    with chatter_to(Path(os.devnull)):
        classifier = Classifier(folder, alone_in_process=True)
    if not options.output:
        show = _print_json if options.json else _print_lines
        show(classifier, texts, explain=options.explain)
    elif not table:
        _write(options, classifier, ["text"], (([text], text) for text in texts))
    else:
        try:
            _write(options, classifier, table.columns, table)
        except sources.MoreColumns:
            table = open_input(scan=True)
            _write(options, classifier, table.columns, table)


def _predict_on_beam(options: Namespace, config: Config) -> None:
    from ..pipeline.predicting.outputs import output_at

    if not options.output:
        raise InputError("Beam's workers write their answers to files. Name them with --output.")
    output = output_at(options.output, inputs_of(options, config), config.pipeline_root)
    with chatter_to(Path(os.devnull)):
        classifier = Classifier(config.workspace)
        from ..pipeline.predicting import job
    count = job.predict(config, classifier, options.input, output, explain=options.explain)
    say(f"Wrote {count:,} rows to {options.output}")


def _table(
    address: str, data: sources.DataSettings, trained_on: Sequence[str], *, scan: bool
) -> sources.Table:
    table = sources.open_table(address, data, trained_on=trained_on, scan=scan)
    for note in table.notes:
        say(f"note: {note}")
    return table


def _given(texts: list[str]) -> Iterable[str]:
    """The arguments, or else the lines of standard input."""
    if texts:
        return map(_decoded, map(os.fsencode, texts))
    if sys.stdin.isatty():
        raise InputError("Give the texts to classify, or --input FILE, or pipe in one text a line.")
    return (_decoded(line.rstrip(b"\r\n")) for line in sys.stdin.buffer)


def _decoded(text: bytes) -> str:
    try:
        return text.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{text[:40]!r} is not UTF-8. Pass a file with --input, which detects the encoding."
        ) from error


def _write(
    options: Namespace, classifier: Classifier, columns: Sequence[str], rows: Iterable[Row]
) -> None:
    columns = answered_columns(classifier, columns, explain=options.explain)
    answered = answered_rows(classifier, rows, explain=options.explain)
    count = sources.write_table(options.output, columns, answered, named_by_user=True)
    say(f"Wrote {count:,} rows to {options.output}")


def _print_json(classifier: Classifier, texts: Iterable[str], *, explain: bool) -> None:
    """One list, printed as it goes."""
    print("[", end="")
    for place, answer in enumerate(classifier.stream(texts, str)):
        fields = classifier.explain(answer.text).as_json() if explain else {}
        fields |= answer._asdict() | {"sure": answer.sure}
        print("," if place else "", json.dumps(fields), sep="\n ", end="")
    print("\n]")


def _print_lines(classifier: Classifier, texts: Iterable[str], *, explain: bool) -> None:
    width = classifier.answer_format.usual_width
    for answer in classifier.stream(texts, str):
        labels = plain_classes(answer.labels)
        doubt = "  (not sure)" if "sure" in classifier.card and not answer.sure else ""
        print(printable(f"{labels:<{width}}  {answer.confidence:6.1%}  {answer.text}{doubt}"))
        for line in classifier.explain(answer.text).in_brief() if explain else ():
            print(printable(f"{'':<{width}}  {line}"))
