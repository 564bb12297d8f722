"""A stored choice among groups of runs."""

from collections.abc import Sequence
from pathlib import Path

from sentitree.store.files import write_json
from sentitree.store.folders import Folder, write_folder

_KIND, _FILE = "choice", "choice.json"


def choose_on_dev(groups: Sequence[Sequence[tuple[Path, str]]], output: Path) -> None:
    """A group lists runs, each with the measure that it is judged on. Ties go to the first."""
    scored = [
        {
            place: (run.name, dev["all" if dev[measure] is None else measure])
            for place, (run, measure) in enumerate(group)
            if (dev := Folder(run, "model").json("model.json")["scores"].get("dev"))
        }
        for group in groups
    ]
    winners = [max(group, key=lambda i: group[i][1], default=None) for group in scored]
    scores = dict(pair for group in scored for pair in group.values())
    with write_folder(output, _KIND) as folder:
        write_json(folder / _FILE, {"winners": winners, "dev_scores": scores})


def read_choice(path: Path) -> list[int | None]:
    """Each group's winner; None where all of its runs diverged at once."""
    return Folder(path, _KIND).json(_FILE)["winners"]


def read_scores(path: Path) -> dict[str, float]:
    return Folder(path, _KIND).json(_FILE)["dev_scores"]
