"""The card of a study's best run on the user's own data, with the baselines of `sentitree fit`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from sentitree.classify.draw.alignment import align_words
from sentitree.classify.draw.card import Card
from sentitree.classify.predict.calibration import fit_temperature, with_temperature
from sentitree.core.store.keys import key_of
from sentitree.core.store.records import Record
from sentitree.inputs.trees.treebank import NO_LABEL, Treebank
from sentitree.nets.training.class_scores import Integers

if TYPE_CHECKING:
    from sentitree.nets.training.stored import StoredModel


class CardRecord(Record):
    kind = "card"

    card: Card

    @staticmethod
    def key_for(run: str) -> str:
        return key_of("card", run)

    @classmethod
    def of(cls, run: "StoredModel", splits: Mapping[str, Treebank]) -> Self | None:
        """On test, or else on dev. None where a split has no labelled root."""
        from sentitree.classify.fitting.baseline import TFIDF, tfidf_baseline, with_baselines
        from sentitree.inputs.splitting import Fold

        split, classes = "test" if "test" in splits else "dev", run.classes
        (train, labels, _), (dev, dev_labels, dev_roots), (texts, gold, roots) = (
            _labelled(splits[name]) for name in ("train", "dev", split)
        )
        if not (train and dev and texts):
            return None
        fold = Fold(np.arange(len(train)), len(train) + np.arange(len(dev)))
        both = np.concatenate([labels, dev_labels])
        tfidf, chosen = tfidf_baseline(train + dev, both, len(classes), [fold], texts, fold.train)
        found = np.nan_to_num(run.predictions()[split][roots], nan=1 / len(classes))
        on_dev = np.nan_to_num(run.predictions()["dev"][dev_roots], nan=1 / len(classes))
        found = with_temperature(found, fit_temperature(on_dev, dev_labels))
        card = Card.of(f"The exported model on {split}", texts, gold, found, classes)
        notes = [
            f"The baseline was tuned on dev: {chosen}.",
            "The run and the baseline each have a temperature, fitted on dev.",
        ]
        baselines = {TFIDF: tfidf.calibrated(dev_labels)}
        card = replace(with_baselines(card, gold, found, baselines, labels), notes=notes)
        return cls(key=cls.key_for(run.path.name), card=card)

    def without_rows(self) -> Self:
        """The scores alone, which may be committed."""
        return self.model_copy(update={"card": self.card.without_rows()})


def _labelled(trees: Treebank) -> tuple[list[str], Integers, Integers]:
    """The texts whose root has a label, those labels, and those roots."""
    kept = np.flatnonzero(trees.label[trees.roots] != NO_LABEL)
    sentences, roots = trees.sentences(), trees.roots[kept]
    return (
        [align_words(sentences[at]).text for at in kept],
        trees.label[roots].astype(np.intp),
        roots,
    )
