"""What the baselines that train by gradient share: named weights, AdaGrad and the epoch."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sentitree.data.treebank import NO_LABEL, Indices, Treebank
from sentitree.engine.twin import adagrad, denormals_flushed
from sentitree.models.base import Arrays, Model
from sentitree.models.vocabulary import lower_case_vocabulary
from sentitree.settings.baselines import AdaGradSettings

Settings = TypeVar("Settings", bound=AdaGradSettings)

_SQUARES = "squares."  # before a weight's name: its sum of squared gradients
_FIRST_SQUARE = 1e-8


class TorchModel(Model[Settings]):
    weights: dict[str, Tensor]

    @abstractmethod
    def first_weights(self, rng: np.random.Generator) -> Arrays: ...

    @abstractmethod
    def training_batches(
        self, train: Treebank, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, Indices]]:
        """The logits and labels of each batch of one epoch."""

    def start(self, train: Treebank, rng: np.random.Generator) -> None:
        if self.vectors is None:
            self.vocabulary = lower_case_vocabulary(train)
        self.restore(self.first_weights(rng))
        self._squares = {
            name: torch.full_like(weight, _FIRST_SQUARE) for name, weight in self.weights.items()
        }

    def fit(self, train: Treebank, rng: np.random.Generator) -> float:
        total, labelled = 0.0, 0
        with denormals_flushed():
            for logits, labels in self.training_batches(train, rng):
                loss = functional.cross_entropy(
                    logits, self.indices(labels), ignore_index=NO_LABEL, reduction="sum"
                )
                total += loss.item()
                if not math.isfinite(total):
                    return math.nan
                labelled += int(np.count_nonzero(labels != NO_LABEL))
                (loss / self.settings.batch_size).backward()
                for name, weight in self.weights.items():
                    if weight.grad is not None:  # a batch of one-word trees composes nothing
                        adagrad(weight, self._squares[name], *self.step_and_penalty(name))
        return total / max(labelled, 1)

    def step_and_penalty(self, name: str) -> tuple[float, float]:
        return self.settings.step, self.settings.l2

    def state(self) -> Arrays:
        return _arrays(self.weights)

    def restore(self, state: Arrays) -> None:
        self.weights = {name: self.floats(array).requires_grad_() for name, array in state.items()}

    def training_state(self) -> Arrays:
        return self.state() | _arrays({_SQUARES + name: s for name, s in self._squares.items()})

    def resume(self, state: Arrays) -> None:
        self._squares = {name: self.floats(state[_SQUARES + name]) for name in self.weights}
        self.restore({name: state[name] for name in self.weights})

    def floats(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)

    def indices(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, dtype=torch.int64, device=self.device)

    def embed(self, table: str, rows: Indices) -> Tensor:
        """Rows of a table of words, with a gradient for those rows alone."""
        return functional.embedding(self.indices(rows), self.weights[table], sparse=True)

    def first_classifier(self, inputs: int, rng: np.random.Generator) -> Arrays:
        classes = len(self.classes)
        return {"output": uniform(rng, inputs, (inputs, classes)), "output_bias": np.zeros(classes)}

    def classify(self, features: Tensor) -> Tensor:
        return torch.addmm(self.weights["output_bias"], features, self.weights["output"])

    def drop(self, features: Tensor, rate: float, rng: np.random.Generator) -> Tensor:
        """Inverted dropout, which leaves nothing to scale at test time."""
        kept = rng.random(features.shape, np.float32) >= rate
        return features * self.floats(kept * np.float32(1 / (1 - rate)))


def uniform(rng: np.random.Generator, fan_in: float, shape: tuple[int, ...]) -> NDArray[np.float64]:
    return rng.uniform(-1, 1, shape) / math.sqrt(fan_in)


def _arrays(tensors: dict[str, Tensor]) -> Arrays:
    return {name: tensor.detach().to("cpu", copy=True).numpy() for name, tensor in tensors.items()}
