"""The stages of an encoder, on a tiny one with random weights. The tests use it too."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sentitree.core.settings.sources import EncoderSettings
from sentitree.core.store.folders import Folder
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES, Tree
from sentitree.inputs.trees.treebank import Treebank
from sentitree.inputs.vectors import token_table
from sentitree.inputs.vectors.context.stages import build_states, fetch_encoder
from sentitree.inputs.vectors.context.vectors import ContextVectors
from tools.revisions.numbers import Numbers, named, sketch

_PIECES = ["Ġthe", "Ġis", "Ġfilm", "Ġvery", "Ġbut", "Ġcan", "'t"]
_ODD_WORDS = "`` I ca n't -LRB- pay $ 5 -RRB- , '' <mask> said ` café ' 's 1\\/2 ..."


def write_tiny_encoder(folder: Path, window: int = 40, seed: int = 0) -> Path:
    """A RoBERTa of three layers and 16 dimensions, whose tokens are bytes and a few words."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    steps = (piece[:end] for piece in _PIECES for end in range(2, len(piece) + 1))
    joined = list(dict.fromkeys(steps))
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet()), *joined]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    merges = [(piece[:-1], piece[-1]) for piece in joined]
    RobertaTokenizer(vocab=vocabulary, merges=merges).save_pretrained(folder)
    config = RobertaConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=window + 2,
    )
    model, rng = RobertaModel(config, add_pooling_layer=False), np.random.RandomState(seed)
    for name, weight in sorted(model.named_parameters()):
        noise = rng.standard_normal(weight.shape) * (1 if "word_embeddings" in name else 0.2)
        weight.data = torch.tensor(noise + ("LayerNorm.weight" in name), dtype=torch.float32)
    model.save_pretrained(folder)
    return folder


def encoder_download(work: Path) -> Numbers:
    fetch_encoder(str(write_tiny_encoder(work / "tiny")), None, [], work / "encoder")
    table = token_table.TokenTable.read(Folder(work / "encoder", token_table.KIND))
    return {"words": sketch(next(table.directions(_ODD_WORDS.split())))}


def encoder_states(work: Path, trees: Path) -> Numbers:
    cases = {
        "default layers": EncoderSettings(),
        "named layers": EncoderSettings(layers=[0, 2]),
        "a prefix": EncoderSettings(prefix="query: "),
    }
    return _states(work, trees, cases)


def int8_states(work: Path, trees: Path) -> Numbers:
    return _states(work, trees, {"a prefix": EncoderSettings(precision="int8", prefix="query: ")})


def _states(work: Path, trees: Path, cases: Mapping[str, EncoderSettings]) -> Numbers:
    encoder_download(work)
    words, numbers = _ODD_WORDS.split(), Numbers()
    new = Treebank.of([Tree.from_splits(words, range(1, len(words)))], SENTIMENT_CLASSES)
    for case, settings in cases.items():
        build_states(work / "encoder", trees, settings, 4, "cpu", [], work / "scratch", work / case)
        vectors = ContextVectors(work / case)
        for name, bank in (("stored", load_splits(trees)["dev"]), ("new", new)):
            numbers |= named(case, {name: sketch(vectors.of_leaves(bank)[:])})
    return numbers
