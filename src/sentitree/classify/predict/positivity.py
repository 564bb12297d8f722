"""One number for a row, where the classes run from "very negative" to "very positive"."""

from collections.abc import Sequence

from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.inputs.labels import SENTIMENT_NAMES


def has_positivity(classes: Sequence[str]) -> bool:
    return tuple(classes) == SENTIMENT_NAMES


def positivity_of(scored: ScoredTree | None) -> float | None:
    """The probability of the two positive classes, given that the row is not neutral."""
    if scored is None or not has_positivity(scored.classes):
        return None
    shares = scored.probabilities[-1].tolist()
    negative, positive = sum(shares[:2]), sum(shares[3:])
    return round(positive / (negative + positive), 6) if negative + positive else 0.5
