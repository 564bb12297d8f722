"""Recursive networks for sentiment. These names are the public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentitree.data.treebank import Treebank
    from sentitree.engine.cells import Term, concat
    from sentitree.engine.ops import Activation, Leaves, Weight
    from sentitree.experiment.train_options import train
    from sentitree.fitting.estimator import Classifier
    from sentitree.models.base import Model
    from sentitree.models.tree_net import Batch, Recipe, TreeNet
    from sentitree.models.vocabulary import WordRows, lower_case_vocabulary
    from sentitree.predict.predictor import Prediction, Predictor, load
    from sentitree.settings.models import ModelSettings, PretrainedSettings

__version__ = "0.1.0"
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
    "train",
]
_HOMES = {
    "predict.predictor": ("Prediction", "Predictor", "load"),
    "fitting.estimator": ("Classifier",),
    "experiment.train_options": ("train",),
    # For plug-in models: see docs/plugins.md.
    "settings.models": ("ModelSettings", "PretrainedSettings"),
    "data.treebank": ("Treebank",),
    "models.base": ("Model",),
    "models.tree_net": ("Batch", "Recipe", "TreeNet"),
    "models.vocabulary": ("WordRows", "lower_case_vocabulary"),
    "engine.cells": ("Term", "concat"),
    "engine.ops": ("Activation", "Leaves", "Weight"),
}


def __getattr__(name: str) -> object:
    """Import each name when it is first used, so that the command line starts fast."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"sentitree.{module}"), name)
    raise AttributeError(f"module 'sentitree' has no attribute {name!r}")
