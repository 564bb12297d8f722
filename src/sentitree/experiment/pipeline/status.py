"""What is done, running and left, and about how long the training takes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from statistics import fmean
from typing import Any

from sentitree.experiment import stages
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import is_running
from sentitree.experiment.planning.steps import Step
from sentitree.nets.training.run_records import RunRecord
from sentitree.nets.training.stored import StoredModel

_SHAPE = {"model", "depth", "width", "middle", "vector_dimensions"}
# A history holds the seconds of training alone. A job also starts Python, and scores its epochs.
_START_SECONDS, _WITH_SCORING = 3, 1.1
_RUNNING_SHOWN = 16


class Status:
    def __init__(self, config: Mapping[str, Any], cores: int) -> None:
        self._plan, self._cores = Plan.from_config(config, guess=True), cores
        self.left = [run for run in self._plan.runs.to_train if not run.is_done]
        self._recorded = {
            run: record.seconds
            for run in self._plan.runs.named
            if (record := self._plan.committed.read(RunRecord, run.key))
        }

    def lines(self) -> Iterator[str]:
        yield f"{'stage':<10}{'done':>6}{'running':>9}{'left':>6}"
        running: list[Step] = []
        for target, folder in stages.TARGETS.items():
            steps = self._plan.runs.named if target == "train" else self._plan.steps_in(folder)
            states = {step: self._state(step) for step in steps}
            running += [step for step, state in states.items() if state == "running"]
            if count := Counter(states.values()):
                yield f"{target:<10}{count['done']:>6}{count['running']:>9}{count['left']:>6}"
        yield ""
        for step in running[:_RUNNING_SHOWN]:
            yield f"Running: {step.stage.verb} {step.label}"
        if len(running) > _RUNNING_SHOWN:
            yield f"Running: {len(running) - _RUNNING_SHOWN} more"
        yield self.summary()

    def summary(self) -> str:
        if not self.left:
            return "No run is left to train."
        known = [seconds for seconds in self.expected_seconds().values() if seconds is not None]
        text = f"{_count(len(self.left), 'run')} to train"
        if known:
            seconds = max(sum(known) / self._cores, *known)
            text += f": about {duration(seconds)} on {_count(self._cores, 'core')}"
        if unknown := len(self.left) - len(known):
            which = f", and {unknown:,} of them" if known else ", which will"
            text += f"{which} take an unknown time, as no run of their shape is known yet"
        recorded = sum(run in self._recorded for run in self.left)
        if recorded and self._plan.params.records == "train":
            reuse = "`--config records=reuse`" if self._plan.preset else "`dvc repro`"
            text += (
                f". This is a reproduction. To take {recorded:,} of them from their records "
                f"instead, use {reuse}"
            )
            if recorded == len(self.left):
                text += ", which takes minutes"
        return f"{text}."

    def expected_seconds(self) -> dict[Step, float | None]:
        """By a run's record, else by its other seeds, else by the runs of its shape.

        Recorded seconds are scaled by how the runs finished here compare with their records.
        """
        finished = {
            run: sum(epoch.train_seconds for epoch in StoredModel(run.path).history())
            for run in self._plan.runs.named
            if run.is_done
        }
        both = finished.keys() & self._recorded
        theirs = sum(self._recorded[run] for run in both)
        scale = sum(finished[run] for run in both) / theirs if theirs else 1
        known: dict[Hashable, list[float]] = defaultdict(list)
        for run, seconds in ({r: s * scale for r, s in self._recorded.items()} | finished).items():
            for group in _groups(run):
                known[group].append(_START_SECONDS + _WITH_SCORING * seconds)
        return {
            run: next((fmean(known[group]) for group in _groups(run) if group in known), None)
            for run in self.left
        }

    def _state(self, step: Step) -> str:
        if step.is_done or (step.stage is stages.TRAIN and step not in self._plan.runs.to_train):
            return "done"
        return "running" if is_running(step.key) else "left"


def _groups(run: Step) -> list[Hashable]:
    settings = run.arguments["settings"]
    return [
        run,
        *map(repr, (settings.model_dump(exclude={"seed"}), settings.model_dump(include=_SHAPE))),
    ]


def duration(seconds: float) -> str:
    """To about the precision that an estimate has."""
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    for unit, length, most in (("min", 60, 90), ("hours", 3600, 48)):
        if seconds < most * length:
            return f"{_rounded(seconds / length)} {unit}"
    return f"{_rounded(seconds / 86_400)} days"


def _rounded(number: float) -> str:
    return f"{round(number, 1):g}" if number < 10 else f"{number:,.0f}"


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
