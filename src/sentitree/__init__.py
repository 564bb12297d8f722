"""Recursive networks for sentiment. These names are the public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentitree.classify.fitting.estimator import Classifier
    from sentitree.classify.predict.gold_trees import read_trees
    from sentitree.classify.predict.predictor import Prediction, Predictor, load
    from sentitree.classify.train.options import train
    from sentitree.core.settings.models import ModelSettings, PretrainedSettings
    from sentitree.inputs.trees.treebank import Treebank
    from sentitree.nets.engine.cells import Term, concat
    from sentitree.nets.engine.ops import Activation, Leaves, Weight
    from sentitree.nets.models.base import Model
    from sentitree.nets.models.tree_net import Batch, Recipe, TreeNet
    from sentitree.nets.models.vocabulary import WordRows, lower_case_vocabulary

__version__ = "0.3.0"
__all__ = [
    "Activation",
    "Batch",
    "Classifier",
    "Leaves",
    "Model",
    "ModelSettings",
    "Prediction",
    "Predictor",
    "PretrainedSettings",
    "Recipe",
    "Term",
    "TreeNet",
    "Treebank",
    "Weight",
    "WordRows",
    "concat",
    "load",
    "lower_case_vocabulary",
    "read_trees",
    "train",
]
_HOMES = {
    "classify.predict.predictor": ("Prediction", "Predictor", "load"),
    "classify.predict.gold_trees": ("read_trees",),
    "classify.fitting.estimator": ("Classifier",),
    "classify.train.options": ("train",),
    # For plug-in models: see docs/guides/plugins.md.
    "core.settings.models": ("ModelSettings", "PretrainedSettings"),
    "inputs.trees.treebank": ("Treebank",),
    "nets.models.base": ("Model",),
    "nets.models.tree_net": ("Batch", "Recipe", "TreeNet"),
    "nets.models.vocabulary": ("WordRows", "lower_case_vocabulary"),
    "nets.engine.cells": ("Term", "concat"),
    "nets.engine.ops": ("Activation", "Leaves", "Weight"),
}


def __dir__() -> list[str]:
    """The public names, although none is imported before its first use."""
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    """Import each name when it is first used, so that the command line starts fast."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"sentitree.{module}"), name)
    raise AttributeError(f"module 'sentitree' has no attribute {name!r}")
