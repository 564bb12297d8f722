"""Training by epochs: score on dev, keep the best, stop early, and go on after a fault."""

import hashlib
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from sentitree.core.settings.models import ModelSettings
from sentitree.core.store.keys import key_of
from sentitree.core.store.revisions import keyed_values, model_revision
from sentitree.inputs.trees.treebank import Floats, Treebank
from sentitree.nets.models.base import Arrays, Model, Vectors, VectorsInContext
from sentitree.nets.training.checkpoint import CHECKPOINT, load_checkpoint, save_checkpoint
from sentitree.nets.training.metrics import overflowing_trees, score

LONG_TREE_WORDS = 64  # the treebank's longest sentence has 56


class Learner(Protocol):
    """The part of `Model` that the loop drives. The parser's learner has it too."""

    def start(self, train: Treebank, rng: np.random.Generator) -> None: ...
    def fit(self, train: Treebank, rng: np.random.Generator) -> float: ...
    def state(self) -> Arrays: ...
    def restore(self, state: Arrays) -> None: ...
    def training_state(self) -> Arrays: ...
    def resume(self, state: Arrays) -> None: ...


@dataclass(frozen=True)
class Epoch:
    epoch: int
    train_seconds: float
    loss: float | None = None  # None where the epoch diverged
    dev_root: float | None = None
    dev_all: float | None = None


@dataclass
class Outcome:
    history: list[Epoch] = field(default_factory=list)
    best_epoch: int | None = None  # None where the first epoch diverged

    @property
    def diverged(self) -> bool:
        return bool(self.history) and self.history[-1].loss is None

    def is_over(self, settings: ModelSettings) -> bool:
        stale = len(self.history) - (self.best_epoch or 0)
        out_of_patience = settings.patience is not None and stale >= settings.patience
        return self.diverged or out_of_patience or len(self.history) >= settings.epochs

    def add(self, epoch: Epoch, settings: ModelSettings) -> None:
        self.history.append(epoch)
        if not self.diverged and (
            self.best_epoch is None
            or _merit(epoch, settings) > _merit(self.history[self.best_epoch - 1], settings)
        ):
            self.best_epoch = epoch.epoch


def _merit(epoch: Epoch, settings: ModelSettings) -> float:
    on_root = settings.select_on == "root" and epoch.dev_root is not None
    return (epoch.dev_root if on_root else epoch.dev_all) or 0.0


def train_model(
    model: Model[Any],
    train: Treebank,
    dev: Treebank,
    checkpoints: Path | None = None,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
) -> Outcome:
    """Train `model` and leave it at its best epoch on dev. `checkpoints` is a folder of its own."""

    def measure() -> tuple[float | None, float | None] | None:
        probabilities = model.probabilities(dev)
        if _has_diverged(dev, probabilities):
            return None
        scores = score(dev, probabilities)
        return scores["root"], scores["all"]

    return run_epochs(model, model.settings, train, measure, checkpoints, on_epoch)


def _has_diverged(dev: Treebank, probabilities: Floats) -> bool:
    """Sound weights can overflow on a few long trees, which then count as wrong answers."""
    words = (np.diff(dev.offsets)[overflowing_trees(dev, probabilities)] + 1) // 2
    return bool((words <= LONG_TREE_WORDS).any()) or 2 * len(words) > len(dev)


def checkpoint_key(
    settings: ModelSettings, train: Treebank, dev: Treebank, vectors: Vectors | None, device: str
) -> str:
    """After what training reads, however that was made, and not after when it stops."""
    values = keyed_values(settings)
    del values["epochs"], values["patience"]
    code, digest = model_revision(settings, checkpoint=True), None
    if isinstance(vectors, VectorsInContext):
        digest = vectors.digest
    elif vectors is not None:
        matrix = vectors.lookup([*train.vocabulary, *dev.vocabulary])
        digest = hashlib.sha256(np.ascontiguousarray(matrix).data).hexdigest()
    return key_of(values, code, train.digest(), dev.digest(), digest, device)


def run_epochs(
    learner: Learner,
    settings: ModelSettings,
    train: Treebank,
    measure: Callable[[], tuple[float | None, float | None] | None],
    checkpoints: Path | None,
    on_epoch: Callable[[Epoch], None],
) -> Outcome:
    """`measure` gives the root and all-node scores on dev, or None where they are not finite."""
    learner.start(train, np.random.default_rng([settings.seed, 0]))
    outcome, best, path = _resume(learner, settings, checkpoints)
    while not outcome.is_over(settings):
        number = len(outcome.history) + 1
        started = time.process_time()  # unlike the clock, it ignores other jobs and sleep
        # Each epoch has its own generator, so the seed and the epoch are the whole random state.
        loss = float(learner.fit(train, np.random.default_rng([settings.seed, number])))
        seconds = time.process_time() - started
        scores = measure() if math.isfinite(loss) else None
        epoch = Epoch(number, seconds, loss, *scores) if scores else Epoch(number, seconds)
        outcome.add(epoch, settings)
        if outcome.best_epoch == number:
            best = learner.state()
        if path is not None:
            history = [asdict(past) for past in outcome.history]
            save_checkpoint(path, history, latest=learner.training_state(), best=best)
        on_epoch(epoch)
    if outcome.best_epoch is not None:
        learner.restore(best)
    return outcome


def _resume(
    learner: Learner, settings: ModelSettings, folder: Path | None
) -> tuple[Outcome, Arrays, Path | None]:
    """What is done, the best weights so far, and the checkpoint to write to."""
    if folder is None:
        return Outcome(), {}, None
    # A longer run's checkpoint is of no use where its best epoch lies past today's last. It stays,
    # and today's run gets one of its own.
    shorter = f"{settings.epochs}-{settings.patience}-{CHECKPOINT}"
    for path in (folder / CHECKPOINT, folder / shorter):
        if (checkpoint := load_checkpoint(path)) is None:
            break
        history, groups = checkpoint
        if not all(isinstance(row, dict) for row in history):  # another format: start again
            break
        outcome, unstopped = Outcome(), Outcome()
        for row in history:
            epoch = Epoch(**row)
            unstopped.add(epoch, settings)
            if not outcome.is_over(settings):
                outcome.add(epoch, settings)
        if outcome.best_epoch == unstopped.best_epoch:
            learner.resume(groups.get("latest", {}))
            return outcome, groups.get("best", {}), path
    return Outcome(), {}, path
