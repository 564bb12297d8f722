"""What is done, running and left, and about how long the training takes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sentitree.core.wording import counted
from sentitree.experiment import stages
from sentitree.experiment.pipeline.estimate import expected_seconds
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import is_running
from sentitree.experiment.planning.steps import Step, undone_with_needs
from sentitree.nets.training.run_records import RunRecord

_MODELS_SHOWN = 12
_RUNNING_SHOWN = 16


class Status:
    def __init__(self, config: Mapping[str, Any], cores: int) -> None:
        self._plan, self._cores = Plan.from_config(config, guess=True), cores
        self.left = [run for run in self._plan.runs.to_train if not run.is_done]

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
        """How many runs are left, of which models, and about how long they take."""
        if not self.left:
            return "No run is left to train."
        sentences = [f"{counted(len(self.left), 'run')} to train{self._time()}", self._models()]
        before = [f"fetches {step.label}" for step in self._undone("downloads")]
        before += ["trains the parser" for _ in self._undone("parser")]
        if before:
            sentences.append(f"Beyond that time, it {', '.join(before)}")
        committed = self._plan.committed
        recorded = sum(bool(committed.read(RunRecord, run.key)) for run in self.left)
        if recorded and self._plan.params.records == "train":
            reuse = "`--config records=reuse`" if self._plan.preset else "`dvc repro`"
            sentences.append(
                f"This is a reproduction. To take {recorded:,} of the runs from their records "
                f"instead, use {reuse}"
            )
        return " ".join(f"{sentence}." for sentence in sentences)

    def expected_seconds(self) -> dict[Step, float | None]:
        return expected_seconds(self._plan, self.left)

    def _time(self) -> str:
        known = [seconds for seconds in self.expected_seconds().values() if seconds is not None]
        why = "take an unknown time, as no such model has been timed on these data"
        if not known:
            return f", which will {why}"
        seconds = max(sum(known) / self._cores, *known)
        text = f": about {duration(seconds)} on {counted(self._cores, 'core')}"
        if unknown := len(self.left) - len(known):
            text += f", and {unknown:,} of them {why}"
        return text

    def _models(self) -> str:
        searches = self._plan.declaration.searches
        name_of = {
            self._plan.runs.step_of(listed.record): searches[listed.entry].name
            for listed in reversed(self._plan.listing.runs)  # a shared run counts for the first
        }
        counts = Counter(name_of[run] for run in self.left if run in name_of)
        parts = [f"{count:,} of {name}" for name, count in counts.most_common(_MODELS_SHOWN)]
        if rest := len(self.left) - sum(count for _, count in counts.most_common(_MODELS_SHOWN)):
            parts.append(f"{rest:,} of others")
        return f"By model: {', '.join(parts)}"

    def _undone(self, folder: str) -> list[Step]:
        return [s for s in undone_with_needs(self._plan.wanted) if s.stage.folder == folder]

    def _state(self, step: Step) -> str:
        if step.is_done or (step.stage is stages.TRAIN and step not in self._plan.runs.to_train):
            return "done"
        return "running" if is_running(step.key) else "left"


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
