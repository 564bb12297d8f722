"""From records to the results folder. docs/reference/results.md describes every file."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pandas import DataFrame
from pydantic import TypeAdapter

from sentitree.core.processes import in_parallel
from sentitree.core.store.files import write_json
from sentitree.core.store.folders import Folder, write_folder
from sentitree.experiment.analysis.card import CardRecord
from sentitree.experiment.report.cells import Row, cell_text, fixed, records
from sentitree.experiment.report.figures.images import Images, images_of
from sentitree.experiment.report.findings import prose_of
from sentitree.experiment.report.frames import ACCURACIES, whole_settings
from sentitree.experiment.report.output.formatting import for_page, for_paper
from sentitree.experiment.report.output.latex import latex_file
from sentitree.experiment.report.output.markdown import markdown_file
from sentitree.experiment.report.output.pages import figures_of, readme, report_page
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables import TABLES
from sentitree.experiment.results import PRIVATE, RECORDS_KIND, STUDY, Results
from sentitree.inputs.rows.tables import inert_cell
from sentitree.nets.training.metrics import MEASURES

_BYTE_ORDER_MARK = "\ufeff"  # without it, a browser that follows a link does not read UTF-8
Tables = Mapping[str, DataFrame]


def build_report(records: Path, output: Path) -> None:
    """Make tables, figures and the report from a stored set of records, and keep those beside."""
    stored = Folder(records, RECORDS_KIND)
    with write_folder(output, "report") as folder:
        stored.copy_into(folder)
        results = TypeAdapter(Results).validate_json((folder / STUDY).read_bytes())
        (folder / STUDY).unlink()
        write_report(Study(folder, results), folder)


def write_report(study: Study, folder: Path) -> None:
    """Fill `folder` with tables/, figures/, metrics.json, report.html and README.md.

    On the user's own data, all that quotes their rows goes into the private folder.
    """

    def write(name: str, content: str | bytes) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    tables = make_tables(study)
    figures, shown = draw_figures(study, tables), []
    for name, rows in tables.items():
        shown.append(for_page(study, TABLES[name].worded_for(study), rows))
        in_paper = for_paper(study, rows, shown[-1])
        place = f"{PRIVATE}/" if study.is_own and TABLES[name].quotes_rows else ""
        write(f"{place}tables/{name}.csv", _csv(rows))
        write(f"{place}tables/{name}.tex", latex_file(in_paper))
        write(f"{place}tables/{name}.md", _BYTE_ORDER_MARK + markdown_file(in_paper))
        for figure in figures_of(TABLES[name], figures):
            write(f"{place}figures/{figure.name}.png", figure.png)
            write(f"{place}figures/{figure.name}.pdf", figure.pdf)

    prose = prose_of(study, tables)
    write("README.md", readme(study, prose, shown, figures))
    write("report.html", report_page(study, prose, shown, figures))
    write_json(folder / "metrics.json", _metrics(study))
    if study.card:
        write("card.html", study.card.page())
    if study.is_own:
        write(f"{PRIVATE}/.gitignore", "*\n")
        write(f"{PRIVATE}/report.html", report_page(study, prose, shown, figures, is_private=True))
        if card := study.results.card_with_rows:
            write(f"{PRIVATE}/card.html", CardRecord.read(study.folder / card).card.page())


def make_tables(study: Study) -> dict[str, DataFrame]:
    return {name: rows for name, table in TABLES.items() if len(rows := table.make(study))}


def draw_figures(study: Study, tables: Tables) -> dict[str, Images]:
    """By their names."""
    jobs = [
        partial(images_of, plot, study, rows)
        for name, rows in tables.items()
        for plot in TABLES[name].plots
    ]
    return {images.name: images for images in in_parallel(jobs) if images}


def _csv(rows: DataFrame) -> str:
    cells = rows.map(lambda cell: inert_cell(cell_text(cell)))
    return cells.to_csv(index=False, lineterminator="\n")


def _metrics(study: Study) -> dict[str, Any]:
    """Each model at its chosen setting, for `dvc metrics diff`."""

    def scores(row: Row) -> Row:
        held_out = (column for column in ACCURACIES if not column.startswith("train"))
        return {"seeds": row["seeds"]} | {c: row[c] and float(fixed(row[c])) for c in held_out}

    data = f"{study.data} (synthetic, rule-labelled)" if study.is_synthetic else study.data
    metrics: Row = {"data": data, "vectors": study.vectors, "preset": study.preset}
    for row in records(study.models):
        spread = {f"test_{measure}_sd": row[f"test_{measure}_sd"] for measure in MEASURES}
        own = scores(row) | {name: sd and float(fixed(sd)) for name, sd in spread.items()}
        chosen = {name: whole_settings(row["settings"])[name] for name in row["swept"]}
        metrics.setdefault(row["family"], {})[row["name"]] = own | {"chosen": chosen}
        if row["family"] == "recipe" and study.ensemble:
            metrics["ensemble"] = scores(row | study.ensemble)
    return metrics
