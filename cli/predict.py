"""`textmill predict`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..modules import sources
from ..modules.errors import InputError
from ..modules.terminal import chatter_to, printable, say
from ..serving.classifier import Classifier, find_model
from ..serving.explanation import Explanation
from ..serving.prediction import AnyPrediction
from ..serving.versions import read_card
from .options import config_from, inputs_of

Row = tuple[Sequence[Any], str]
_WORDS_SHOWN = 8


def predict(options: Namespace) -> None:
    if options.texts and options.input:
        raise InputError("Give texts or --input, not both.")
    config = config_from(options)
    if options.output:
        piped = None if options.texts or options.input else "/dev/stdin"
        sources.check_output(options.output, [*inputs_of(options, config), piped])
    folder = find_model(config.workspace)
    # The cards of release 0.1.0 do not name the columns.
    trained_on = read_card(folder).get("data", {}).get("text_columns", ())
    open_input = partial(_table, options.input, config.data, trained_on)
    table = open_input(scan=False) if options.input else None
    texts = table.texts() if table else _given(options.texts)
    with chatter_to(Path(os.devnull)):
        classifier = Classifier(folder)
    if not options.output:
        _print(classifier, texts, explain=options.explain, as_json=options.json)
    elif not table:
        _write(options, classifier, ["text"], (([text], text) for text in texts))
    else:
        try:
            _write(options, classifier, table.columns, table)
        except sources.MoreColumns:
            table = open_input(scan=True)
            _write(options, classifier, table.columns, table)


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
    path, explain = options.output, options.explain
    added = ["predicted_label", "confidence", *(["explanation"] if explain else []), "sure"]
    if taken := [name for name in added if name in columns]:
        raise InputError(f"The input already has a column `{taken[0]}`. Rename it, to keep both.")

    def answered_row(answer: AnyPrediction) -> list[Any]:
        (cells, text), label, confidence = answer
        explanation = [_strongest(classifier.explain(text))] if explain else []
        return [*cells, label, confidence, *explanation, answer.sure]

    answered = map(answered_row, classifier.stream(rows, itemgetter(1)))
    count = sources.write_table(path, [*columns, *added], answered, named_by_user=True)
    say(f"Wrote {count:,} rows to {path}")


def _print(classifier: Classifier, texts: Iterable[str], *, explain: bool, as_json: bool) -> None:
    """Prints as it goes, the JSON list too."""
    answers = classifier.stream(texts, str)
    if as_json:
        print("[", end="")
        for place, answer in enumerate(answers):
            fields = classifier.explain(answer.text).as_json() if explain else {}
            fields |= answer._asdict() | {"sure": answer.sure}
            print("," if place else "", json.dumps(fields), sep="\n ", end="")
        print("\n]")
        return
    width = max(map(len, classifier.classes))
    for answer in answers:
        text, label, confidence = answer
        doubt = "  (not sure)" if "sure" in classifier.card and not answer.sure else ""
        print(printable(f"{label:<{width}}  {confidence:6.1%}  {text}{doubt}"))
        if explain:
            print(printable(f"{'':<{width}}  {_strongest(classifier.explain(text))}"))


def _strongest(explanation: Explanation) -> str:
    words = sorted(explanation.words, key=lambda word: -abs(word.share))[:_WORDS_SHOWN]
    return ", ".join(
        f"{word.word} {word.share:+.0%}" if word.known or word.share else f"{word.word} unknown"
        for word in words
    )
