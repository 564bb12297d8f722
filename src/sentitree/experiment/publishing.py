"""Putting the current report and model into results/, under their plain names."""

import shutil
from pathlib import Path

from sentitree.errors import InputError
from sentitree.experiment.jobs import job_lock
from sentitree.experiment.logs import remove_old_logs
from sentitree.experiment.plan import Plan
from sentitree.experiment.steps import Step
from sentitree.progress import note
from sentitree.store.files import atomic_file, file_sha256, remove_partials
from sentitree.store.folders import MANIFEST, Folder, refuse_foreign_files, remove_folder
from sentitree.store.keys import key_of

_REPORT = "report"
_OWNED = ("tables", "figures")  # whatever else lies in these folders is removed


def steps_to_publish(plan: Plan) -> list[Step]:
    """Every run and report, and what the exported model is made of."""
    folders = ("parser", "vectors", "runs", "reports")
    return [step for folder in folders for step in plan.steps_in(folder)]


def is_published(plan: Plan) -> bool:
    if not plan.unfold() or not all(step.output.exists() for step in steps_to_publish(plan)):
        return False
    report = Folder(plan.report().path, _REPORT)
    return (
        not _leftovers(plan.results, report)
        and not _outdated(plan.results, report)
        and _text_of(_receipt_path(plan)) == _receipt(plan)
        and _text_of(_current_parser(plan)) == (plan.parser.key if plan.parser else None)
    )


def publish(plan: Plan) -> None:
    if not plan.unfold() or not plan.report().output.exists():
        raise InputError(
            "the store has no report for today's params.yaml, data and code. If they changed "
            "while the pipeline ran, run it again: finished work is kept"
        )
    with job_lock(plan, "publish"):
        _copy_report(Folder(plan.report().path, _REPORT), plan.results)
        _export_best_run(plan)
        with atomic_file(_receipt_path(plan)) as partial:
            partial.write_text(_receipt(plan))
    remove_old_logs(plan)
    note(f"The results are in {plan.results}: open {plan.results / 'report.html'}")


def _copy_report(report: Folder, results: Path) -> None:
    for name in report.names:  # all are checked before any is copied
        report.file(name)
    for folder in _OWNED:  # DVC wants both, even where every run diverged
        (results / folder).mkdir(parents=True, exist_ok=True)
    for name in _outdated(results, report):
        remove_partials(results / name)
        with atomic_file(results / name) as partial:
            shutil.copyfile(report.file(name), partial)
    for leftover in _leftovers(results, report):
        leftover.unlink()


def _export_best_run(plan: Plan) -> None:
    from sentitree.predict.export import export_model

    model = plan.results / "model"
    refuse_foreign_files(model, "model")
    remove_partials(model)
    if exported := plan.exported():
        export_model(exported, model, plan.parser.path if plan.parser else None)
    elif model.exists():
        remove_folder(model)
    if plan.parser:
        with atomic_file(_current_parser(plan)) as partial:
            partial.write_text(plan.parser.key)
    else:
        _current_parser(plan).unlink(missing_ok=True)


def _text_of(path: Path) -> str | None:
    return path.read_text(errors="replace") if path.exists() else None


def _outdated(results: Path, report: Folder) -> list[str]:
    return [
        name
        for name in report.names
        if not (results / name).is_file()
        or (results / name).read_bytes() != report.file(name).read_bytes()
    ]


def _leftovers(results: Path, report: Folder) -> list[Path]:
    files = (file for folder in _OWNED for file in (results / folder).glob("*"))
    return [f for f in files if f.is_file() and f.relative_to(results).as_posix() not in report]


def _current_parser(plan: Plan) -> Path:
    """Tells `sentitree export` which parser goes with the store's runs."""
    return plan.store / "parser" / "current"


def _receipt_path(plan: Plan) -> Path:
    return plan.store / "reports" / "published"


def _receipt(plan: Plan) -> str:
    """Ties the exported model to the report, whose key covers its run and its parser."""
    manifest = plan.results / "model" / MANIFEST
    return key_of(plan.report().key, file_sha256(manifest) if manifest.exists() else None)
