"""The settings of the baselines. docs/reference/models.md says where each default comes from."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sentitree.core.settings.base import Count, NonNegative, Positive, Rate
from sentitree.core.settings.models import ModelSettings, PretrainedSettings, Width

# For models whose size grows with width² for each word, or with width³.
NarrowWidth = Annotated[Count, Field(le=128)]


class OneFitSettings(ModelSettings):
    """A model that is fitted in one go: whatever `epochs` asks for, it takes one."""

    epochs: Annotated[Count, AfterValidator(lambda epochs: 1)] = 1


class AdaGradSettings(ModelSettings):
    """A model that minimises cross-entropy / batch_size + l2 / 2 × squared weights."""

    batch_size: Count = 27
    step: Positive = 0.01
    l2: NonNegative = 1e-4


class BigramBayesSettings(OneFitSettings):
    implementation = "sentitree.nets.models.binb:BigramBayes"
    title = "Bigram NB"

    model: Literal["binb"] = "binb"
    smoothing: Positive = 0.5


class VectorAverageSettings(AdaGradSettings):
    implementation = "sentitree.nets.models.vecavg:VectorAverage"
    title = "VecAvg"

    model: Literal["vecavg"] = "vecavg"
    width: Width = 30
    epochs: Count = 20
    patience: Count | None = 5
    step: Positive = 0.3
    l2: NonNegative = 3e-5


class MatrixVectorSettings(AdaGradSettings):
    implementation = "sentitree.nets.models.mvrnn:MatrixVectorNet"
    title = "MV-RNN"

    model: Literal["mvrnn"] = "mvrnn"
    width: NarrowWidth = 25
    epochs: Count = 15
    patience: Count | None = 4


class TensorNetSettings(AdaGradSettings):
    implementation = "sentitree.nets.models.rntn:TensorNet"
    title = "RNTN"

    model: Literal["rntn"] = "rntn"
    width: NarrowWidth = 25
    epochs: Count = 20
    patience: Count | None = 6


class DcnnSettings(AdaGradSettings):
    implementation = "sentitree.nets.models.dcnn:DynamicConvolutionalNet"
    title = "DCNN"

    model: Literal["dcnn"] = "dcnn"
    width: Annotated[Width, Field(multiple_of=4)] = 48  # folded in half twice
    dropout: Rate = 0.5
    epochs: Count = 32
    patience: Count | None = 6
    batch_size: Count = 64  # phrases
    step: Positive = 0.02
    epoch_share: Annotated[Positive, Field(le=1)] = 0.25  # of the phrases, between checks on dev
    penalty: Literal["uniform", "by_layer"] = "uniform"


class ParagraphVectorsSettings(OneFitSettings):
    implementation = "sentitree.nets.models.paragraph_vectors:ParagraphVectors"
    title = "Paragraph Vectors"

    model: Literal["paragraph-vectors"] = "paragraph-vectors"
    width: Annotated[Count, Field(le=1024)] = 1024  # of each vector
    kinds: Literal["both", "dbow", "dm"] = "dbow"
    passes: Count = 20
    step: Positive = 0.1
    inference_passes: Count | None = 1  # None is as in training, here and below
    inference_step: Positive | None = 0.01
    shortest_phrase: Count = 6  # in words, of those that the regression is fitted on
    l2: Positive = 3e-3  # of the logistic regression, beside its mean loss


class TreeLstmSettings(AdaGradSettings, PretrainedSettings):
    implementation = "sentitree.nets.models.treelstm:TreeLstm"
    title = "Tree-LSTM"

    model: Literal["treelstm"] = "treelstm"
    width: Width = 150
    dropout: Rate = 0.5
    epochs: Count = 12
    patience: Count | None = 4
    batch_size: Count = 25
    step: Positive = 0.05
    # As the DRNN's, and off by default.
    word_dropout: Rate = 0
    weight_average: Rate = 0
    root_weight: Positive = 1
    vector_step: NonNegative = 0
