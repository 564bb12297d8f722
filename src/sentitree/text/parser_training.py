"""Training the parser by epochs: score on dev, keep the best, and go on after a fault."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sentitree.data.treebank import Treebank
from sentitree.data.trees import LEAF, Tree
from sentitree.keys import key_of
from sentitree.models.base import Arrays, Vectors
from sentitree.progress import note
from sentitree.revisions import revision
from sentitree.settings.parser import ParserSettings
from sentitree.text.bracketing import bracket_f1
from sentitree.text.parser import MAX_SENTENCE_WORDS, Parser
from sentitree.text.span_learner import Example, SpanLearner
from sentitree.text.span_scorer import word_features
from sentitree.training.checkpoint import load_checkpoint, save_checkpoint


@dataclass
class TrainedParser:
    dev_f1: list[float] = field(default_factory=list)  # after each epoch
    weights: Arrays = field(default_factory=dict)  # of the best epoch

    @property
    def best_epoch(self) -> int:
        return self.dev_f1.index(max(self.dev_f1)) + 1


def teaches_brackets(tree: Tree) -> bool:
    """Fewer than three words have only one tree."""
    return 3 <= len(tree.words) <= MAX_SENTENCE_WORDS


def train_parser(
    settings: ParserSettings,
    train: Sequence[Tree],
    dev: Sequence[Tree],
    vectors: Vectors,
    scratch: Path,
) -> TrainedParser:
    """The trees have no labels, and each `teaches_brackets`."""
    bank, dev_bank = Treebank.of(train, ()), Treebank.of(dev, ())
    features = word_features(vectors, [*bank.vocabulary, *dev_bank.vocabulary])
    key = key_of(
        [settings.width, settings.seed, bank.digest(), dev_bank.digest()],
        hashlib.sha256(features.tobytes()).hexdigest(),
        revision("parser checkpoint"),
    )
    path = scratch / key / "checkpoint.safetensors"
    trained, latest = _resume(path, settings.epochs)
    if len(trained.dev_f1) == settings.epochs:
        return trained

    learner, examples = SpanLearner(features, settings.width, settings.seed), _examples(bank)
    learner.resume(latest)
    for epoch in range(len(trained.dev_f1) + 1, settings.epochs + 1):
        learner.fit(examples, epoch)
        weights = learner.averaged_weights()
        parsed = Parser(weights, vectors).parse([tree.words for tree in dev])
        trained.dev_f1.append(bracket_f1(dev, parsed) or 0.0)
        if trained.best_epoch == epoch:
            trained.weights = weights
        save_checkpoint(path, trained.dev_f1, latest=learner.state(), best=trained.weights)
        note(f"parser: epoch {epoch} of {settings.epochs}, dev bracket F1 {trained.dev_f1[-1]:.1f}")
    return trained


def _resume(path: Path, epochs: int) -> tuple[TrainedParser, Arrays]:
    checkpoint = load_checkpoint(path)
    if checkpoint is None or TrainedParser(checkpoint[0]).best_epoch > epochs:
        return TrainedParser(), {}
    history, groups = checkpoint
    return TrainedParser(history[:epochs], groups["best"]), groups["latest"]


def _examples(bank: Treebank) -> list[Example]:
    examples = []
    for first_node, root in zip(bank.offsets[:-1], bank.roots, strict=True):
        (start, end), nodes = bank.spans[root], slice(first_node, root + 1)
        inner = np.flatnonzero(bank.left[nodes] != LEAF)
        examples.append(Example(bank.tokens[start:end], bank.spans[nodes][inner] - start))
    return examples
