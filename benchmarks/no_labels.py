"""Models that learn from no person's labels: from TextBlob's, or from the classes' names."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from textmill.modules.data.manifest import TEST
from textmill.modules.data.splitting import SplitSettings, text_key
from textmill.modules.labelers import LabelerSettings, label_texts
from textmill.serving import Classifier

from .harness import Bench, read_jsonl

POSTS = 100_000
POLAR_SETS = ("goemotions_polar", "sst2", "tweet_polar")
NAMED_SETS = ("banking77", "clinc150", "sst2")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_NEGATION = re.compile(r"\b(not|never)\b", re.IGNORECASE)


def short_texts(bench: Bench) -> Iterator[str]:
    """Agreement with TextBlob, where it answers."""
    posts = [row["content"] for row in read_jsonl(bench.posts, POSTS)]
    posts = [post for post in posts if SplitSettings().split_of(text_key(post)) == TEST]
    sentences = [sentence for post in posts for sentence in _SENTENCE_END.split(post)]
    kinds = {
        "test posts": posts,
        "their sentences": sentences,
        "those with `not` or `never`": list(filter(_NEGATION.search, sentences)),
    }
    for name, flags in (("untuned", ["--no-tune"]), ("tuned", [])):
        model = _model(bench.workspace(f"short-{name}", *_posts(bench), *flags))
        for kind, texts in kinds.items():
            labels, _ = label_texts(LabelerSettings(), texts)
            share = _share_equal(_answers(model, texts), labels)
            yield f"{name}, {kind} ({sum(map(bool, labels)):,}): {share:.2%}"
        yield f"{name}: 'not good' is {_answers(model, ['not good'])[0]}"


def student(bench: Bench) -> Iterator[str]:
    """Accuracy against people. TextBlob's score of 0 counts as negative."""
    model = _model(bench.workspace("student", *_posts(bench), "--model", "encoder"))
    leads = []
    for name in POLAR_SETS:
        texts, labels = _labelled(bench.data / f"{name}_test.jsonl.gz")
        theirs = _share_equal(label_texts(LabelerSettings(neutral="negative"), texts)[0], labels)
        ours = _share_equal(_answers(model, texts), labels)
        leads.append(ours - theirs)
        yield f"{name}, {len(texts):,} rows: TextBlob {theirs:.2%}, its student {ours:.2%}"
    yield f"the student leads by {100 * mean(leads):.1f} points"


def class_names(bench: Bench) -> Iterator[str]:
    """Accuracy against people, from the training file's texts and the names of its classes."""
    for name in NAMED_SETS:
        texts, labels = _labelled(bench.data / f"{name}_train.jsonl.gz")
        unlabelled = bench.scratch / f"{name}-texts.jsonl"
        unlabelled.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        classes = [f"--class={label}" for label in sorted(set(labels))]
        model = _model(bench.workspace(f"names-{name}", unlabelled, *classes))
        texts, labels = _labelled(bench.data / f"{name}_test.jsonl.gz")
        accuracy = _share_equal(_answers(model, texts), labels)
        yield f"{name}, {len(classes)} classes, {len(texts):,} test rows: {accuracy:.2%}"


def _posts(bench: Bench) -> list[object]:
    return [bench.posts, "--text", "content", "--limit", POSTS]


def _model(workspace: Path) -> Classifier:
    return Classifier(workspace / "serving" / "1")


def _answers(model: Classifier, texts: list[str]) -> list[str]:
    return list(model.classify(texts)[0])


def _labelled(path: Path) -> tuple[list[str], list[str]]:
    rows = list(read_jsonl(path))
    return [row["text"] for row in rows], [str(row["label"]) for row in rows]


def _share_equal(answers: Sequence[str | None], labels: Sequence[str | None]) -> float:
    return mean(answer == label for answer, label in zip(answers, labels, strict=True) if label)
