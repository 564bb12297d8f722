"""Which parts of a study have records. Earlier releases left the others dormant."""

from collections.abc import Sequence
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.settings.models import ModelSettings
from sentitree.core.settings.params import Params, RerunKind
from sentitree.experiment.planning.committed_records import CommittedRecords
from sentitree.experiment.planning.inputs import Inputs
from sentitree.experiment.planning.runs import Runs
from sentitree.experiment.planning.search import Search, seeded
from sentitree.experiment.planning.steps import Steps
from sentitree.nets.training.run_records import DataRecord, RunRecord


class Recorded:
    """Keys need a study's files, so they are found only for a study that has any record."""

    def __init__(self, params: Params, preset: str | None) -> None:
        store, scratch, results = (
            Path(top, preset or "") for top in ("store", "scratch", "results")
        )
        steps = Steps(store, scratch)
        self._committed = CommittedRecords(results, scratch)
        self.inputs = Inputs(params, steps, self._committed, as_recorded=True)
        self._runs = Runs(params, self.inputs, steps, self._committed)
        self._has_any = has_records(preset)

    def has_reruns(self, kind: RerunKind) -> bool:
        if not self._has_any:
            return False
        try:
            trees = self.inputs.trees_for(kind).values()
        except InputError as error:
            raise _unknown(error) from None
        return any(self._committed.find(DataRecord, each.key) for each in trees)

    def has_controls(self, controls: Sequence[Search], grid: Sequence[Search]) -> bool:
        """Whether half of them have a record, leaving aside those that are points of the grid."""
        in_grid = {point for search in grid for point in search.candidates}
        own = [search for search in controls if search.candidates[0] not in in_grid]
        recorded = sum(self._has_run(search, search.candidates[0]) for search in own)
        return 2 * recorded >= max(len(own), 1)

    def seeds_of(self, search: Search, point: ModelSettings) -> int:
        """How many of its seeds have a record, from the first on."""
        for count, run in enumerate(seeded(point, search.seeds.seeds)):
            if not self._has_run(search, run):
                return count
        return search.seeds.seeds

    def _has_run(self, search: Search, run: ModelSettings) -> bool:
        if not self._has_any:
            return False
        try:
            key = self._runs.step(search, run).key
        except InputError as error:
            raise _unknown(error) from None
        return bool(self._committed.find(RunRecord, key))


def has_records(preset: str | None) -> bool:
    return any(Path("results", preset or "", "records").glob("*.json.gz"))


def _unknown(error: InputError) -> InputError:
    return InputError(f"{error}. Without that, it is not known which runs have records")
