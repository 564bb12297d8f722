"""How an encoder numbers its tokens, from the values of its config.json.

BERT counts from 0. RoBERTa gives its padding token that token's id, and counts the rest from there.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sentitree.inputs.trees.treebank import Indices

ROBERTAS = ("roberta", "xlm-roberta")


def positions_of(ids: Indices, config: Mapping[str, Any]) -> Indices:
    """The row of the position table for each of (rows, tokens)."""
    if config["model_type"] not in ROBERTAS:
        return np.indices(ids.shape, np.int32)[1]
    counts = ids != _padding(config)
    return _padding(config) + counts * np.cumsum(counts, axis=1, dtype=np.int32)


def most_tokens(config: Mapping[str, Any]) -> int:
    """Two rows of the table are always spared, as other designs count as RoBERTa does."""
    first = _padding(config) + 1 if config["model_type"] in ROBERTAS else 0
    return config["max_position_embeddings"] - max(first, 2)


def _padding(config: Mapping[str, Any]) -> int:
    return config.get("pad_token_id", 1)
