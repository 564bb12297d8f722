"""A search: the settings that one model of the study tries, and the seeds that each gets."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.params import Seeds, Variant
from sentitree.core.settings.sources import EncoderSettings
from sentitree.experiment.planning.sweeps import values_of
from sentitree.experiment.results import Family, Part, setting_text


@dataclass(frozen=True, eq=False)
class Search:
    """Candidates train with one seed, finalists with `choosing_seeds`, and the winner with all."""

    family: Family
    name: str
    candidates: tuple[ModelSettings, ...]
    seeds: Seeds
    vectors: str  # the source, as the settings name it
    part: Part = "grid"
    fraction: float | None = None  # of the training trees, where it is less than the study's own
    variant: Variant | None = None  # its candidates then follow the winner of `like`
    like: "Search | None" = None
    encoder: EncoderSettings | None = None  # where a variant changes the study's

    @property
    def title(self) -> str:
        if self.family == "baseline" and not self.has_own_name:
            return self.candidates[0].title or self.name
        return f"{self.name} (our recipe)" if self.family == "recipe" else self.name

    @property
    def has_own_name(self) -> bool:
        return self.family != "drnn" and self.name != self.candidates[0].model

    @property
    def choosing_seeds(self) -> int:
        return min(self.seeds.choosing_seeds, self.seeds.seeds)

    @property
    def picks_finalists(self) -> bool:
        """Whether only some of the candidates get the seeds that choose."""
        return self.choosing_seeds > 1 and len(self.candidates) > (self.seeds.finalists or math.inf)

    def runs_of(
        self, candidate: ModelSettings, *, won: bool, is_finalist: bool = False
    ) -> list[ModelSettings]:
        if won or len(self.candidates) == 1:
            return seeded(candidate, self.seeds.seeds)
        if is_finalist or not self.picks_finalists:
            return seeded(candidate, self.choosing_seeds)
        return [candidate]

    def label(self, run: ModelSettings) -> str:
        """One of its runs in a few words, for progress messages."""
        return label(run, self.name if self.has_own_name else "", self._swept)

    @cached_property
    def _swept(self) -> list[str]:
        return [name for name, values in values_of(self.candidates).items() if len(values) > 1]


def seeded(settings: ModelSettings, count: int) -> list[ModelSettings]:
    return [settings.model_copy(update={"seed": settings.seed + n}) for n in range(count)]


def label(settings: ModelSettings, name: str = "", swept: Iterable[str] = ()) -> str:
    values = settings.model_dump(mode="json")
    sizes = ("depth", "width", "middle", "dropout")
    shown = [each for each in sizes if isinstance(values.get(each), int | float)]
    names = dict.fromkeys([*shown, *swept, "seed"])
    return " ".join([name or settings.model, *(f"{n}={setting_text(values[n])}" for n in names)])
