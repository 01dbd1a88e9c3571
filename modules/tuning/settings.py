"""The model's part of the config, and the candidates that it asks for."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, ValidationError, model_validator

from ..errors import InputError
from ..evaluation.card import Goal
from ..models import FAMILIES
from ..models.encoder.defaults import FAST
from ..models.encoder.family import MAX_ROWS, Encoder
from ..models.family import Family, Grid, Size
from ..section import Section

if TYPE_CHECKING:
    from ..models.encoder.reading import Reading

AUTO = "auto"
MAX_TRIALS = 1000
# With this share of the rows in one class, never finding the others is already accurate.
_UNEVEN = 0.85


class ModelSettings(Section):
    # A family, or `auto` for a bake-off. None is `auto` for given labels, `embedding` otherwise.
    name: str | None = None
    # Seeds the starting weights and the order of rows.
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 42
    # False trains once, with `settings` and the family's defaults.
    tune: bool = True
    # The score that the Tuner, the decision and the gate go by. None picks what suits the classes.
    goal: Goal | None = None
    # How often the answers that are `sure` must be right.
    precision: Annotated[float, Field(gt=0, lt=1)] = 0.95
    # False keeps `auto` to word models, which need no download.
    pretrained: bool = True
    # Fixed settings of the family. They leave the default grid.
    settings: dict[str, Any] = Field(default_factory=dict)
    # The values to try for each setting, in place of the family's default grid.
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None

    @model_validator(mode="after")
    def _names_real_settings(self) -> Self:
        if self.name not in (None, AUTO, *FAMILIES):
            raise ValueError(f"{self.name!r} is not a model. Use {', '.join([AUTO, *FAMILIES])}")
        if both := self.settings.keys() & (self.grid or {}).keys():
            raise ValueError(f"{min(both)!r} is in both `settings` and `grid`. Keep one")
        trials = 1
        for key, values in self._chosen.items():
            trials *= len(values)
            _check_setting(self.name, key, values)
        if trials > MAX_TRIALS:
            raise ValueError(f"the grid has {trials:,} trials; the limit is {MAX_TRIALS:,}")
        return self

    @property
    def _chosen(self) -> Grid:
        return {**(self.grid or {}), **{key: [value] for key, value in self.settings.items()}}

    @property
    def files(self) -> list[str]:
        """The files that any candidate may read."""
        return [
            file
            for key, values in self._chosen.items()
            for kind in _families_with(self.name, key)
            for value in values
            for file in kind(**{key: value}).files
        ]

    def resolved(self, *, has_labels: bool) -> "ModelSettings":
        """With the default name filled in, and so checked against that model."""
        name = self.name or (AUTO if has_labels else "embedding")
        return ModelSettings(**{**dict(self), "name": name})

    def chooses(self, key: str) -> bool:
        """Whether the user gave that setting, or values to try for it."""
        return key in self._chosen

    def goal_for(self, size: Size) -> str:
        if size.task == "multi_label":
            return self.goal or "micro_f1"
        if self.goal == "micro_f1":
            return "accuracy"  # With one label a row, they are the same.
        # A student does not share its labeler's leaning to one class, and must not be held to it.
        is_uneven = size.commonest >= _UNEVEN or size.is_student
        return self.goal or ("macro_f1" if is_uneven else "accuracy")

    @property
    def may_embed(self) -> bool:
        in_bake_off = self.name in (None, AUTO) and self.tune and self.pretrained
        return in_bake_off or self.name == Encoder.name

    def readings(self, size: Size) -> list["Reading"]:
        """What the Embedder must prepare."""
        encoders = [family for family in self.candidates(size) if isinstance(family, Encoder)]
        if encoders and size.rows > MAX_ROWS:
            raise InputError(
                f"There are {size.rows:,} training rows, and an encoder takes up to {MAX_ROWS:,}. "
                "Use --limit, or a word model."
            )
        return list(dict.fromkeys(family.reading for family in encoders))

    def candidates(self, size: Size) -> list[Family]:
        if self.name == AUTO:
            found = list(self._bake_off(size))
            return found if self.tune else found[:1]
        kind = FAMILIES[str(self.name)]
        fixed = kind(**self.settings)
        if not self.tune:
            return [kind(**fixed.untuned(size) | self.settings)]
        untuned = {key: [value] for key, value in fixed.untuned(size).items()}
        tried = {} if self.grid else fixed.default_grid(size)
        return _expand(kind, untuned | tried | self._chosen)

    def _bake_off(self, size: Size) -> Iterator[Family]:
        # Last to first: the linear families share their features, and the likeliest winner leads.
        for kind in reversed(FAMILIES.values()):
            grid = self._encoder_grid(size) if kind is Encoder else kind.bake_off_grid(size)
            if grid:
                chosen = {k: v for k, v in self._chosen.items() if k in kind.model_fields}
                families = _expand(kind, grid | chosen)
                yield from families
                yield from _first_glance(families)

    def _encoder_grid(self, size: Size) -> Grid | None:
        """An encoder that the user asks for is tried however much text there is."""
        if not self.may_embed:
            return None
        asked = self.chooses("encoder") or self.chooses("fine_tune")
        return Encoder().default_grid(size) if asked else Encoder.bake_off_grid(size)


def _first_glance(families: list[Family]) -> list[Family]:
    """One of the encoders without its layers: the fastest if it is there, or else the first."""
    whole = [each for each in families if isinstance(each, Encoder) and each.layers is None]
    whole.sort(key=lambda each: each.encoder != FAST)
    return [each.first_glance() for each in whole[:1]]


def _expand(kind: type[Family], grid: Grid) -> list[Family]:
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return list(dict.fromkeys(kind(**values).without_idle_settings() for values in combinations))


def _families(name: str | None) -> list[type[Family]]:
    if name in FAMILIES:
        return [FAMILIES[name]]
    small = Size(rows=1000, words=1000, bytes=1000, classes=2, has_labels=True)
    return [kind for kind in FAMILIES.values() if kind.bake_off_grid(small)]


def _families_with(name: str | None, key: str) -> list[type[Family]]:
    return [kind for kind in _families(name) if key in kind.model_fields]


def _check_setting(name: str | None, key: str, values: list[Any]) -> None:
    kinds = _families_with(name, key)
    if not kinds:
        known = sorted({field for kind in _families(name) for field in kind.model_fields})
        close = get_close_matches(key, known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"It has {', '.join(known)}"
        raise ValueError(f"{key!r} is not a setting of {name or 'the default model'}. {hint}")
    for kind, value in product(kinds, values):
        try:
            kind(**{key: value})
        except ValidationError as error:
            raise ValueError(f"{key} cannot be {value!r}: {error.errors()[0]['msg']}") from error
