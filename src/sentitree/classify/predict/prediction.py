"""What a model says of one text."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypedDict

from sentitree.classify.draw.alignment import align_words
from sentitree.classify.predict.deletion import Score, deciding_phrases
from sentitree.classify.predict.positivity import positivity_of
from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.inputs.trees.brackets import format_tree

TOP_COUNT = 3  # phrases or sentences, unless more are asked for


class Evidence(TypedDict):
    """A phrase, and its signed part in the logit of `label` minus that of `against()`."""

    text: str
    start: int | None  # characters of the row; None where that is a tree in brackets
    end: int | None
    label: str
    weight: float


@dataclass(frozen=True)
class Prediction:
    """What a model says of one text.

    A text without words, or in a script that the model does not know, has no label or tree.
    """

    text: str
    label: str | None  # the likeliest class
    probabilities: dict[str, float]  # of each class
    tree: str | None  # in brackets, with the likeliest class of every phrase

    _scored: ClassVar[ScoredTree | None] = None  # no field, as the fields are the JSON's keys

    @property
    def positivity(self) -> float | None:
        """The probability of positive against negative, for classes like those of `sentiment`."""
        return positivity_of(self._scored)

    def phrases(self, count: int = TOP_COUNT) -> list[str]:
        """The short phrases whose deletion costs the label most, the strongest first.

        The first call runs the model on up to seven shortened texts.
        """
        return self._phrases[: max(count, 0)]

    @cached_property
    def _phrases(self) -> list[str]:
        score: Score | None = vars(self).get("_score")  # as `prediction_of` left it
        return deciding_phrases([self._scored], score)[0] if score else []

    def sentences(self, count: int = TOP_COUNT) -> list[str]:
        """The sentences that speak most for the label, the strongest first."""
        return self._scored.sentences(count) if self._scored else []

    def evidence(self) -> list[Evidence]:
        """The whole text in phrases, from the strongest for the label to the strongest against.

        Their weights and `bias()` add up to the log-odds of the label over `against()`.
        """
        if (scored := self._scored) is None:
            return []
        text, places = align_words(scored.tree.words, self.text)
        found: list[Evidence] = []
        for (first, stop), weight in scored.evidence:
            start, end = places[first][0], places[stop - 1][1]
            found.append(
                Evidence(
                    text=text[start:end],
                    start=start if text == self.text else None,
                    end=end if text == self.text else None,
                    label=scored.classes[scored.label],
                    weight=round(weight, 6),
                )
            )
        return found

    def against(self) -> str | None:
        """The class that the weights are measured against."""
        return self._scored.classes[self._scored.against] if self._scored else None

    def bias(self) -> float:
        """The part of those log-odds that the model gives before it reads a word."""
        return round(self._scored.bias, 6) if self._scored else 0.0

    def _repr_html_(self) -> str | None:
        from sentitree.classify.draw.notebook import prediction_html

        if (scored := self._scored) is None:
            return None
        parts = scored.tree, scored.probabilities, scored.classes, scored.sentence_roots
        return str(prediction_html(scored.text, *parts, self.phrases()))


def prediction_of(text: str, scored: ScoredTree | None, score: Score | None = None) -> Prediction:
    """Its `phrases` need `score`, the model that gave `scored`."""
    if scored is None:
        return Prediction(text, None, {}, None)
    labels = [scored.classes[index] for index in scored.probabilities.argmax(axis=1).tolist()]
    root = [round(probability, 6) for probability in scored.probabilities[-1].tolist()]
    tree = format_tree(replace(scored.tree, labels=labels))
    shares = dict(zip(scored.classes, root, strict=True))
    prediction = Prediction(text, labels[-1], shares, tree)
    object.__setattr__(prediction, "_scored", scored)
    object.__setattr__(prediction, "_score", score)
    return prediction
