"""A tiny encoder with random weights, and the library's own pass over one sentence."""

from functools import cache

import numpy as np
import pytest

from tools.revisions.encoder import write_tiny_encoder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoders") / "tiny")


@cache
def library(folder):
    from transformers import AutoModel, AutoTokenizer

    return AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()


def token_states(folder, ids):
    """(layers, tokens, width)."""
    import torch

    with torch.no_grad():
        layers = library(folder)[1](torch.tensor([ids]), output_hidden_states=True).hidden_states
    return torch.cat(layers).numpy()


def library_states(folder, words):
    """(layers, words, width), for words that spaces separate and that fit one window."""
    found = library(folder)[0](" ".join(words))
    states, means, start = token_states(folder, found["input_ids"]), [], 0
    for word in words:
        own = {found.char_to_token(place) for place in range(start, start + len(word))}
        means.append(states[:, min(own) : max(own) + 1].mean(axis=1))
        start += len(word) + 1
    return np.stack(means, axis=1)
