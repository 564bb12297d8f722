"""What the tables need of runs and of their data, without weights or sentences."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from sentitree.core.store.files import file_sha256
from sentitree.core.store.folders import MANIFEST
from sentitree.core.store.keys import key_of
from sentitree.core.store.records import Record
from sentitree.core.store.revisions import keyed_values
from sentitree.inputs.trees.tree import LEAF
from sentitree.inputs.trees.treebank import NO_LABEL, Floats, Treebank
from sentitree.nets.training.loop import Epoch
from sentitree.nets.training.metrics import Scores, polar_roots, score, tallies

if TYPE_CHECKING:
    from sentitree.nets.training.stored import StoredModel

LENGTH_STARTS = (1, 2, 3, 5, 9, 13, 17, 25, 33)  # of the bands of phrase length, in words
_NO_ANSWER = -2  # where the probabilities are not finite
_MOST_PROBABILITIES = 1_000_000  # of a split; beyond that a record would not stay small
Splits = Mapping[str, Treebank]


class Gold(BaseModel):
    """The labels of a held-out split."""

    root: list[int]  # each sentence's class, or NO_LABEL
    nodes: list[int]  # each sentence's labelled nodes
    by_length: list[int]  # the labelled phrases in each band
    # The places of the sentences that the measure `reversed` counts. Earlier records lack them.
    reversed: list[int] | None = None


class DataRecord(Record):
    kind = "data"

    classes: tuple[str, ...]
    sentences: dict[str, int]  # by split
    gold: dict[str, Gold]  # of dev, and of test where there is one
    trees_sha256: str | None = None  # of all splits; earlier records lack it

    @classmethod
    def of(cls, key: str, splits: Splits) -> Self:
        gold = {
            name: Gold(
                root=bank.label[bank.roots].tolist(),
                nodes=_by_sentence(bank, bank.label != NO_LABEL),
                by_length=_by_length(bank, bank.label != NO_LABEL),
                reversed=_reversed_sentences(bank),
            )
            for name, bank in splits.items()
            if name != "train"
        }
        sentences = {name: len(bank) for name, bank in splits.items()}
        return cls(
            key=key,
            classes=tuple(splits["train"].classes),
            sentences=sentences,
            gold=gold,
            trees_sha256=checksum_of(splits),
        )


def checksum_of(splits: Splits) -> str:
    digests = (f"{name} {bank.digest()}" for name, bank in sorted(splits.items()))
    return hashlib.sha256("\n".join(digests).encode()).hexdigest()


class Answers(BaseModel):
    """What a model said of a held-out split."""

    root: list[int]  # each sentence's likeliest class
    binary: list[int]  # 1 where its polarity was right
    nodes: list[int]  # each sentence's right nodes
    by_length: list[int]  # the right phrases in each band

    @classmethod
    def of(cls, bank: Treebank, probabilities: Floats) -> Self:
        answered = np.isfinite(probabilities.sum(axis=1))
        likeliest = np.where(answered, probabilities.argmax(axis=1), _NO_ANSWER)
        return cls(
            root=likeliest[bank.roots].tolist(),
            binary=tallies(bank, probabilities)["binary"][0].tolist(),
            nodes=_by_sentence(bank, likeliest == bank.label),
            by_length=_by_length(bank, likeliest == bank.label),
        )

    def tallies(self, data: DataRecord, split: str) -> dict[str, NDArray[np.int64]]:
        """As `metrics.tallies` gave them."""
        gold = data.gold[split]
        roots = np.array(gold.root)
        counts = {
            "root": (roots == self.root, roots != NO_LABEL),
            "binary": (self.binary, polar_roots(roots, data.classes)),
            "all": (self.nodes, gold.nodes),
        }
        return {measure: np.array(pair, np.int64) for measure, pair in counts.items()}


class RecordedSettings(BaseModel):
    """A run's settings as they were written, so that reading them takes no plug-in."""

    model_config = ConfigDict(frozen=True, extra="allow")

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class RunRecord(Record):
    kind = "run"

    settings: RecordedSettings
    parameters: int
    status: Literal["finished", "diverged"]
    best_epoch: int | None
    scores: dict[str, Scores]  # by split; empty without a best epoch, as `answers` is
    history: list[Epoch]  # rounded as the tables print it
    machine: dict[str, str]
    answers: dict[str, Answers]
    manifest_sha256: str  # of the stored run that it was taken from
    # By split, (sentences, classes): the roots' probabilities. Earlier records lack them.
    root_thousandths: dict[str, list[list[int]]] = Field(default={})

    @classmethod
    def of(cls, run: "StoredModel", splits: Splits) -> Self:
        predictions = {} if run.best_epoch is None else run.predictions()
        fields: dict[str, Any] = {
            "key": run.path.name,
            "settings": keyed_values(run.settings),
            "history": list(map(_rounded, run.history())),
            "machine": run.machine(),
            "answers": {
                name: Answers.of(splits[name], p) for name, p in sorted(predictions.items())
            },
            "manifest_sha256": file_sha256(run.path / MANIFEST),
            "root_thousandths": {
                name: np.rint(1000 * np.nan_to_num(roots, posinf=0)).astype(int).tolist()
                for name, p in sorted(predictions.items())
                if (roots := p[splits[name].roots]).size <= _MOST_PROBABILITIES
            },
        }
        own = ("parameters", "status", "best_epoch", "scores")
        return cls(**fields, **{name: getattr(run, name) for name in own})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        scored = {"dev"} <= set(self.answers) <= set(self.scores)
        if not self.history or scored != (self.best_epoch is not None):
            raise ValueError("a part is missing")
        return self

    @property
    def seconds(self) -> float:
        return sum(epoch.train_seconds for epoch in self.history)


class EnsembleRecord(Record):
    """The mean of several runs' probabilities."""

    kind = "ensemble"

    runs: list[str]
    scores: dict[str, Scores]
    answers: dict[str, Answers]

    @staticmethod
    def key_for(runs: Sequence[str]) -> str:
        return key_of("ensemble", runs)

    @classmethod
    def of(cls, runs: Sequence["StoredModel"], splits: Splits) -> Self | None:
        """None with fewer than two runs that have weights."""
        scored = [run for run in runs if run.best_epoch is not None]
        if len(scored) < 2:
            return None
        totals: dict[str, Any] = {}
        for run in scored:
            for split, probabilities in sorted(run.predictions().items()):
                totals[split] = totals.get(split, 0) + probabilities.astype(np.float64)
        means = {split: total / len(scored) for split, total in totals.items()}
        return cls(
            key=cls.key_for([run.path.name for run in runs]),
            runs=[run.path.name for run in scored],
            scores={split: score(splits[split], mean) for split, mean in means.items()},
            answers={split: Answers.of(splits[split], mean) for split, mean in means.items()},
        )


def _reversed_sentences(bank: Treebank) -> list[int]:
    """Those that are not neutral, and whose words' labels, as -2 to 2, add up to the other sign."""
    gold, is_counted = bank.label[bank.roots], (bank.left == LEAF) & (bank.label != NO_LABEL)
    of_words = np.add.reduceat(np.where(is_counted, bank.label - 2, 0), bank.offsets[:-1])
    return np.flatnonzero(polar_roots(gold, bank.classes) & (of_words * (gold - 2) < 0)).tolist()


def _by_sentence(bank: Treebank, counted: NDArray[np.bool_]) -> list[int]:
    return np.add.reduceat(counted.astype(np.int64), bank.offsets[:-1]).tolist()


def _by_length(bank: Treebank, counted: NDArray[np.bool_]) -> list[int]:
    starts, ends = bank.spans[counted].T
    bands = np.searchsorted(LENGTH_STARTS, ends - starts, side="right") - 1
    return np.bincount(bands, minlength=len(LENGTH_STARTS)).tolist()


def _rounded(epoch: Epoch) -> Epoch:
    places = {"train_seconds": 4, "loss": 4, "dev_root": 2, "dev_all": 2}
    values = {name: getattr(epoch, name) for name in places}
    return replace(epoch, **{k: round(v, places[k]) for k, v in values.items() if v is not None})
