"""Weighing the candidates by what each said of the rows that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from sentitree.classify.fitting.candidates import Candidate, TrainingSet, calibrated_likelihood
from sentitree.classify.predict.calibration import fit_temperature, log_softmax
from sentitree.nets.models.base import Arrays
from sentitree.nets.training.class_scores import Integers, macro_f1

_PENALTY = 10  # on unequal weights; a few dev rows cannot overrule it, and many can
_FEW_ROWS = 400  # on dev: too few to find each weight's size, or to leave an encoder out
_LEAST_GAIN = 1  # in log-likelihood: Akaike's price of one parameter
_PRIOR_DISCOUNTS = (0, 0.25, 0.5, 0.75)  # the share of the classes' log prior that is left out


@dataclass(frozen=True)
class FittedBlend:
    state: Arrays  # of the Blend
    weights: Sequence[float]
    temperature: float
    gold: Integers  # of the dev rows that every candidate has answered
    dev_logits: NDArray[Any]  # the blend's
    likeliest_logits: NDArray[Any]  # those without the discount, which is chosen for macro-F1
    candidate_logits: Sequence[NDArray[Any]]


def blend(training: TrainingSet, candidates: Sequence[Candidate]) -> FittedBlend:
    """logits = (1 - discount) · log prior + Σ weight · (a candidate's logits - log prior)."""
    folds = min(len(training.folds), *(len(candidate.dev_logits) for candidate in candidates))
    gold = np.concatenate([training.labels[fold.dev] for fold in training.folds[:folds]])
    own = [np.concatenate(candidate.dev_logits[:folds]) for candidate in candidates]
    prior = training.log_prior
    evidence = np.array(own) - prior
    scales = np.ones(len(own))
    if len(gold) < _FEW_ROWS:
        # The weights will stay nearly equal, so the loudest candidate would have the most say.
        scales /= [fit_temperature(np.exp(log_softmax(logits)), gold) for logits in own]
    weights = scales * _likeliest_weights(scales[:, None, None] * evidence, prior, gold)
    summed = np.tensordot(weights, evidence, 1)
    discount = max(
        _PRIOR_DISCOUNTS, key=lambda s: macro_f1(gold, (summed + (1 - s) * prior).argmax(axis=1))
    )
    logits = summed + (1 - discount) * prior

    state = {"bias": (1 - discount) * prior}
    for weight, candidate in zip(weights, candidates, strict=True):
        state["bias"] = state["bias"] + weight * (candidate.bias - prior)
        for name, array in candidate.state.items():
            array = weight * array if name in candidate.scaled else array
            # The sources of word vectors stand side by side, and so do the weights of their means.
            state[name] = np.concatenate([state[name], array]) if name in state else array
    state = {name: array.astype(np.float32) for name, array in state.items()}
    temperature = fit_temperature(np.exp(log_softmax(logits)), gold)
    return FittedBlend(state, weights.tolist(), temperature, gold, logits, summed + prior, own)


def worth_keeping(
    training: TrainingSet, costly: Sequence[Candidate], others: Sequence[Candidate]
) -> list[int]:
    """Which of `costly` make the dev labels likelier than a weight does by chance.

    One stays, and on few rows all do.
    """

    def log_likelihood(kept: Sequence[int]) -> float:
        found = blend(training, [*(costly[at] for at in kept), *others])
        return len(found.gold) * np.log(calibrated_likelihood(found.likeliest_logits, found.gold))

    kept = list(range(len(costly)))
    if sum(len(fold.dev) for fold in training.folds) < _FEW_ROWS:
        return kept
    while len(kept) > 1:
        fewer = max(([at for at in kept if at != left] for left in kept), key=log_likelihood)
        if log_likelihood(kept) - log_likelihood(fewer) > _LEAST_GAIN:
            break
        kept = fewer
    return kept


def _likeliest_weights(evidence: NDArray[Any], prior: NDArray[Any], gold: Integers) -> NDArray[Any]:
    """`evidence` is (candidates, rows, classes). No weight is negative."""
    equal, rows = np.full(len(evidence), 1 / len(evidence)), np.arange(len(gold))

    def cost(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        scores = log_softmax(np.tensordot(weights, evidence, 1) + prior)
        errors = np.exp(scores)
        errors[rows, gold] -= 1
        value = _PENALTY * ((weights - equal) ** 2).sum() - scores[rows, gold].sum()
        return value, 2 * _PENALTY * (weights - equal) + np.tensordot(evidence, errors, 2)

    return minimize(cost, equal, jac=True, bounds=[(0, None)] * len(equal)).x
