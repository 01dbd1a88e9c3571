"""`textmill predict`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..modules import sources
from ..modules.errors import InputError
from ..modules.terminal import chatter_to, printable, say
from ..serving.classifier import Classifier, find_model
from .options import config_from

Row = tuple[Sequence[Any], str]
Answer = tuple[Sequence[Any], dict[str, Any]]
_WORDS_SHOWN = 8


def predict(options: Namespace) -> None:
    if options.texts and options.input:
        raise InputError("Give texts or --input, not both.")
    if options.output:
        sources.check_output(options.output)
    config = config_from(options)
    folder = find_model(config.workspace)
    columns, rows = _rows(options, config.data)
    with chatter_to(Path(os.devnull)):
        classifier = Classifier(folder)
    answers = _explained(classifier, rows) if options.explain else _answered(classifier, rows)
    if options.output:
        _write(options.output, columns, answers, explain=options.explain)
    elif options.json:
        _print_json(answer for _, answer in answers)
    else:
        width = max(map(len, classifier.classes))
        for _, answer in answers:
            print(
                printable(
                    f"{answer['label']:<{width}}  {answer['confidence']:6.1%}  {answer['text']}"
                )
            )
            if options.explain:
                print(printable(f"{'':<{width}}  {_strongest(answer)}"))


def _rows(options: Namespace, data: sources.DataSettings) -> tuple[Sequence[str], Iterable[Row]]:
    if options.input:
        table = sources.open_table(options.input, data)
        for note in table.notes:
            say(f"note: {note}")
        return table.columns, table
    if not options.texts and sys.stdin.isatty():
        raise InputError("Give the texts to classify, or --input FILE, or pipe in one text a line.")
    raw = (
        map(os.fsencode, options.texts)
        if options.texts
        else (line.rstrip(b"\r\n") for line in sys.stdin.buffer)
    )
    return ["text"], (([text], text) for text in map(_decoded, raw))


def _decoded(text: bytes) -> str:
    try:
        return text.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{text[:40]!r} is not UTF-8. Pass a file with --input, which detects the encoding."
        ) from error


def _answered(classifier: Classifier, rows: Iterable[Row]) -> Iterator[Answer]:
    for (cells, text), label, confidence in classifier.stream(rows, itemgetter(1)):
        yield cells, {"text": text, "label": label, "confidence": round(confidence, 6)}


def _explained(classifier: Classifier, rows: Iterable[Row]) -> Iterator[Answer]:
    for cells, text in rows:
        answer = classifier.explain(text).as_json()
        yield cells, answer | {"confidence": round(answer["confidence"], 6)}


def _strongest(answer: dict[str, Any]) -> str:
    words = sorted(answer["words"], key=lambda word: -abs(word["share"]))[:_WORDS_SHOWN]
    return ", ".join(f"{word['word']} {word['share']:+.0%}" for word in words)


def _write(path: str, columns: Sequence[str], answers: Iterable[Answer], *, explain: bool) -> None:
    added = ["predicted_label", "confidence", *(["explanation"] if explain else [])]
    if taken := [name for name in added if name in columns]:
        raise InputError(f"The input already has a column `{taken[0]}`. Rename it, to keep both.")
    rows = (
        [*cells, answer["label"], answer["confidence"], *([_strongest(answer)] if explain else [])]
        for cells, answer in answers
    )
    say(f"Wrote {sources.write_table(path, [*columns, *added], rows):,} rows to {path}")


def _print_json(answers: Iterable[dict[str, Any]]) -> None:
    """One list, printed as it comes."""
    print("[", end="")
    for place, answer in enumerate(answers):
        print("," if place else "", json.dumps(answer), sep="\n ", end="")
    print("\n]")
