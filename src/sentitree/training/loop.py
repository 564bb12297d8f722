"""Training by epochs: score on dev, keep the best, stop early, and go on after a fault."""

import hashlib
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sentitree.data.treebank import Treebank
from sentitree.keys import key_of
from sentitree.models.base import Arrays, Model
from sentitree.revisions import keyed_values, revision, unit_of
from sentitree.settings.models import ModelSettings
from sentitree.training.checkpoint import load_checkpoint, save_checkpoint
from sentitree.training.metrics import score


@dataclass(frozen=True)
class Epoch:
    epoch: int
    train_seconds: float
    loss: float | None  # None where the epoch diverged
    dev_root: float | None
    dev_all: float | None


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
    scratch: Path | None = None,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
) -> Outcome:
    """Train `model` and leave it at its best epoch on dev, with checkpoints under `scratch`."""
    settings = model.settings
    model.start(train, np.random.default_rng([settings.seed, 0]))
    path = None if scratch is None else checkpoint_path(scratch, model, train, dev)
    outcome, best = _resume(model, path)
    while not outcome.is_over(settings):
        epoch = _run_epoch(model, train, dev, len(outcome.history) + 1)
        outcome.add(epoch, settings)
        if outcome.best_epoch == epoch.epoch:
            best = model.state()
        if path is not None:
            history = [asdict(past) for past in outcome.history]
            save_checkpoint(path, history, latest=model.training_state(), best=best)
        on_epoch(epoch)
    if outcome.best_epoch is not None:
        model.restore(best)
    return outcome


def _run_epoch(model: Model[Any], train: Treebank, dev: Treebank, number: int) -> Epoch:
    # Each epoch has its own generator, so the seed and the epoch are the whole random state.
    rng = np.random.default_rng([model.settings.seed, number])
    started = time.process_time()  # unlike the clock, it ignores other jobs and a laptop's sleep
    loss = model.fit(train, rng)
    seconds = time.process_time() - started
    if math.isfinite(loss):
        probabilities = model.probabilities(dev)
        if np.isfinite(probabilities).all():
            scores = score(dev, probabilities)
            return Epoch(number, seconds, float(loss), scores["root"], scores["all"])
    return Epoch(number, seconds, None, None, None)


def checkpoint_path(scratch: Path, model: Model[Any], train: Treebank, dev: Treebank) -> Path:
    """Named after what training reads, however that was made, and not after when it stops."""
    settings = keyed_values(model.settings)
    del settings["epochs"], settings["patience"]
    code = revision(f"{unit_of(type(model.settings))} checkpoint")
    vectors = None
    if model.vectors is not None:
        matrix = model.vectors.lookup([*train.vocabulary, *dev.vocabulary])
        vectors = hashlib.sha256(matrix.tobytes()).hexdigest()
    key = key_of(settings, code, train.digest(), dev.digest(), vectors, model.device)
    return scratch / key / "checkpoint.safetensors"


def _resume(model: Model[Any], path: Path | None) -> tuple[Outcome, Arrays]:
    checkpoint = None if path is None else load_checkpoint(path)
    if checkpoint is None:
        return Outcome(), {}
    history, groups = checkpoint
    epochs = [Epoch(**row) for row in history]
    outcome, unstopped = Outcome(), Outcome()
    for epoch in epochs:
        unstopped.add(epoch, model.settings)
        if not outcome.is_over(model.settings):
            outcome.add(epoch, model.settings)
    if outcome.best_epoch != unstopped.best_epoch:  # the stored best lies past today's last epoch
        return Outcome(), {}
    model.resume(groups.get("latest", {}))
    return outcome, groups.get("best", {})
