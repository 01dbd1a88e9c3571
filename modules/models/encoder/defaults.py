"""Which encoders are tried unasked: by the texts' language, and by how much there is to embed."""

from ..family import Size

# Six layers, trained on a billion pairs of sentences. It knows what a text is about.
FAST = "sentence-transformers/all-MiniLM-L6-v2"
# Twelve layers. It is far better at a text's tone and grammar.
STRONG = "intfloat/e5-small-v2"
# Twelve wide layers, with eight times the work of FAST. It needs the fewest labels.
LARGE = "sentence-transformers/all-mpnet-base-v2"
# Twelve layers, for over fifty languages.
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

MOST_PIECES = 128
# Each one's work for a piece, in layers of FAST.
_WORK = {FAST: 6, STRONG: 12, MULTILINGUAL: 12, LARGE: 48}
# In pieces times that: about a minute of two cores, and twice that for the last resort.
_AMPLE_WORK, _MOST_WORK = 6_500_000, 14_000_000
# Several labels a row take more rows to learn, and their runs may take twice as long.
_WORK_OF_THE_LIKELIEST = {"single_label": _AMPLE_WORK, "multi_label": 11_500_000}


def for_language(size: Size) -> list[str]:
    return for_texts(english=size.english)


def for_texts(*, english: bool) -> list[str]:
    """The likeliest winner first."""
    # An English encoder still reads other languages' names, numbers and borrowed words well.
    return [STRONG, FAST] if english else [MULTILINGUAL, STRONG]


def has_few_labels(size: Size) -> bool:
    return size.rows <= 30 * size.classes


def affordable(size: Size) -> list[str]:
    """What `auto` tries."""
    likeliest = for_language(size)
    # Words split into about 1.35 pieces, and the frame and the prefix add four.
    pieces = size.rows * min(1.35 * size.words / size.rows + 4, MOST_PIECES)
    options = [
        ([LARGE, *likeliest], _AMPLE_WORK / 2 if size.english and has_few_labels(size) else 0),
        (likeliest, _AMPLE_WORK),
        (likeliest[:1], _WORK_OF_THE_LIKELIEST[size.task]),
        ([FAST if size.english else MULTILINGUAL], _MOST_WORK),
    ]
    for names, limit in options:
        if pieces * sum(_WORK[name] for name in names) <= limit:
            return names
    return []
