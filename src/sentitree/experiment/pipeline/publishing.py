"""Putting the current report and model into results/, under their plain names."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.files import atomic_file, remove_partials
from sentitree.core.store.folders import Folder
from sentitree.core.store.keys import KEY
from sentitree.experiment.pipeline.exporting import export_best_run, is_exported
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.running import job_lock
from sentitree.experiment.results import PRIVATE

_REPORT = "report"
_LEDGER = ".published"  # the names that we wrote, so that no file of the user's is touched
_OUR_NAME = re.compile(r"((tables|figures)/)?\w[\w.-]*")


def is_published(plan: Plan) -> bool:
    if not plan.report or not all(step.is_done for step in plan.wanted):
        return False
    report = Folder(plan.report.path, _REPORT)
    return is_exported(plan) and all(
        _ours(folder) == _removable(names) and not _outdated(folder, names, report)
        for folder, names in _parts(plan, report)
    )


def publish(plan: Plan) -> None:
    if not plan.report or not all(step.is_done for step in plan.wanted):
        raise InputError(
            "the store has no report for today's params.yaml, data and code. If they changed "
            "while the pipeline ran, run it again: finished work is kept"
        )
    with job_lock("publish"):
        report = Folder(plan.report.path, _REPORT)
        for name in report.names:  # all are checked before any is copied
            report.file(name)
        for folder, names in _parts(plan, report):
            _copy(report, names, folder)
        for name in ("tables", "figures"):  # DVC wants both, even where every run diverged
            (plan.results / name).mkdir(exist_ok=True)
        export_best_run(plan)
    for log in plan.logs.glob(f"{KEY}.log"):
        if log.stem not in plan.steps.by_key:
            log.unlink(missing_ok=True)
    note(f"The results are in {plan.results}: open {plan.results / 'report.html'}")


def publish_private(plan: Plan, stored: Path) -> None:
    """Only that part of a stored report which git ignores."""
    report = Folder(stored, _REPORT)
    with job_lock("publish"):
        _copy(report, _private_names(report), plan.results / PRIVATE)


def remove_private(plan: Plan) -> None:
    folder = plan.results / PRIVATE
    if ours := _ours(folder):
        for name in ours:
            (folder / name).unlink(missing_ok=True)
        _write_ledger(folder, set())


def _parts(plan: Plan, report: Folder) -> list[tuple[Path, dict[str, str]]]:
    """Each folder to write, with its files' names there and in the report.

    The private folder has a ledger of its own, since git ignores it.
    """
    private = _private_names(report)
    hidden = set(private.values())
    shared = {name for name in report.names if plan.committed.is_shared(report.path / name)}
    public = {name: name for name in report.names if name not in hidden and name not in shared}
    return [(plan.results, public), (plan.results / PRIVATE, private)]


def _private_names(report: Folder) -> dict[str, str]:
    hidden = (name for name in sorted(report.names) if name.startswith(f"{PRIVATE}/"))
    return {name.removeprefix(f"{PRIVATE}/"): name for name in hidden}


def _copy(report: Folder, names: dict[str, str], folder: Path) -> None:
    ours, listed, outdated = _ours(folder), _removable(names), _outdated(folder, names, report)
    if not (ours or names):
        return
    for name in (name for name in outdated if name in listed - ours and (folder / name).exists()):
        raise InputError(
            f"{folder / name} is not the pipeline's, which would write over it; move it away and "
            "run again. Finished work is kept"
        )
    _write_ledger(folder, ours | listed)
    for name in outdated:
        remove_partials(folder / name)
        with atomic_file(folder / name) as partial:
            shutil.copyfile(report.file(names[name]), partial)
    for name in ours - listed:
        (folder / name).unlink(missing_ok=True)
    _write_ledger(folder, listed)


def _removable(names: Iterable[str]) -> set[str]:
    """Not the records, which only `prune` removes, nor the .gitignore that covers them."""
    return set(filter(_OUR_NAME.fullmatch, names))


def _ours(folder: Path) -> set[str]:
    ledger = folder / _LEDGER
    return _removable(ledger.read_text(errors="replace").split()) if ledger.exists() else set()


def _write_ledger(folder: Path, names: set[str]) -> None:
    with atomic_file(folder / _LEDGER) as partial:
        partial.write_text("".join(f"{name}\n" for name in sorted(names)), newline="\n")


def _outdated(folder: Path, names: dict[str, str], report: Folder) -> list[str]:
    return [
        name
        for name, source in names.items()
        if not (folder / name).is_file()
        or (folder / name).read_bytes() != report.file(source).read_bytes()
    ]
