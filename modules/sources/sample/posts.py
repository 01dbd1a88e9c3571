"""Made-up Reddit-like posts from a seeded generator, for the demo."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from ..source import Advance, NamedSource, Record
from . import words

_POSTS = 4000
_SEED = 17


class Sample(NamedSource):
    name = "sample"
    columns = ("content", "subreddit")
    text = ("content",)
    size = _POSTS
    notes = (f"the sample is {_POSTS:,} made-up posts, so its scores say nothing of real text",)

    def identity(self) -> str:
        return ascii(made_up_posts())

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        for number, post in enumerate(made_up_posts(), 1):
            advance(1)
            yield f"sample:{number}", [post[at] for at in wanted]


@cache
def made_up_posts() -> tuple[tuple[str, str], ...]:
    """Distinct (content, subreddit) pairs, as many of each mood."""
    rng = random.Random(_SEED)
    rare = _polar_adjectives()
    posts: dict[str, str] = {}
    while len(posts) < _POSTS:
        subreddit = rng.choice(list(words.TOPICS))
        posts[_post(rng, subreddit, rng.random() < 0.5, rare)] = subreddit
    return tuple(posts.items())


def _post(rng: random.Random, subreddit: str, happy: bool, rare: dict[bool, list[str]]) -> str:
    def fill(frame: str, mood: bool) -> str:
        # Both moods share every frame and noun, so only the polar words predict the label.
        sentence = frame.format(
            thing=rng.choice(words.TOPICS[subreddit] if rng.random() < 0.5 else words.THINGS),
            other=rng.choice(words.THINGS),
            person=rng.choice(words.PEOPLE),
            time=rng.choice(words.TIMES),
            adjective=rng.choice(words.ADJECTIVES[mood] if rng.random() < 0.8 else rare[mood]),
            opposite=rng.choice(words.ADJECTIVES[not mood]),
            verb=rng.choice(words.VERBS[mood]),
            verdict=rng.choice(words.VERDICTS[mood]),
        )
        for vowel in "aeiou":
            sentence = sentence.replace(f" a {vowel}", f" an {vowel}")
        return sentence[0].upper() + sentence[1:] + rng.choice("....!")

    opinions, asides = rng.choice([(1, 0), (1, 0), (1, 1), (2, 0), (2, 1), (3, 2), (4, 3)])
    sentences = [fill(rng.choice(words.OPINIONS), happy) for _ in range(opinions)]
    if opinions > 2 and rng.random() < 0.3:
        sentences.append(fill(rng.choice(words.OPINIONS), not happy))
    sentences += [fill(rng.choice(words.ASIDES), happy) for _ in range(asides)]
    rng.shuffle(sentences)
    return " ".join(sentences)


def _polar_adjectives() -> dict[bool, list[str]]:
    """TextBlob's clearly polar adjectives. Its file is read because importing it loads NLTK."""
    spec = find_spec("textblob")
    assert spec and spec.origin
    senses: dict[str, list[float]] = {}
    for word in ElementTree.parse(Path(spec.origin).parent / "en" / "en-sentiment.xml").iter(
        "word"
    ):
        form = word.attrib["form"]
        if word.get("pos") == "JJ" and form.isalpha() and form not in words.UNFIT:
            senses.setdefault(form, []).append(float(word.attrib["polarity"]))
    return {
        True: sorted(form for form, scores in senses.items() if fmean(scores) >= 0.5),
        False: sorted(form for form, scores in senses.items() if fmean(scores) <= -0.5),
    }
