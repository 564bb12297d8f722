"""The settings that 0.1.0 and 0.2.0 had, and this release has not."""

from copy import deepcopy
from typing import Any, Literal

from pydantic import Field

from sentitree.core.settings.base import AnyNumber, Section, validate
from sentitree.core.settings.moved import MOVED_KEYS
from sentitree.core.settings.params import Seeds, Sweep

# The title of each row of `contextual`, and the settings that made it that row.
CONTEXTUAL_ROWS: dict[str, tuple[str, Sweep]] = {
    "deep": ("Deep DRNN", {"model": "drnn"}),
    "one_layer": ("One-layer DRNN", {"model": "drnn", "depth": 1}),
    "tree_lstm": ("Tree-LSTM", {"model": "treelstm"}),
    "balanced": ("DRNN on balanced trees", {"model": "balanced-drnn"}),
    "mean": ("Mean of the leaves", {"model": "phrase-mean"}),
}
LIKE_DEEP = ("one_layer", "balanced")


class SeededPoint(Section):
    depth: int
    width: int
    dropout: float


class Ablation(Section):
    name: str
    change: dict[str, Any]


class Contextual(Seeds):
    shared: dict[str, Any] = Field(default={})
    deep: dict[str, Any]
    one_layer: dict[str, Any] | None = None
    balanced: dict[str, Any] | None = None
    tree_lstm: dict[str, Any] | None = None
    mean: dict[str, Any] | None = None

    @property
    def sweeps(self) -> dict[str, Sweep]:
        found = {}
        for row, (_, fixed) in CONTEXTUAL_ROWS.items():
            if (own := getattr(self, row)) is not None:
                start = self.deep if row in LIKE_DEEP else {}
                found[row] = fixed | self.shared | start | own | fixed
        return found


class Moved(Section):
    also_seeded: list[SeededPoint] = Field(default=[])
    controls: AnyNumber[Sweep] = Field(default=[])
    ablations: list[Ablation] = Field(default=[])
    contextual: Contextual | None = None
    also_train: AnyNumber[Literal["folds", "two_class", "controls", "model"]] = Field(default=[])


def split(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values that stay, and those that have moved, by their whole keys."""
    kept, moved = deepcopy(values), {}
    for key in MOVED_KEYS:
        section, _, name = key.rpartition(".")
        holder = kept.get(section) if section else kept
        if isinstance(holder, dict) and name in holder:
            moved[key] = holder.pop(name)
    return kept, moved


def typed(moved: dict[str, Any], source: str) -> Moved:
    return validate(Moved, {key.rpartition(".")[2]: own for key, own in moved.items()}, source)
