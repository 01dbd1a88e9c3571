"""Several models in a cascade, cheapest first. Only the Tuner makes one, from its best trials.

Each stage adds one member, and weighs all the members so far. A text leaves at the first stage
that is confident enough, so its answer depends on nothing else in its batch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..section import Section
from . import FAMILIES
from .family import Checkpoint, Family, Fitting, Grid, Size

if TYPE_CHECKING:
    import tensorflow as tf

    from ..text.corpus import Corpus
    from .predictor import Predictor, Texts


class Stage(Section):
    model: str
    settings: dict[str, Any]
    # One for this member and for each before it.
    weights: tuple[float, ...]
    # What is added to their weighted sum.
    shift: float = 0.0
    # A text leaves here if its scores are this far from another answer. None lets none leave.
    margin: float | None = None

    @property
    def member(self) -> Family:
        return FAMILIES[self.model](**self.settings)


class Blend(Family):
    name = "blend"

    stages: tuple[Stage, ...]

    def default_grid(self, size: Size) -> Grid:
        return {}

    @property
    def passes(self) -> int:
        return sum(stage.member.passes for stage in self.stages)

    def coverage(self, corpus: Corpus) -> dict[str, float]:
        return self.stages[0].member.coverage(corpus)

    def fit(self, fitting: Fitting) -> Iterator[Checkpoint]:
        members = []
        for stage in self.stages:
            *_, last = stage.member.fit(fitting)
            # The weights were fitted to each member's calibrated scores.
            members.append(last.predictor().calibrated(stage.member.calibration))
        cascade = self._joined(members, fitting.train)
        # The training scores are the last member's.
        yield Checkpoint(last.loss, last.accuracy, None, lambda: cascade)

    def _joined(self, members: list[Predictor], corpus: Corpus) -> Predictor:
        from .predictor import Predictor

        offsets = self.calibration.offsets(corpus.rarity)

        def margins(logits: tf.Tensor) -> tf.Tensor:
            return corpus.task.margins(logits + offsets)

        return Predictor(
            corpus.graph,
            partial(_cascade, self.stages, members, margins, []),
            # Two members may share an encoder.
            list({id(x): x for member in members for x in member.variables}.values()),
            [resource for member in members for resource in member.resources],
            [part for member in members for part in member.identity],
            list({x["name"]: x for member in members for x in member.encoders}.values()),
            first_stage=members[0],
        )


def family_of(name: str, settings: dict[str, Any]) -> Family:
    return (FAMILIES | {Blend.name: Blend})[name](**settings)


def _cascade(
    stages: tuple[Stage, ...],
    members: list[Predictor],
    margins: Callable[[tf.Tensor], tf.Tensor],
    earlier: list[tf.Tensor],
    texts: Texts,
) -> tf.Tensor:
    """The logits of `texts`, given those of the `earlier` members."""
    import tensorflow as tf

    stage = stages[len(earlier)]
    known = [*earlier, members[len(earlier)].logits(texts)]
    logits = tf.add_n([weight * part for weight, part in zip(stage.weights, known, strict=True)])
    logits += stage.shift
    if len(known) == len(stages):
        return logits
    if stage.margin is None:
        return _cascade(stages, members, margins, known, texts)
    unsure = tf.where(margins(logits) < stage.margin)

    def with_later_stages() -> tf.Tensor:
        *theirs, raw = (tf.gather_nd(part, unsure) for part in (*known, texts.raw))
        later = _cascade(stages, members, margins, theirs, replace(texts, raw=raw))
        return tf.tensor_scatter_nd_update(logits, unsure, later)

    return tf.cond(tf.size(unsure) > 0, with_later_stages, lambda: logits)
