"""How long a model takes, by which work is cut into slices. Models differ a thousandfold."""

import timeit
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .sizes import Text, folded_size

SLICE_SECONDS = 0.05
# A text with more bytes is a slice of its own.
LONG_TEXT = 64_000
# These bound a slice's memory, however fast the model is.
_SLICE_TEXTS, _SLICE_BYTES = 512, 256_000
_SHORT_PROBE, _LONG_PROBE = ["Is it on?"] * 16, ["é a b, " * 128] * 4


class Slice(NamedTuple):
    """The texts of one call of the model."""

    texts: list[Text]
    # The size of the largest, or a figure past LONG_TEXT.
    longest: int


class Pace(NamedTuple):
    text_seconds: float
    byte_seconds: float

    @classmethod
    def measure(cls, score: Callable[[list[str]], object], *, has_encoder: bool) -> "Pace":
        def seconds_each(texts: list[str]) -> float:
            # The least of several, since requests go on while a version loads.
            return min(timeit.repeat(lambda: score(texts), number=1, repeat=5)) / len(texts)

        long_size = folded_size(_LONG_PROBE[0])
        short, long = seconds_each(_SHORT_PROBE), seconds_each(_LONG_PROBE)
        # A blend may answer the probes without its encoder, and other texts with it.
        least = cls(0.001, 0.00002) if has_encoder else cls(0, 0)
        return cls(
            max(short, least.text_seconds), max((long - short) / long_size, least.byte_seconds)
        )

    def seconds(self, count: int, longest: int) -> float:
        """An encoder pads every text of a call to the longest."""
        return count * (self.text_seconds + longest * self.byte_seconds)

    def fits(self, count: int, longest: int) -> bool:
        """Whether that many texts make one slice."""
        return (
            count <= _SLICE_TEXTS
            and longest <= LONG_TEXT
            and count * longest <= _SLICE_BYTES
            and self.seconds(count, longest) <= SLICE_SECONDS
        )

    def slices(self, texts: Iterable[Text]) -> Iterator[Slice]:
        """At least one, with the texts in order."""
        batch: list[Text] = []
        longest = 0
        for text in texts:
            size = folded_size(text[: LONG_TEXT + 1])
            if batch and not self.fits(len(batch) + 1, max(longest, size)):
                yield Slice(batch, longest)
                batch, longest = [], 0
            batch.append(text)
            longest = max(longest, size)
        yield Slice(batch, longest)
