"""About how long a run will take, from the runs of its model that have been timed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from sentitree.core.store.keys import KEY
from sentitree.core.store.records import SUFFIX, key_in
from sentitree.core.store.revisions import keyed_values
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.steps import Step
from sentitree.experiment.results import RECORDS
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.loop import Epoch
from sentitree.nets.training.run_records import DataRecord, RunRecord
from sentitree.nets.training.stored import StoredModel

# A history holds the seconds of training alone. A job also starts Python, and scores its epochs.
_START_SECONDS, _WITH_SCORING = 3, 1.1
# An epoch's cost grows with these powers. The width's lies between that of reading words, and
# that of composing them.
_POWERS = {"depth": 1, "width": 1.3}
Settings = dict[str, Any]


class Timing(NamedTuple):
    settings: Settings
    epoch_seconds: float
    epochs: int
    dev_sentences: int  # stands for the size of the data, as a run's record gives no other

    @classmethod
    def of(cls, settings: Settings, history: Sequence[Epoch], dev_sentences: int) -> "Timing":
        seconds = median(epoch.train_seconds for epoch in history)
        return cls(settings, seconds, len(history), dev_sentences)


def expected_seconds(plan: Plan, runs: Iterable[Step]) -> dict[Step, float | None]:
    """None where no run of that model has been timed, or the size of the data is not known yet."""
    if not (dev_sentences := _dev_sentences(plan)):
        return dict.fromkeys(runs)
    recorded, finished = dict(_recorded(plan)), dict(_finished(plan, dev_sentences))
    # Recorded times are scaled by how the runs finished here compare with their records.
    both = finished.keys() & recorded.keys()
    theirs = sum(recorded[key].epoch_seconds for key in both)
    speed = sum(finished[key].epoch_seconds for key in both) / theirs if theirs else 1
    timings = {k: t._replace(epoch_seconds=speed * t.epoch_seconds) for k, t in recorded.items()}
    timings |= finished
    by_model: dict[str, list[Timing]] = defaultdict(list)
    for timing in timings.values():
        by_model[timing.settings["model"]].append(timing)

    def expected(run: Step) -> float | None:
        settings = keyed_values(run.arguments["settings"])
        if own := timings.get(run.key):
            seconds = own.epoch_seconds * own.epochs
        elif known := by_model[settings["model"]]:
            trees = plan.steps.by_key[run.arguments["trees"].name]
            share = trees.arguments.get("fraction", 1)
            seconds = share * _training_seconds(settings, known, dev_sentences)
        else:
            return None
        return _START_SECONDS + _WITH_SCORING * seconds

    return {run: expected(run) for run in runs}


def _training_seconds(settings: Settings, known: list[Timing], dev_sentences: int) -> float:
    """By the timed runs of the nearest shape. Those with its dropout rate stop at a like epoch."""

    def growth(timing: Timing) -> list[float]:
        return [
            power * math.log(settings[name] / timing.settings[name])
            for name, power in _POWERS.items()
            if _are_sizes(settings.get(name), timing.settings.get(name))
        ]

    distances = [sum(map(abs, growth(timing))) for timing in known]
    least = min(distances)
    nearest = [timing for timing, own in zip(known, distances, strict=True) if own == least]
    an_epoch = median(
        each.epoch_seconds * math.exp(sum(growth(each))) * dev_sentences / each.dev_sentences
        for each in nearest
    )
    alike = [each for each in nearest if each.settings.get("dropout") == settings.get("dropout")]
    return an_epoch * median(_epochs(settings, each) for each in alike or nearest)


def _are_sizes(*values: Any) -> bool:
    """A plug-in's settings may hold anything under these names."""
    return all(isinstance(value, int | float) and value > 0 for value in values)


def _epochs(settings: Settings, timing: Timing) -> int:
    """Patience ends a run that many epochs after its best."""
    if settings["patience"] is None:
        return settings["epochs"]
    best = timing.epochs
    if timing.epochs < timing.settings["epochs"]:
        best -= timing.settings["patience"] or 0
    return min(settings["epochs"], max(best, 1) + settings["patience"])


def _dev_sentences(plan: Plan) -> int | None:
    trees = plan.inputs.trees
    if record := plan.committed.read(DataRecord, trees.key):
        return record.sentences["dev"]
    return _stored_dev_sentences(trees.path.resolve()) if trees.is_done else None


@cache
def _stored_dev_sentences(trees: Path) -> int:
    return len(load_splits(trees)["dev"])


def _recorded(plan: Plan) -> Iterator[tuple[str, Timing]]:
    """Of this study and the main one, whether or not today's settings still name them."""
    for folder in dict.fromkeys([Path("results", RECORDS), plan.committed.folder]):
        for key in map(key_in, folder.glob(KEY + SUFFIX)):
            if (record := plan.committed.read(RunRecord, key, folder)) and record.answers:
                settings, dev = record.settings.model_dump(), record.answers["dev"]
                yield key, Timing.of(settings, record.history, len(dev.root))


def _finished(plan: Plan, dev_sentences: int) -> Iterator[tuple[str, Timing]]:
    for run in plan.runs.named:
        if run.is_done:
            settings = keyed_values(run.arguments["settings"])
            yield run.key, Timing.of(settings, StoredModel(run.path).history(), dev_sentences)
