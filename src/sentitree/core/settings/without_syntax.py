"""The settings of the models that do not read the sentence's own tree."""

from typing import Literal

from sentitree.core.settings.base import Count, NonNegative, Positive, Rate
from sentitree.core.settings.baselines import AdaGradSettings, TreeLstmSettings
from sentitree.core.settings.models import Depth, DrnnSettings, PretrainedSettings, Width


class PhraseMeanSettings(PretrainedSettings):
    implementation = "sentitree.nets.models.phrase_mean:PhraseMean"
    title = "Mean of the leaves"

    model: Literal["phrase-mean"] = "phrase-mean"
    width: Width = 128
    dropout: Rate = 0.1
    patience: Count | None = 5
    batch_size: Count = 20
    step: Positive = 0.01
    l2: NonNegative = 1e-5
    word_dropout: Rate = 0
    weight_average: Rate = 0
    root_weight: Positive = 1


class BalancedSettings(DrnnSettings):
    implementation = "sentitree.nets.models.balanced:BalancedNet"
    title = "DRNN on balanced trees"

    model: Literal["balanced-drnn"] = "balanced-drnn"  # type: ignore[assignment]


class DanSettings(AdaGradSettings, PretrainedSettings):
    implementation = "sentitree.nets.models.dan:DeepAveragingNet"
    title = "DAN"

    model: Literal["dan"] = "dan"
    depth: Depth = 3
    width: Width = 300
    dropout: Rate = 0.3  # of whole words
    patience: Count | None = 5
    batch_size: Count = 15
    step: Positive = 0.005
    vector_step: NonNegative = 0  # above 0, the word vectors are tuned
    distinct_phrases: bool = False  # a phrase that recurs in training counts once


class BiLstmSettings(TreeLstmSettings):
    implementation = "sentitree.nets.models.bilstm:BiLstm"
    title = "BiLSTM"

    model: Literal["bilstm"] = "bilstm"  # type: ignore[assignment]
    width: Width = 168  # about as many weights as the Tree-LSTM has
