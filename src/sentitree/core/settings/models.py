"""The settings that every model has, and those of the two papers' models."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field, model_validator

from sentitree.core.limits import MAX_VECTOR_DIMENSION
from sentitree.core.settings.base import Count, NonNegative, Positive, Rate, Section, Whole

Accumulator = Annotated[Positive, Field(ge=1e-30)]  # a smaller one could round to 0 in float32
Width = Annotated[Count, Field(le=4096)]
Depth = Annotated[Count, Field(le=64)]
Dimensions = Annotated[Count, Field(le=MAX_VECTOR_DIMENSION)]
LinearVariant = Literal["h1Lh1", "h1nLh1", "h2nLh1", "h2Lh1", "h1L", "h1nL"]


class ModelSettings(Section):
    """Everything that decides one training run, but for its data."""

    implementation: ClassVar[str]  # "module:Class"
    title: ClassVar[str] = ""  # the name in tables, where it is not `model`
    plugin: ClassVar[Path | None] = None  # the user's file that holds the model
    plugin_code: ClassVar[str] = ""  # the key of its code, as it was loaded

    model: str
    seed: Whole = 1
    epochs: Count = 30
    patience: Count | None = None  # stop after this many epochs without a better one
    select_on: Literal["root", "all"] = "root"  # the dev accuracy that picks the epoch


class PretrainedSettings(ModelSettings):
    """A model that reads pretrained word vectors, or learns its own where it is given none."""

    vector_dimensions: Dimensions = 300  # kept from a token table; a vector file is used whole


class DrnnSettings(PretrainedSettings):
    implementation = "sentitree.nets.models.drnn:DeepRecursiveNet"
    title = "DRNN"

    model: Literal["drnn"] = "drnn"
    depth: Depth = 4
    width: Width = 174
    dropout: Rate = 0.3
    dropout_mask: Literal["sentence", "node"] = "sentence"
    epochs: Count = 200
    patience: Count | None = 25
    batch_size: Count = 20
    step: Positive = 0.01
    l2: NonNegative = 1e-5
    l2_toward_identity: bool = False
    # Controls, which each change one part of the paper's net.
    activation: Literal["relu", "tanh"] = "relu"
    activation_l2: NonNegative | None = None  # None is `l2`
    tied_leaves: bool = False
    word_layer_width: Width | None = None
    word_layer_dropout: Rate | None = None  # on that layer's output; None is `dropout`
    # Not in the paper, and off by default.
    word_dropout: Rate = 0
    weight_average: Rate = 0
    root_weight: Positive = 1
    vector_step: NonNegative = 0


class LinearSettings(ModelSettings):
    implementation = "sentitree.nets.models.linear:LinearTreeNet"

    model: LinearVariant = "h1L"
    width: Width = 30
    middle: Width | None = None
    select_on: Literal["root", "all"] = "all"
    batch_size: Count = 30
    step: Positive = 0.02
    l2: NonNegative = 1e-4
    accumulator: Accumulator = 1e-8

    @model_validator(mode="before")
    @classmethod
    def _middle_follows_the_variant(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        model, middle = values.get("model", "h1L"), values.get("middle")
        if model not in ("h1L", "h1nL"):
            return {**values, "middle": 30 if middle is None else middle}
        if middle is not None:
            raise ValueError(f"{model} has one layer, so it takes no middle")
        return values


class RnnSettings(ModelSettings):
    implementation = "sentitree.nets.models.rnn:RecursiveNet"
    title = "RNN"

    model: Literal["rnn"] = "rnn"
    width: Width = 30
    patience: Count | None = 10
    batch_size: Count = 27
    step: Positive = 0.1
    l2: NonNegative = 1e-3
    accumulator: Accumulator = 1e-8
