"""The Python interface: `sentitree.load(DIR).predict([...])`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from sentitree.predict.scoring import Prediction, RowScorer, prediction_of
from sentitree.reading.rows import Row, batched

__all__ = ["Prediction", "Predictor", "load"]


class Predictor:
    """A stored model, ready for text. `load` makes one."""

    def __init__(self, scorer: RowScorer) -> None:
        self._scorer = scorer

    @property
    def classes(self) -> tuple[str, ...]:
        return self._scorer.classes

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        """One prediction for each text, in order. A text is raw, or a tree in brackets."""
        if isinstance(texts, str | bytes):
            raise TypeError("predict takes a list of texts; write predict([text]) for one")
        return [
            prediction_of(row.text, scored, self.classes)
            for rows in batched(_rows(texts))
            for row, scored in zip(rows, self._scorer.score(rows), strict=True)
        ]


def load(path: str | os.PathLike[str], parser: str | os.PathLike[str] | None = None) -> Predictor:
    """Open a model folder. `parser`, a parser or a model that has one, replaces its own.

    Raises ValueError, here or from `predict`, for a damaged folder or bad input.
    """
    return Predictor(RowScorer(Path(path), None if parser is None else Path(parser)))


def _rows(texts: Iterable[str]) -> Iterator[Row]:
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"texts[{index}] is {text!r:.40}, not a string")
        yield Row(f"texts[{index}]", text)
