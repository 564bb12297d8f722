"""The whole of params.yaml."""

from itertools import product
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from sentitree.core.settings.analyses import Analyses
from sentitree.core.settings.base import AnyNumber, Count, OneOrMore, Rate, Section
from sentitree.core.settings.data import DataSettings, Name
from sentitree.core.settings.models import (
    Depth,
    DrnnSettings,
    LinearSettings,
    ModelSettings,
    Width,
)
from sentitree.core.settings.parser import ParserSettings
from sentitree.core.settings.sources import (
    DEFAULT_VECTORS,
    KNOWN_SPACY_VERSIONS,
    KNOWN_TABLES,
    EncoderSettings,
    HubEncoder,
    HubTable,
    RemoteFile,
)

Device = Literal["cpu", "cuda"]
RerunKind = Literal["folds", "two_class"]


def _as_sweep(value: Any) -> Any:
    if isinstance(value, str):
        return {"model": value}
    if isinstance(value, dict):
        if not isinstance(value.get("model"), str):
            raise ValueError("should name one model, as in {model: h1L, width: 30}")
        if "seeds" in value:
            raise ValueError("seeds do not compete; give their number as seeds, beside this list")
    return value


# A model, its settings, and perhaps the name of its row. Settings given as lists are crossed.
# `experiment.planning.grid` types them, since the model may be a plug-in's.
Sweep = Annotated[dict[str, Any], BeforeValidator(_as_sweep)]


class Seeds(Section):
    seeds: Count = 1  # of the setting that wins on dev
    choosing_seeds: Count = 3  # settings are compared on the mean of these
    finalists: Count | None = 3  # the settings, by their first seed, that get those; None is all


class SharedSweep(Seeds):
    """A section that also takes any setting of its model, as one value or as a list."""

    model_config = ConfigDict(extra="allow")
    of_model: ClassVar[type[ModelSettings]]

    @property
    def shared(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields | cls.of_model.model_fields)


class Downloads(Section):
    folders: list[str] = Field(default=["resources"])
    files: dict[str, RemoteFile] = Field(default={})
    tables: dict[str, HubTable] = KNOWN_TABLES
    encoders: dict[str, HubEncoder] = Field(default={})  # beside the built-in ones
    spacy: dict[str, str] = KNOWN_SPACY_VERSIONS  # the version of each pipeline


class DrnnGrid(SharedSweep):
    """The shapes to train, each at every dropout rate."""

    of_model = DrnnSettings

    shapes: OneOrMore[tuple[Depth, Width]] | None = None
    depth: OneOrMore[Depth] | None = None
    width: OneOrMore[Width] | None = None
    dropout: OneOrMore[Rate] = Field(default=[0, 0.1, 0.3, 0.5])
    finalists: Count | None = None

    @property
    def all_shapes(self) -> list[tuple[int, int]]:
        crossed = product(self.depth or (), self.width or ())
        return list(dict.fromkeys([*(self.shapes or ()), *crossed]))

    @model_validator(mode="after")
    def _names_shapes(self) -> "DrnnGrid":
        if (self.depth is None) != (self.width is None) or not (self.shapes or self.depth):
            raise ValueError("should have shapes, or both depth and width, which are crossed")
        return self


class LinearGrid(SharedSweep):
    """The sweeps of the linear nets. Other settings hold where a sweep does not name them."""

    of_model = LinearSettings

    sweeps: OneOrMore[Sweep]


class Baselines(Seeds):
    models: OneOrMore[Sweep]


def _drnn_by_default(values: Any) -> Any:
    return {"model": "drnn"} | values if isinstance(values, dict) else values


class RecipeSection(Seeds):
    name: str = "best"
    settings: Annotated[Sweep, BeforeValidator(_drnn_by_default)]


class Variant(Seeds):
    """A model of the study with something changed. Seeds that it does not name are that model's."""

    like: Name | None = None  # None starts from the defaults of the model that `change` names
    change: dict[str, Any] = Field(default={})  # also `model`, `vectors` and `encoder`
    title: Name | None = None

    @model_validator(mode="after")
    def _has_one_model(self) -> "Variant":
        if self.like is None and "model" not in self.change:
            raise ValueError("should have `like`, or else a model under `change`")
        for key in ("model", "vectors"):
            if not isinstance(self.change.get(key, ""), str):
                raise ValueError(f"change.{key} should be one name; add a variant for each")
        if "seeds" in self.change:
            raise ValueError("seeds do not compete; give their number as seeds, beside `change`")
        return self


def _without_nulls(variants: Any) -> Any:
    """A preset takes an inherited variant away by setting it to null."""
    if isinstance(variants, dict):
        return {name: variant for name, variant in variants.items() if variant is not None}
    return {} if variants is None else variants


class Reruns(Section):
    """Models of the study, trained again on other trees at the settings that they chose."""

    models: OneOrMore[Name] | None = None  # None is all of them
    seeds: Count = 1
    seeds_of: dict[str, Count] = Field(default={})  # by model, where that differs


class Params(Section):
    title: Name | None = None  # of the study's pages
    see_also: AnyNumber[Name] = Field(default=[])  # the presets that those pages link to
    extends_main: StrictBool = False  # a preset that shares the main study's runs and records
    data: DataSettings = DataSettings()
    vectors: OneOrMore[Name] = Field(default=[DEFAULT_VECTORS])  # the first is the study's own
    encoder: EncoderSettings = EncoderSettings()
    device: Device = "cpu"
    records: Literal["train", "reuse"] = "train"
    calibrate: bool = True  # the exported model
    plugins: AnyNumber[str] = Field(default=[])
    downloads: Downloads = Downloads()
    parser: ParserSettings | None = ParserSettings()
    drnn: DrnnGrid | None = None
    linear: LinearGrid | None = None
    baselines: Baselines | None = None
    recipe: RecipeSection | None = None
    variants: Annotated[dict[str, Variant], BeforeValidator(_without_nulls)] = Field(default={})
    folds: Reruns | None = None
    two_class: Reruns | None = None
    claims: AnyNumber[str | dict[str, Any]] = Field(default=[])  # `loading.load_claims` reads them
    analyses: Analyses | None = Analyses()

    @model_validator(mode="after")
    def _names_a_model(self) -> "Params":
        if not (self.drnn or self.linear or self.baselines or self.recipe or self.variants):
            raise ValueError(
                "there is nothing to train: fill in drnn, linear, baselines, recipe or variants"
            )
        if len(set(self.vectors)) < len(self.vectors):
            raise ValueError("vectors names a source twice")
        return self
