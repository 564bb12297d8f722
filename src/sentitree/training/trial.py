"""A plug-in model, tried on a few generated sentences before any job depends on it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from sentitree.data.brackets import read_trees
from sentitree.data.demo import write_demo_corpus
from sentitree.data.treebank import Floats, Treebank
from sentitree.data.trees import SENTIMENT_CLASSES
from sentitree.errors import InputError
from sentitree.models.plugins import blaming
from sentitree.models.registry import create_model
from sentitree.settings.models import ModelSettings, PretrainedSettings

_SENTENCES = 60


@dataclass
class _RandomVectors:
    dimension: int

    def lookup(self, words: Sequence[str]) -> Floats:
        generators = (np.random.default_rng(zlib.crc32(word.encode())) for word in words)
        rows = [rng.normal(0, 0.2, self.dimension) for rng in generators]
        return np.array(rows, np.float32).reshape(len(words), self.dimension)


def try_plugin(settings: ModelSettings) -> None:
    """Train it for an epoch, store it and restore it. A built-in model passes untried."""
    if (file := settings.plugin) is None:
        return

    def require(holds: object, cause: str) -> None:
        if not holds:
            raise InputError(f"{file}: {settings.model}: {cause}")

    def is_arrays(state: Any) -> bool:
        return isinstance(state, dict) and all(isinstance(a, np.ndarray) for a in state.values())

    with TemporaryDirectory() as folder:
        write_demo_corpus(Path(folder), _SENTENCES)
        train, dev = (
            Treebank.of(read_trees(Path(folder, name)), SENTIMENT_CLASSES)
            for name in ("train.txt", "dev.txt")
        )
    pretrained = isinstance(settings, PretrainedSettings)
    vectors = _RandomVectors(vars(settings)["vector_dimensions"]) if pretrained else None
    with blaming(file, f"{settings.model} fails on a few trial sentences"):
        model, copy = (create_model(settings, train.classes, vectors) for _ in range(2))
        model.start(train, np.random.default_rng(0))
        loss = model.fit(train, np.random.default_rng(1))
        require(np.ndim(loss) == 0 and loss is not None, f"fit returns {loss!r:.40}, not the loss")
        found, shape = model.probabilities(dev), (dev.nodes, len(dev.classes))
        require(
            isinstance(found, np.ndarray) and found.shape == shape,
            f"probabilities returns {type(found).__name__} of shape {tuple(np.shape(found))}; it "
            f"should be a numpy array of (nodes, classes), here {shape}",
        )
        if not np.isfinite(found).all():
            return  # it diverged, which a run may
        is_distribution = found.min() >= 0 and np.allclose(found.sum(axis=1), 1, atol=1e-3)
        require(is_distribution, "each row of probabilities should add up to 1, with none below 0")
        for name in ("state", "training_state"):
            require(
                is_arrays(getattr(model, name)()), f"{name} should return a dict of numpy arrays"
            )
        copy.vocabulary = model.vocabulary
        copy.restore(load(save({k: np.asarray(a, order="C") for k, a in model.state().items()})))
        require(
            np.allclose(copy.probabilities(dev), found, atol=1e-4),
            "restored from its state, it answers otherwise; state should hold all that it learns",
        )
