"""A stored choice among groups of runs."""

from collections.abc import Sequence
from pathlib import Path

from sentitree.store.files import write_json
from sentitree.store.folders import Folder, write_folder
from sentitree.store.records import is_record, key_in
from sentitree.training.metrics import Scores
from sentitree.training.records import RunRecord

_KIND, _FILE = "choice", "choice.json"


def choose_on_dev(groups: Sequence[Sequence[tuple[Path, str]]], output: Path) -> None:
    """A group lists runs, each with the measure that it is judged on. Ties go to the first."""
    scored = [
        {
            place: (key_in(run), dev["all" if dev[measure] is None else measure] or 0.0)
            for place, (run, measure) in enumerate(group)
            if (dev := _scores(run).get("dev"))
        }
        for group in groups
    ]
    winners = [max(group, key=lambda i: group[i][1], default=None) for group in scored]
    scores = dict(pair for group in scored for pair in group.values())
    with write_folder(output, _KIND) as folder:
        write_json(folder / _FILE, {"winners": winners, "dev_scores": scores})


def _scores(run: Path) -> dict[str, Scores]:
    if is_record(run):
        return RunRecord.read(run).scores
    return Folder(run, "model").json("model.json")["scores"]


def read_choice(path: Path) -> list[int | None]:
    """Each group's winner; None where all of its runs diverged at once."""
    return Folder(path, _KIND).json(_FILE)["winners"]


def read_scores(path: Path) -> dict[str, float]:
    return Folder(path, _KIND).json(_FILE)["dev_scores"]
