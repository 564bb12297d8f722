"""A correction to the reader retrains only on files that it reads differently.

Where they are read alike, their trees keep an earlier revision's key, and so do all runs on them.
"""

from collections.abc import Callable

from sentitree.core.store.revisions import earlier_revisions, is_locked
from sentitree.experiment.planning.committed_records import CommittedRecords
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.experiment.planning.untouched_files import is_untouched
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.run_records import DataRecord, checksum_of


class EarlierTrees:
    def __init__(
        self,
        today: Step,
        steps: Steps,
        committed: CommittedRecords,
        trained_on: Callable[[Step], list[Step]],
    ) -> None:
        """`today` reads the files. `trained_on` gives the sets that a study makes of some trees,
        the largest first. Those have the records."""
        self._today, self._steps = today, steps
        self._committed, self._trained_on = committed, trained_on
        self._unit = today.stage.unit_for(today.arguments)
        self.is_waiting = False  # the answer is certain only once today's sets are in the store

    def read_alike(self) -> str | None:
        """The revision whose trees stay in use."""
        if self._records(self._today):
            return None
        return next(filter(self._is_alike, earlier_revisions(self._unit)), None)

    def last_recorded(self) -> str | None:
        """The revision whose trees the study last had, however the files are read today."""
        if self._records(self._today):
            return None
        revisions = reversed(earlier_revisions(self._unit))
        return next((r for r in revisions if self._records(self._under(r))), None)

    def _is_alike(self, revision: str) -> bool:
        today, earlier = self._today, self._under(revision)
        if earlier.is_done and today.is_done:
            return earlier.output.read_bytes() == today.output.read_bytes()
        # Trees that the store lacks are made under the earlier key, which only locked code may do.
        records = self._records(earlier) if is_locked(self._unit) else []
        if records and is_untouched(revision, today, records[0], self._steps.scratch):
            return True
        if earlier.is_done:
            self.is_waiting = True
            return True
        return bool(records) and self._have_todays_checksums(records)

    def _have_todays_checksums(self, records: list[DataRecord]) -> bool:
        if not all(record.trees_sha256 for record in records):
            return False
        for trees, record in zip(self._trained_on(self._today), records, strict=True):
            if not trees.is_done:
                self.is_waiting = True
                break
            if checksum_of(load_splits(trees.path)) != record.trees_sha256:
                return False
        return True

    def _under(self, revision: str) -> Step:
        return self._steps.under(revision, self._today)

    def _records(self, given: Step) -> list[DataRecord]:
        """None, unless each set has one."""
        found = [self._committed.read(DataRecord, each.key) for each in self._trained_on(given)]
        return list(filter(None, found)) if all(found) else []
