"""Telling a parser's checkpoints from the others in scratch/."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from sentitree.core.settings.parser import ParserSettings
from sentitree.inputs.trees.treebank import Treebank
from sentitree.inputs.vectors import WordVectors
from sentitree.nets.parser.folder import VECTORS
from sentitree.nets.parser.training import features_and_key, read_shapes
from sentitree.nets.training.checkpoint import CHECKPOINT

_FIRST_WEIGHT = "best/lstm.weight_ih_l0"  # of the network in `span_learner`


def is_parser_checkpoint(folder: Path) -> bool:
    try:
        with safe_open(folder / CHECKPOINT, "numpy") as arrays:
            return _FIRST_WEIGHT in set(arrays.keys())
    except (OSError, SafetensorError):
        return False


def parser_checkpoint_key(
    parser: Path, settings: ParserSettings, train: Path, dev: Path | None, encoding: str
) -> str:
    """Of a stored parser, given what it was trained on."""
    train_trees, dev_trees = read_shapes(train, dev, encoding, settings.seed)
    vectors = WordVectors.load(parser / VECTORS)
    return features_and_key(settings, Treebank.of(train_trees, ()), dev_trees, vectors)[1]
