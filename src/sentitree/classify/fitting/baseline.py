"""What a few lines of scikit-learn would give: logistic regression on TF-IDF or on vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from sentitree.classify.draw.card import Card
from sentitree.classify.fitting.regression import (
    DENSE_STRENGTHS,
    MOST_CHARACTERS_FOR_LETTERS,
    Linear,
    Matrix,
    centre_and_spread,
    most_features,
    regressions,
)
from sentitree.classify.predict.calibration import fit_temperature, log_softmax
from sentitree.core.progress import Countdown
from sentitree.inputs.splitting import Fold
from sentitree.nets.training.class_scores import Integers, class_scores, f1_lead, macro_f1

TFIDF, MAJORITY = "TF-IDF + logistic regression", "majority class"
_TFIDF_STRENGTHS = (1, 10, 100)


class Baseline(NamedTuple):
    """Log-probabilities of the folds' dev rows, each held out, and of the test rows."""

    dev: NDArray[Any]
    test: NDArray[Any]

    def plus(self, other: "Baseline") -> "Baseline":
        return Baseline(log_softmax(self.dev + other.dev), log_softmax(self.test + other.test))

    def calibrated(self, dev_labels: Integers) -> NDArray[Any]:
        """The test rows' probabilities, under a temperature that is fitted as a model's is."""
        return np.exp(log_softmax(self.test / fit_temperature(np.exp(self.dev), dev_labels)))


def tfidf_baseline(
    texts: Sequence[str],
    labels: Integers,
    classes: int,
    folds: Sequence[Fold],
    test_texts: Sequence[str],
    final: Integers | slice = slice(None),
) -> tuple[Baseline, str]:
    """Its answers, and the settings that had the best macro-F1 on dev.

    At those, it learns from the rows `final`.
    """
    shared = {"sublinear_tf": True, "max_features": most_features(classes), "dtype": np.float32}
    kinds = {"words": TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|\S", **shared)}
    if sum(map(len, texts)) <= MOST_CHARACTERS_FOR_LETTERS:
        kinds["letters"] = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **shared)
    blocks = [kind.fit_transform(texts) for kind in kinds.values()]
    options = [sparse.hstack(blocks[: used + 1], "csr") for used in range(len(blocks))]
    best, model, dev, chosen = _tuned(options, _TFIDF_STRENGTHS, labels, classes, folds, final)
    test = sparse.hstack([kind.transform(test_texts) for kind in kinds.values()][: best + 1], "csr")
    used = " and ".join([*kinds][: best + 1])
    return Baseline(dev, log_softmax(model.logits(test))), f"{used}, {chosen}"


def mean_vector_baseline(
    means: NDArray[Any],
    labels: Integers,
    classes: int,
    folds: Sequence[Fold],
    test_means: NDArray[Any],
) -> tuple[Baseline, str]:
    """The same on the mean of each row's word vectors."""
    centre, spread = centre_and_spread(means)
    features = (means - centre) / spread
    _, model, dev, chosen = _tuned([features], DENSE_STRENGTHS, labels, classes, folds, slice(None))
    return Baseline(dev, log_softmax(model.logits((test_means - centre) / spread))), chosen


def _tuned(
    options: Sequence[Matrix],
    strengths: Sequence[float],
    labels: Integers,
    classes: int,
    folds: Sequence[Fold],
    final: Integers | slice,
) -> tuple[int, Linear, NDArray[Any], str]:
    """The feature matrix with the best macro-F1 on dev: its number, its model, that model's
    log-probabilities on dev, and its settings."""
    countdown = Countdown("baseline", 2 * len(options) * len(folds))
    gold = np.concatenate([labels[fold.dev] for fold in folds])
    logits = {}
    for (option, features), balanced in product(enumerate(options), (False, True)):
        answers = []
        for fold in folds:
            models = regressions(
                features[fold.train], labels[fold.train], classes, strengths, balanced
            )
            answers.append([model.logits(features[fold.dev]) for model in models])
            countdown.advance()
        for strength, own in zip(strengths, np.concatenate(answers, axis=1), strict=True):
            logits[option, balanced, strength] = own
    best = max(logits, key=lambda key: macro_f1(gold, logits[key].argmax(axis=1)))
    option, balanced, strength = best
    (model,) = regressions(options[option][final], labels[final], classes, [strength], balanced)
    setting = f"C = {strength}, class weights" if balanced else f"C = {strength}"
    return option, model, log_softmax(logits[best]), setting


def with_baselines(
    card: Card,
    gold: Integers,
    found: NDArray[Any],
    baselines: Mapping[str, NDArray[Any]],
    trained_on: Integers,
) -> Card:
    """`found` and `baselines` are probabilities of the card's rows. The majority class is added,
    from the training labels `trained_on`."""
    shares = np.bincount(trained_on, minlength=len(card.classes)) / len(trained_on)
    others = {**baselines, MAJORITY: np.tile(shares, (len(gold), 1))}
    scores = {name: class_scores(gold, own, card.classes) for name, own in others.items()}
    return replace(
        card, verdict=baseline_verdict(gold, found.argmax(axis=1), others), baselines=scores
    )


def baseline_verdict(gold: Integers, answers: Integers, baselines: dict[str, NDArray[Any]]) -> str:
    """Against the baseline that is strongest on these rows."""
    leads = {name: f1_lead(gold, answers, own.argmax(axis=1)) for name, own in baselines.items()}
    name = min(leads, key=lambda name: leads[name][0])
    lead, low, high = leads[name]
    if low <= 0 <= high:
        return (
            f"There is no clear difference between this model and the strongest baseline, {name}: "
            f"{lead:+.1f} points of macro-F1 [{low:+.1f}, {high:+.1f}]."
        )
    if high < 0:
        return (
            f"The baseline wins: {name} is {-lead:.1f} points of macro-F1 ahead of this model "
            f"[{-high:.1f}, {-low:.1f}]."
        )
    return (
        f"This model is {lead:.1f} points of macro-F1 ahead of the strongest baseline, {name} "
        f"[{low:.1f}, {high:.1f}]."
    )
