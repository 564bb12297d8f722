"""The records in results/, and whether a run that was trained again matches its record."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar, cast

from sentitree.core.errors import InputError
from sentitree.core.store.files import atomic_file, file_sha256
from sentitree.core.store.keys import key_of
from sentitree.core.store.records import Record, is_record, record_path
from sentitree.experiment.planning.steps import Step
from sentitree.experiment.results import PRIVATE, RECORDS
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.metrics import Scores
from sentitree.nets.training.run_records import Answers, DataRecord, RunRecord
from sentitree.nets.training.stored import StoredModel

Kind = TypeVar("Kind", bound=Record)


@dataclass(frozen=True)
class Repetition:
    """A run that was trained again, beside its record."""

    run: Step
    matches: bool  # its answers on dev and test are the record's
    gaps: dict[str, float]  # in points of accuracy, such as {"test root": -0.27}


class CommittedRecords:
    def __init__(self, results: Path, scratch: Path, main_results: Path | None = None) -> None:
        """A study that extends the main one also reads the records in `main_results`."""
        self._shared = main_results / RECORDS if main_results else None
        self.folder, self.private_folder = results / RECORDS, results / PRIVATE / RECORDS
        self.faults: dict[Path, str] = {}  # why records that are there are not used
        self.comparisons: dict[Step, Repetition] = {}  # those made so far
        self._scratch, self._splits = scratch, cache(load_splits)

    def path(self, key: str, folder: Path | None = None) -> Path:
        own = record_path(folder or self.folder, key)
        if folder is None and self._shared and not own.exists():
            return record_path(self._shared, key)
        return own

    def is_shared(self, record: Path) -> bool:
        """Whether the main study has committed this very record, so that this one need not."""
        if self._shared is None or not (theirs := self._shared / record.name).is_file():
            return False
        return theirs.read_bytes() == record.read_bytes()

    def read(self, kind: type[Kind], key: str, folder: Path | None = None) -> Kind | None:
        if (path := self.path(key, folder)).exists():
            try:
                return cast(Kind, _read(kind, path, path.read_bytes()))
            except InputError as error:
                self.faults[path] = f"{error}, so it is not used"
        return None

    def find(self, kind: type[Record], key: str, folder: Path | None = None) -> Path | None:
        return self.path(key, folder) if self.read(kind, key, folder) else None

    def trees_for(self, trees: Step, sources: Iterable[Path], needs_reversed: bool) -> Path:
        """Their record will do where all that is read on them is on record."""
        record = self.read(DataRecord, trees.key)
        if record is None or not all(map(is_record, sources)):
            return trees.path
        lacks_reversed = any(gold.reversed is None for gold in record.gold.values())
        return trees.path if needs_reversed and lacks_reversed else self.path(trees.key)

    def was_taken_from(self, run: Step) -> bool:
        """Whether the store holds the very run that the record was made of."""
        record = self.read(RunRecord, run.key)
        return bool(record and run.is_done and file_sha256(run.output) == record.manifest_sha256)

    def compare(self, run: Step, record: RunRecord) -> Repetition:
        """The store has to hold the run and its trees."""
        if run not in self.comparisons:
            stored = StoredModel(run.path)
            gaps = {" ".join(of): gap for of, gap in gaps_from(record, stored.scores).items()}
            self.comparisons[run] = Repetition(run, self._matches(run, stored, record), gaps)
        return self.comparisons[run]

    def _matches(self, run: Step, stored: StoredModel, record: RunRecord) -> bool:
        """A match is remembered, since every plan after a reproduction asks for hundreds."""
        pair = map(file_sha256, (run.output, self.path(run.key)))
        if (mark := self._scratch / "matches" / key_of(*pair)).exists():
            return True
        splits = self._splits(run.arguments["trees"])
        predictions = {} if stored.best_epoch is None else stored.predictions()
        if {name: Answers.of(splits[name], p) for name, p in predictions.items()} != record.answers:
            return False
        with atomic_file(mark) as partial:
            partial.touch()
        return True


def gaps_from(record: RunRecord, scores: dict[str, Scores]) -> dict[tuple[str, str], float]:
    """By split and measure, how many points these scores lie above the record's."""
    return {
        (split, measure): found - expected
        for split in record.answers
        for measure in ("root", "all")
        if (expected := record.scores[split][measure]) is not None
        and (found := scores.get(split, {}).get(measure)) is not None
    }


@lru_cache(maxsize=4096)
def _read(kind: type[Record], path: Path, content: bytes) -> Record:
    """Once for each content: a pipeline plans again after every choice."""
    return kind.read(path)
