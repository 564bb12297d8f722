"""results/model: the best run on dev, or a note where only its record is at hand."""

from pathlib import Path

from sentitree.core.progress import note
from sentitree.core.store.files import atomic_file, file_sha256, remove_partials
from sentitree.core.store.folders import MANIFEST, refuse_foreign_files, remove_folder
from sentitree.core.store.keys import code_key, key_of
from sentitree.experiment.pipeline.dvc_pointers import pointer_of
from sentitree.experiment.planning.plan import Plan

NOTE = "README.md"
NOTE_TEXT = """\
There are no weights here, because these runs were taken from their records.

`snakemake model` trains the best run, and exports it to results/model.
For a preset, add `--config preset=NAME`. Where a DVC remote has the weights, use `dvc pull`.
"""


def export_best_run(plan: Plan) -> None:
    from sentitree.classify.predict.export import export_model

    model, parser = plan.results / "model", plan.inputs.parser
    remove_note(model)
    refuse_foreign_files(model, "model")
    remove_partials(model)
    if plan.exported:
        export_model(
            plan.exported.path,
            model,
            parser.path if parser else None,
            calibrate=plan.params.calibrate,
        )
    else:
        _leave_without_weights(model)
    if _owns_store(plan):
        _name_current_parser(plan)
    with atomic_file(_receipt_path(plan)) as partial:
        partial.write_text(_receipt(plan))


def is_exported(plan: Plan) -> bool:
    receipt = _receipt_path(plan)
    return receipt.exists() and receipt.read_bytes() == _receipt(plan).encode()


def remove_note(folder: Path) -> None:
    if (folder / NOTE).is_file() and (folder / NOTE).read_bytes() == NOTE_TEXT.encode():
        (folder / NOTE).unlink()


def _leave_without_weights(model: Path) -> None:
    if model.exists():
        remove_folder(model)
    if pointer_of(model).exists():
        note(f"{model} has no weights; `dvc pull` fetches them, or `snakemake model` trains them")
        return
    with atomic_file(model / NOTE) as partial:
        partial.write_text(NOTE_TEXT, newline="\n")
    note(f"{model} has no weights; `snakemake model` trains the best run, and exports it")


def _owns_store(plan: Plan) -> bool:
    """A preset may work in the main study's store."""
    return plan.preset is None or plan.store != Path("store")


def _name_current_parser(plan: Plan) -> None:
    parser = plan.inputs.parser
    if parser and parser.is_done:
        with atomic_file(_current_parser(plan)) as partial:
            partial.write_text(parser.key)
    else:
        _current_parser(plan).unlink(missing_ok=True)


def _current_parser(plan: Plan) -> Path:
    """Tells `sentitree export` which parser goes with the store's runs."""
    return plan.store / "parser" / "current"


def _receipt_path(plan: Plan) -> Path:
    """One for each study, since two may share a store."""
    return plan.store / "reports" / (f"exported-{plan.preset}" if plan.preset else "exported")


def _receipt(plan: Plan) -> str:
    """The key of all that decides what `export_best_run` writes, and of what it wrote."""
    model, parser = plan.results / "model", plan.inputs.parser
    files = [model / MANIFEST, model / NOTE]
    if _owns_store(plan):
        files.append(_current_parser(plan))
    if plan.exported:
        files.append(plan.exported.output)
    return key_of(
        [plan.params.calibrate, code_key(__name__)]
        if plan.exported
        else pointer_of(model).exists(),
        parser and parser.is_done and parser.key,
        [file.exists() and file_sha256(file) for file in files],
    )
