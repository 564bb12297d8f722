"""What the report is told: the study's models, a flat list of their runs, and its claims."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sentitree.core.settings.claims import Claim, ClaimTest
from sentitree.core.settings.sources import EncoderSettings

Family = Literal["drnn", "linear", "baseline", "recipe", "variant"]
# What a run is for. "grid" is on the official split, with the model's own vectors.
Part = Literal["grid", "other_vectors", "less_data", "folds", "two_class"]
# One setting of one model: a run for each of its seeds, in their order.
Point = tuple[Path, ...]

RECORDS_KIND = "set of records"
STUDY = "study.json"  # a `Results`, whose paths are relative to its folder
RECORDS = "records"
SETTINGS = "settings.yaml"
STUDY_KEY = "# The key of these settings, their claims, the data and the models: "  # a line there
PRIVATE = "private"  # the folder, which git ignores, for all that quotes the user's rows


@dataclass(frozen=True)
class ListedModel:
    """A row of a headline table. Runs and claims name it by its place, which is its *entry*."""

    family: Family
    name: str  # "4×174", "h1L", "rntn", or the name of the recipe or of a variant
    title: str  # as tables print it
    choosing_seeds: int = 1  # how many of a setting's seeds it is chosen on, if it has them
    like: int | None = None  # the entry that a variant starts from
    description: str = ""  # a variant's title in the settings


@dataclass(frozen=True)
class ListedRun:
    record: Path
    trees: Path
    entry: int
    vectors: str  # the source, even if the model reads none
    setting: int  # a number for the model at one setting, shared by its seeds and folds
    chosen: bool = True  # whether that setting won on dev
    shown: bool = True  # it is chosen, or is the first where all diverged at once
    part: Part = "grid"
    fold: int = 0
    train_fraction: float = 1
    encoder: EncoderSettings | None = None  # as the study or the variant sets it


@dataclass(frozen=True)
class ListedTest:
    asked: ClaimTest
    entries: tuple[int, ...] = ()  # of the models that it names
    missing: str = ""  # in place of those, why the study can't make this test


@dataclass(frozen=True)
class ListedClaim:
    stated: Claim
    tests: tuple[ListedTest, ...]


@dataclass(frozen=True)
class OtherStudy:
    title: str
    preset: str | None
    extends_main: bool
    is_built: bool


@dataclass(frozen=True)
class Results:
    """Each path is a record. In the plan it may be the stored folder to take one from."""

    data: str  # "sst", "demo", or the name of the user's training file
    vectors: str  # the study's own source
    preset: str | None
    trees: Path
    models: tuple[ListedModel, ...]  # in the order of params.yaml
    runs: tuple[ListedRun, ...]  # a setting's seeds follow each other
    claims: tuple[ListedClaim, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()  # variants that are not trained, and why
    title: str | None = None
    extends_main: bool = False
    other_studies: tuple[OtherStudy, ...] = ()
    task: str = "fine"
    train_fraction: float = 1
    ensemble: Path | Point | None = None  # of the recipe's seeds; in the plan it may be those runs
    analysed: Path | None = None  # the run behind Figure 3 and Table 2
    analyses: Path | None = None  # those two tables
    exported: Path | None = None  # the run with the best dev root accuracy
    examples: Path | None = None  # a few sentences as that run reads them
    card: Path | None = None  # its scores beside the baselines', on the user's own data
    card_with_rows: Path | None = None
    parser_table: Path | None = None


def setting_text(value: Any) -> str:
    """As logs and tables print a setting, in a spelling that params.yaml reads."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
