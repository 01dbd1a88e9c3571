"""Finds the rows whose given label is likeliest to be a mistake."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np
import pandas as pd
from etils import epath

from ..data.census import split_files
from ..data.manifest import LABEL, PLACE, TEST
from ..data.sampling import texts_at
from ..evaluation.predictions import LABEL_PROBABILITY, POSITION, SPLIT, is_right
from ..evaluation.scores import MODEL
from ..label_tables import labels_of
from ..models.encoder.reading import Reading
from ..text.corpus import Corpus
from . import opinion, out_of_fold, sheets, tag_opinion
from .sheets import Suspect

# How much is checked, in words, where twenty classes double a word's cost. It keeps this step a
# small part of the run.
_WORK_IF_TUNED, _WORK_IF_UNTUNED = 12_000_000, 4_000_000
_CLASSES_TO_DOUBLE, _WORDS_OF_OVERHEAD = 20, 5
# Three rows are listed for each label that is thought wrong, within these bounds.
_LEAST_LISTED, _MOST_LISTED = 1000, 20_000
# With no estimate of wrong labels, this share of the rows is listed, or else this many.
_SHARE_WITHOUT_ESTIMATE, _LEAST_WITHOUT_ESTIMATE = 0.1, 200
_OPINIONS = {"single_label": opinion, "multi_label": tag_opinion}


class Checked(TypedDict):
    rows: int
    # None with several labels a row.
    wrong_share: float | None
    # Likeliest mistake first.
    suspects: list[Suspect]


def check(corpus: Corpus, readings: Sequence[Reading], *, tuned: bool) -> Checked:
    """Checks the training and validation rows, by their words and by each encoder's vectors."""
    corpus = corpus.subset(_affordable(corpus, _WORK_IF_TUNED if tuned else _WORK_IF_UNTUNED))
    # A text is learnt once, or its copies would vouch for each other.
    is_first = ~pd.Index(corpus.keys).duplicated()
    distinct = corpus.subset(is_first)
    found = _opinion(distinct, readings)
    text_numbers = pd.Index(distinct.keys).get_indexer(corpus.keys)
    judged = _OPINIONS[corpus.task.name].judged
    given, suggested = judged(found.probabilities[text_numbers], corpus.labels)

    # A row's label is one number, or one for each class.
    differs = (suggested != corpus.labels).reshape(len(corpus), -1)
    doubted = np.flatnonzero(differs.any(1))
    ranked = doubted[np.argsort(given[doubted], kind="stable")]
    rows = np.sort(ranked[: most_listed(len(corpus), found.wrong_share)])
    listed = corpus.subset(np.isin(np.arange(len(corpus)), rows))
    suspects = map(
        sheets.suspect,
        listed.texts(),
        listed.places(),
        _packed(corpus.labels[rows], corpus),
        _packed(suggested[rows], corpus),
        given[rows],
    )
    return {"rows": len(corpus), "wrong_share": found.wrong_share, "suspects": _ranked(suspects)}


def with_test_rows(checked: Checked, table: pd.DataFrame, examples: epath.Path) -> Checked:
    """`table` has the final model's predictions, and it never saw the test rows."""
    test = table[table[SPLIT] == TEST]
    rows = checked["rows"] + len(test)
    most = most_listed(rows, checked["wrong_share"])
    doubted = test[~is_right(test)].nsmallest(most, LABEL_PROBABILITY)
    texts = texts_at(set(doubted[POSITION]), split_files(examples, [TEST]))
    cells = doubted[[POSITION, PLACE, LABEL, MODEL, LABEL_PROBABILITY]].itertuples(index=False)
    more = (sheets.suspect(texts[position], *others) for position, *others in cells)
    return checked | {"rows": rows, "suspects": _ranked([*checked["suspects"], *more])[:most]}


def most_listed(rows: int, wrong_share: float | None) -> int:
    if wrong_share is None:
        return int(np.clip(_SHARE_WITHOUT_ESTIMATE * rows, _LEAST_WITHOUT_ESTIMATE, _MOST_LISTED))
    thought_wrong = wrong_share * rows
    return int(np.clip(3 * thought_wrong, _LEAST_LISTED, _MOST_LISTED))


def _opinion(corpus: Corpus, readings: Sequence[Reading]) -> opinion.Opinion:
    of_task, targets = _OPINIONS[corpus.task.name], corpus.targets
    batches = ((np.asarray(x.ids), np.asarray(x.row_splits())) for x in corpus.batches())
    members = of_task.word_scores(out_of_fold.word_features(batches), targets)
    members += [out_of_fold.vector_ridge(each.vectors_of(corpus), targets) for each in readings]
    return of_task.joined(members, corpus.labels)


def _packed(labels: np.ndarray, corpus: Corpus) -> list[str]:
    return labels_of(corpus.task.targets(labels, len(corpus.classes)) > 0, corpus.classes)


def _affordable(corpus: Corpus, work: int) -> np.ndarray:
    """Which rows to check: all, or those with the lowest keys, which is a random sample."""
    keys, firsts = np.unique(corpus.keys, return_index=True)
    words = np.minimum(corpus.lengths[firsts], out_of_fold.MOST_WORDS_OF_A_TEXT)
    costs = (words + _WORDS_OF_OVERHEAD) * (1 + len(corpus.classes) / _CLASSES_TO_DOUBLE)
    return corpus.keys <= keys[np.cumsum(costs) <= work][-1]


def _ranked(suspects: Iterable[Suspect]) -> list[Suspect]:
    return sorted(suspects, key=lambda suspect: suspect["label_probability"])
