"""The training rows whose labels look wrong to models that have not seen them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, get_type_hints

import numpy as np

from sentitree.classify.fitting.blending import blend
from sentitree.classify.fitting.candidates import Candidate, TrainingSet
from sentitree.classify.fitting.table import SplitTable
from sentitree.classify.predict.calibration import fit_temperature, log_softmax
from sentitree.classify.predict.table_files import csv_table


class Doubt(NamedTuple):
    line: int
    id: str
    text: str
    label: str
    prediction: str
    p_label: float
    p_prediction: float


def doubtful_labels(
    table: SplitTable, training: TrainingSet, candidates: Sequence[Candidate]
) -> list[Doubt]:
    """Every training row, from the least likely label on.

    Its answer is the blend of those candidates that have answered every row out of fold.
    """
    folds = [*training.folds, *training.spare_folds]
    complete = [own for own in candidates if len(own.dev_logits) == len(folds)]
    blending = blend(replace(training, folds=folds), complete)
    logits = blending.likeliest_logits  # those tuned for macro-F1 would excuse rare labels
    temperature = fit_temperature(np.exp(log_softmax(logits)), blending.gold)
    shares = np.exp(log_softmax(logits / temperature))
    rows = (table.train[at] for fold in folds for at in fold.dev.tolist())
    doubts = [
        Doubt(
            row.line,
            row.id or "",
            row.text,
            row.label,
            table.classes[own.argmax()],
            float(own[label]),
            float(own.max()),
        )
        for row, own, label in zip(rows, shares, blending.gold.tolist(), strict=True)
    ]
    return sorted(doubts, key=lambda doubt: doubt.p_label)


def write_doubts(path: Path, doubts: Sequence[Doubt]) -> None:
    with csv_table(path, list(get_type_hints(Doubt).items()), quiet=True) as write:
        for doubt in doubts:
            write(doubt)
