"""The dynamic convolutional network of Kalchbrenner et al. 2014, in its five-class shape."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sentitree.data.treebank import Floats, Indices, Treebank
from sentitree.engine.k_max import Sizes, k_max
from sentitree.engine.twin import denormals_flushed
from sentitree.models.base import Arrays
from sentitree.models.phrases import Phrases, distinct_phrases, labelled_phrases
from sentitree.models.torch_model import TorchModel, uniform
from sentitree.settings.baselines import DcnnSettings

LAYERS = ((10, 6), (7, 12))  # the filters' span, and the number of feature maps
K_TOP = 5

_WORDS_TO_PREDICT_AT_ONCE = 600
_LENGTH_MULTIPLE = 128  # torch prepares a convolution anew for each length that it meets


class DynamicConvolutionalNet(TorchModel[DcnnSettings]):
    """Layer l of L: a wide convolution along each row, folding, k-max pooling, bias and tanh.

    For a phrase of s words, k = max(K_TOP, ceil(s (L - l) / L)).
    """

    def first_weights(self, rng: np.random.Generator) -> Arrays:
        rows, maps_below = self.settings.width, 1
        weights = {"words": 0.01 * rng.standard_normal((len(self.vocabulary), rows))}
        for layer, (span, maps) in enumerate(LAYERS, 1):
            rows //= 2
            shape = (rows * maps, 2 * maps_below, span)
            weights[f"filters{layer}"] = uniform(rng, 2 * maps_below * span / 3, shape)
            weights[f"bias{layer}"] = np.zeros(rows * maps)
            maps_below = maps
        return weights | self.first_classifier(K_TOP * rows * maps_below, rng)

    def features(self, phrases: Phrases) -> Tensor:
        """(phrases, K_TOP × rows × maps). Inside, the phrases lie one after another."""
        x = self.embed("words", phrases.words())  # (positions, rows × maps)
        lengths = words = phrases.lengths.astype(np.int64)
        for layer, (span, _) in enumerate(LAYERS, 1):
            ks = np.maximum(K_TOP, -(-words * (len(LAYERS) - layer) // len(LAYERS)))
            folded = self._convolve_and_fold(x, lengths, self.weights[f"filters{layer}"])
            x = torch.tanh(k_max(folded, lengths + span - 1, ks) + self.weights[f"bias{layer}"])
            lengths = ks
        return x.view(len(phrases), -1)

    def _convolve_and_fold(self, x: Tensor, lengths: Sizes, filters: Tensor) -> Tensor:
        """Each phrase grows by span - 1. Folding adds two rows, so a pair of rows is one group."""
        _, group_size, span = filters.shape
        gaps = (span - 1) * np.arange(1, len(lengths) + 1)  # zeros before each phrase
        places = self.indices(np.arange(len(x)) + np.repeat(gaps, lengths))
        total = -(-(len(x) + gaps[-1] + span - 1) // _LENGTH_MULTIPLE) * _LENGTH_MULTIPLE
        padded = x.new_zeros(total, x.shape[1]).index_copy_(0, places, x)
        image = padded[None, None].permute(0, 3, 1, 2)  # channels last: the fastest layout
        folded = functional.conv2d(image, filters.unsqueeze(2), groups=x.shape[1] // group_size)
        return folded.permute(0, 2, 3, 1).flatten(0, 2)

    def training_batches(
        self, train: Treebank, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, Indices]]:
        phrases, labels = labelled_phrases(train, self.vocabulary)
        order = rng.permutation(len(phrases)).astype(np.int32)
        for start in range(0, len(order), self.settings.batch_size):
            batch = order[start : start + self.settings.batch_size]
            features = self.drop(self.features(phrases[batch]), self.settings.dropout, rng)
            yield self.classify(features), labels[batch]

    def probabilities(self, trees: Treebank) -> Floats:
        phrases, of_node = distinct_phrases(trees, self.vocabulary)
        result = np.empty((len(phrases), len(self.classes)), np.float32)
        with torch.no_grad(), denormals_flushed():
            for chunk in phrases.chunks(_WORDS_TO_PREDICT_AT_ONCE):
                logits = self.classify(self.features(phrases[chunk]))
                result[chunk] = logits.softmax(1).cpu().numpy()
        return result[of_node]
