"""What every labeler is: a function from a batch of texts to an answer for each."""

from collections.abc import Callable, Sequence

# A class's name, a score for the thresholds to judge, or None to abstain.
Answer = str | float | None
Labeler = Callable[[Sequence[str]], Sequence[Answer]]
