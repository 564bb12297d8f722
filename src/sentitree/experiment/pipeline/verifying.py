"""Training recorded runs again, and comparing them with their records."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.records import SUFFIX
from sentitree.experiment.planning.committed_records import gaps_from
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import make
from sentitree.experiment.planning.steps import Step
from sentitree.experiment.results import RECORDS
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.machine import same_kind_of_machine
from sentitree.nets.training.run_records import RunRecord
from sentitree.nets.training.stored import StoredModel

# How far another machine's run may lie from the record, in points. See docs/guides/pipeline.md.
BAND = {"root": 4.0, "all": 2.0}


@dataclass(frozen=True)
class Verdict:
    run: Step
    agrees: bool
    text: str


def published_preset() -> str | None:
    """The main study where it has records, and else the quick preset."""
    for preset in (None, "quick"):
        if any(Path("results", preset or "", RECORDS).glob(f"*{SUFFIX}")):
            return preset
    raise InputError(
        f"there are no records in results/{RECORDS}; run the pipeline, or name a --preset"
    )


def verify_runs(preset: str | None, count: int) -> Iterator[Verdict]:
    """They train from the start, and leave the store's runs alone."""
    plan = Plan.from_config({"preset": preset, "records": "reuse"})
    recorded = [
        (step, record)
        for step in plan.runs.named
        if (record := plan.committed.read(RunRecord, step.key))
    ]
    for warning in plan.warnings:
        note(f"warning: {warning}")
    if not recorded:
        raise InputError(
            f"no record in {plan.committed.folder} has the key of a run of today's settings, data "
            "and code; undo your changes to those, or run the pipeline"
        )
    recorded = _one_of_each_model_in_turn(recorded)
    note(
        f"Training {len(recorded[:count])} of the {len(recorded):,} runs in {plan.committed.folder}"
    )
    for step, record in recorded[:count]:
        yield Verdict(step, *compare(record, _retrained(step)))


def _one_of_each_model_in_turn(
    recorded: list[tuple[Step, RunRecord]],
) -> list[tuple[Step, RunRecord]]:
    """The cheapest first. Three seeds of one model would all check the same code."""
    turns: dict[str, Iterator[int]] = defaultdict(itertools.count)
    by_cost = sorted(recorded, key=lambda pair: pair[1].seconds)
    return sorted(by_cost, key=lambda pair: next(turns[pair[1].settings.model]))


def _retrained(step: Step) -> RunRecord:
    for needed in step.needs:
        make(needed)
    with TemporaryDirectory(prefix="sentitree-") as work:
        path = Path(work, step.key)
        replace(step, path=path, arguments=step.arguments | {"scratch": Path(work)}).run()
        stored = StoredModel(path, step.arguments["plugins"])
        return RunRecord.of(stored, load_splits(step.arguments["trees"]))


def compare(record: RunRecord, again: RunRecord) -> tuple[bool, str]:
    """Whether they agree, and how."""
    if _outcome(record) == _outcome(again):
        return True, "identical: every epoch's scores, and the answers on every sentence"
    gaps = gaps_from(record, again.scores)
    listed = ", ".join(f"{split} {measure} {gap:+.2f}" for (split, measure), gap in gaps.items())
    if same_kind_of_machine(record.machine, again.machine) and again.machine["device"] == "cpu":
        return False, f"differs, on the same kind of machine: {listed or again.status}"
    if not gaps:
        agrees = not record.scores and not again.scores
        return agrees, "diverged in its first epoch, " + (
            "as recorded" if agrees else "in one of the two"
        )
    band = " and ".join(f"{points:g} {measure}" for measure, points in BAND.items())
    agrees = all(abs(gap) <= BAND[measure] for (_, measure), gap in gaps.items())
    side = "within" if agrees else "differs, outside"
    return agrees, f"{side} the band for another kind of machine ({band} points): {listed}"


def _outcome(record: RunRecord) -> tuple[object, ...]:
    history = [replace(epoch, train_seconds=0) for epoch in record.history]
    return (
        record.status,
        record.best_epoch,
        record.parameters,
        record.scores,
        record.answers,
        history,
    )
