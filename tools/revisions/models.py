"""Each model, trained briefly at settings that reach every branch of its code.

Penalties are far above their defaults, so that they show after a few steps.
"""

from functools import cache
from typing import Any

import numpy as np

from sentitree.core.errors import InputError
from sentitree.core.settings.models import PretrainedSettings
from sentitree.core.settings.registry import model_settings
from sentitree.nets.models.plugins import with_plugins
from sentitree.nets.models.registry import create_model
from sentitree.nets.training.loop import train_model
from tools.revisions.inputs import HERE, FixedVectors, FixedVectorsInContext, train_and_dev
from tools.revisions.numbers import Numbers, named, sketch

_BRIEF = {"width": 8, "batch_size": 12, "step": 0.03, "l2": 0.1}
_EXTRAS = {"word_dropout": 0.2, "weight_average": 0.6, "root_weight": 3, "vector_step": 0.05}
_PARAGRAPHS = {"width": 4, "passes": 4, "l2": 0.1}
_FULL_INFERENCE = {"inference_passes": None, "inference_step": None}
_DCNN = _BRIEF | {"batch_size": 100, "step": 0.01, "epoch_share": 1}
_TWO_LAYERS = ("h1Lh1", "h1nLh1", "h2nLh1", "h2Lh1")

# By unit, then by the name of the case. A model that is not listed is tried at its defaults.
CASES: dict[str, dict[str, dict[str, Any]]] = {
    "drnn": {
        "one layer": _BRIEF | {"depth": 1, "dropout": 0},
        "sentence masks": _BRIEF | {"depth": 3, "dropout": 0.3},
        "node masks": _BRIEF | {"depth": 2, "dropout_mask": "node", "l2_toward_identity": True},
        "recipe": _BRIEF | _EXTRAS | {"depth": 2},
        "wide enough to skip zeros": _BRIEF | {"depth": 2, "width": 130, "step": 0.001},
        "in context": _BRIEF | _EXTRAS | {"depth": 2, "vector_step": 0},
        "from scratch": _BRIEF | _EXTRAS | {"depth": 2, "vector_dimensions": 6},
        "tanh": _BRIEF | {"depth": 2, "activation": "tanh", "activation_l2": 0.5},
        "tied": _BRIEF | {"depth": 1, "width": 10, "tied_leaves": True},
        "word layer": _BRIEF | {"depth": 2, "word_layer_width": 6, "activation_l2": 0},
        "word layer, undropped": _BRIEF | {"word_layer_width": 6, "word_layer_dropout": 0},
    },
    "balanced-drnn": {
        "sentence masks": _BRIEF | {"depth": 1, "l2": 0.01},
        "in context": _BRIEF | _EXTRAS | {"depth": 2, "vector_step": 0, "dropout_mask": "node"},
    },
    "phrase-mean": {
        "plain": _BRIEF | {"dropout": 0},
        "in context": _BRIEF | {"word_dropout": 0.2, "weight_average": 0.6, "root_weight": 3},
    },
    "dan": {
        "plain": _BRIEF | {"depth": 2},
        "in context": _BRIEF | {"depth": 1, "dropout": 0},
        "tuned": _BRIEF | {"depth": 1, "vector_step": 0.05, "distinct_phrases": True},
    },
    "bilstm": {"recipe": _BRIEF | _EXTRAS, "in context": _BRIEF | {"dropout": 0}},
    "h1L": {name: _BRIEF | {"model": name} for name in ("h1L", "h1nL")}
    | {name: _BRIEF | {"model": name, "middle": 6} for name in _TWO_LAYERS},
    "binb": {"plain": {"smoothing": 0.3}},
    "paragraph-vectors": {
        "plain": _PARAGRAPHS | _FULL_INFERENCE | {"kinds": "both", "shortest_phrase": 1},
        "brief inference": _PARAGRAPHS
        | {"kinds": "dbow", "inference_passes": 1, "inference_step": 0.01, "shortest_phrase": 3},
    },
    **{unit: {"plain": _BRIEF} for unit in ("rnn", "vecavg", "mvrnn", "rntn")},
    "treelstm": {"plain": _BRIEF, "recipe": _BRIEF | _EXTRAS},
    "plug-in": {
        "defaults": {},
        "from scratch": {"vector_dimensions": 10},
        "row operations": {"row_operations": True},
    },
    "dcnn": {"plain": _DCNN, "by layer": _DCNN | {"penalty": "by_layer", "epoch_share": 0.5}},
}


def probe_model(unit: str) -> Numbers:
    return _trained(unit)[0]


def probe_checkpoint(unit: str) -> Numbers:
    """A checkpoint serves other code only if that computes the same and names its arrays alike."""
    numbers, layout = _trained(unit)
    return numbers | layout


@cache
def _trained(unit: str) -> tuple[Numbers, Numbers]:
    train, dev = train_and_dev()
    numbers: Numbers = {}
    layout: Numbers = {}
    known = with_plugins([HERE / "plugin.py"])
    for case, values in CASES.get(unit, {"defaults": {}}).items():
        settings = model_settings(values.get("model", unit), values | {"epochs": 1}, known=known)
        kind = FixedVectorsInContext if case == "in context" else FixedVectors
        is_given = isinstance(settings, PretrainedSettings) and case != "from scratch"
        vectors = kind() if is_given else None
        model = create_model(settings, train.classes, vectors)
        losses = [train_model(model, train, dev).history[0].loss or 0.0]
        if not isinstance(losses[0], float) or not losses[0]:
            raise ArithmeticError(f"{unit} diverged in the case {case!r}")
        losses.append(model.fit(train, np.random.default_rng(2)))
        odds = np.log(np.maximum(model.probabilities(dev), 1e-9))
        found: Numbers = {"loss": [float(f"{loss:.6g}") for loss in losses]}
        found["log odds"] = sketch(odds - odds.mean(axis=1, keepdims=True))
        found["parameters"] = str(model.parameter_count())
        try:
            found["states"] = sketch(np.hstack(model.states(dev)))
        except InputError:
            found["states"] = "none"
        numbers |= named(case, found)
        arrays = sorted(model.training_state().items())
        layout[f"{case}: arrays"] = " ".join(f"{name}{list(a.shape)}" for name, a in arrays)
    return numbers, layout
