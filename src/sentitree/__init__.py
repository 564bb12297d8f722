"""Recursive networks for sentiment. The public Python interface is `load` and what it returns."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentitree.predict.predictor import Prediction, Predictor, load

__version__ = "0.1.0"
__all__ = ["Prediction", "Predictor", "load"]


def __getattr__(name: str) -> object:
    """Import the interface when it is first used, so that the command line starts fast."""
    if name not in __all__:
        raise AttributeError(f"module 'sentitree' has no attribute {name!r}")
    from sentitree.predict import predictor

    return getattr(predictor, name)
