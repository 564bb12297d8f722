"""The settings of `sentitree fit`, and of the models that it alone makes."""

from pathlib import Path
from typing import Literal

from pydantic import model_validator

from sentitree.core.settings.base import Count, NonNegative, Positive, Rate, Section, Whole
from sentitree.core.settings.models import DrnnSettings, PretrainedSettings, Width
from sentitree.core.settings.sources import CONTEXT_PREFIX, EncoderSettings, Precision
from sentitree.core.settings.vector_source import VectorSource

# Chosen on the sets of docs/guides/fit.md. Beside E5, RoBERTa's top five layers add nothing, so
# they never run. E5 was trained for the mean of its last layer.
DEFAULT_ENCODERS = {
    f"{CONTEXT_PREFIX}FacebookAI/roberta-base": EncoderSettings(layers=[5, 7], precision="int8"),
    f"{CONTEXT_PREFIX}intfloat/e5-small-v2": EncoderSettings(layers=[12], precision="int8"),
}
BLEND = "blend"


class FitSettings(Section):
    fast: bool = False
    vectors: str | None = None  # in place of the default encoders, or of the token table
    precision: Precision | None = None  # None is int8 for the default encoders, else float32
    parser: Path | None = None
    minutes: NonNegative | None = None  # a time limit for the tree nets
    seed: Whole = 1
    any_language: bool = False

    @model_validator(mode="after")
    def _fast_runs_no_encoder(self) -> "FitSettings":
        if self.fast and self.vectors and VectorSource.parse(self.vectors).kind == "encoder":
            raise ValueError(f"fast runs no encoder, so it cannot read {self.vectors}")
        return self


class VotingSettings(PretrainedSettings):
    """Chosen on the sets of docs/guides/fit.md."""

    implementation = "sentitree.nets.models.voting:VotingNet"

    model: Literal["voting"] = "voting"
    width: Width = 64
    epochs: Count = 15
    patience: Count | None = 2
    batch_size: Count = 20
    step: Positive = 0.01
    l2: NonNegative = 1e-5
    word_dropout: Rate = 0.3
    weight_average: Rate = 0.99


class BlendSettings(PretrainedSettings):
    implementation = "sentitree.nets.models.blend:Blend"

    model: Literal["blend"] = "blend"
    nets: Whole = 0
    net: VotingSettings = VotingSettings()
    treebank: DrnnSettings | None = None  # of the treebank's model, where its states are read


# What `fit --fast` trains once.
TREEBANK_MODEL = DrnnSettings(
    depth=2, width=45, dropout=0.1, word_dropout=0.2, weight_average=0.999, epochs=20, patience=5
)
