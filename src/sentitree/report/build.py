"""From records to the results folder. docs/results.md describes every file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pandas import DataFrame
from pydantic import TypeAdapter

from sentitree.report import (
    analysis_tables,
    drnn_figures,
    drnn_tables,
    linear_tables,
    model_figures,
    run_tables,
)
from sentitree.report.claims import claims
from sentitree.report.findings import findings, time_findings
from sentitree.report.markdown import readme
from sentitree.report.page import report_page
from sentitree.report.results import RECORDS_KIND, STUDY, Results
from sentitree.report.sections import views
from sentitree.report.sheet import Picture, house_style
from sentitree.report.study import Study
from sentitree.report.table import numeric, write_csv
from sentitree.store.files import write_json
from sentitree.store.folders import Folder, write_folder
from sentitree.training.metrics import MEASURES

# Each is empty where the grid has nothing for it.
_TABLES = {
    "runs": run_tables.runs,
    "drnn_depth_width": drnn_tables.depth_width,
    "drnn_comparison": drnn_tables.comparison,
    "drnn_dropout": drnn_tables.dropout,
    "ablation": drnn_tables.ablation,
    "drnn_perturbation": analysis_tables.perturbation,
    "drnn_neighbors": analysis_tables.neighbors,
    "linear_variants": linear_tables.variants,
    "linear_sweeps": linear_tables.sweeps,
    "claims": claims,
    "learning_curves": run_tables.learning_curves,
    "phrase_length": run_tables.phrase_length,
    "timing": run_tables.timing,
    "parser": analysis_tables.parser,
}
_FIGURES = {
    "drnn_depth_width": drnn_figures.accuracy_by_depth,
    "drnn_dropout": drnn_figures.dropout_heat_map,
    "drnn_perturbation": drnn_figures.perturbation,
    "drnn_comparison": model_figures.comparison,
    "linear_variants": model_figures.linear_variants,
    "linear_sweeps": model_figures.sweeps,
    "learning_curves": model_figures.learning_curves,
    "phrase_length": model_figures.phrase_length,
    "timing": model_figures.accuracy_by_time,
}


def build_report(records: Path, output: Path) -> None:
    """Make tables, figures and the report from a stored set of records, and keep those beside."""
    stored = Folder(records, RECORDS_KIND)
    with write_folder(output, "report") as folder:
        stored.copy_into(folder)
        results = TypeAdapter(Results).validate_json((folder / STUDY).read_bytes())
        (folder / STUDY).unlink()
        write_report(Study(folder, results), folder)


def write_report(study: Study, folder: Path) -> None:
    """Fill `folder` with tables/, figures/, metrics.json, report.html and README.md."""
    for name in ("tables", "figures"):
        (folder / name).mkdir(parents=True, exist_ok=True)

    tables = make_tables(study)
    for name, table in tables.items():
        write_csv(table, folder / "tables" / f"{name}.csv")

    pictures = _draw(study, tables)
    for picture in pictures.values():
        (folder / "figures" / f"{picture.name}.png").write_bytes(picture.png)

    write_json(folder / "metrics.json", _metrics(study, tables))
    found, shown = findings(study, tables), views(study, tables)
    pages = {
        "README.md": readme(study, found, shown, pictures),
        "report.html": report_page(study, [*found, *time_findings(tables)], shown, pictures),
    }
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def make_tables(study: Study) -> dict[str, DataFrame]:
    return {name: table for name, make in _TABLES.items() if len(table := make(study))}


def _draw(study: Study, tables: Mapping[str, DataFrame]) -> dict[str, Picture]:
    with house_style():
        drawn = [
            draw(study, numeric(tables[name])) for name, draw in _FIGURES.items() if name in tables
        ]
    return {picture.name: picture for picture in drawn if picture}


def _metrics(study: Study, tables: Mapping[str, DataFrame]) -> dict[str, Any]:
    """Each model at its chosen setting, for `dvc metrics diff`."""
    columns = [f"{split}_{measure}" for split in ("dev", "test") for measure in MEASURES]

    def numbers(row: dict[str, Any]) -> dict[str, float | None]:
        return {name: None if row.get(name) is None else float(row[name]) for name in columns}

    data = f"{study.data} (synthetic, rule-labelled)" if study.is_synthetic else study.data
    metrics: dict[str, Any] = {"data": data, "vectors": study.vectors}
    metrics["preset"] = study.results.preset
    for each in study.contenders:
        row = study.summary(each.shown, columns)
        metrics.setdefault(each.family, {})[each.name] = {"seeds": row["seeds"], **numbers(row)}
        if each.family == "recipe" and study.ensemble:
            together = study.accuracy_cells([study.ensemble], columns)
            metrics["ensemble"] = {"seeds": row["seeds"], **numbers(together)}
    if "claims" in tables:
        verdicts = tables["claims"].verdict.tolist()
        metrics["claims"] = {
            key: verdicts.count(key) for key in ("holds", "contradicted", "undecided")
        }
    return metrics
