"""Tables that other stages computed: Figure 3's numbers, Table 2 and the parser's."""

from decimal import Decimal
from pathlib import Path

from sentitree.analysis.states import KIND, NEIGHBORS, PERTURBATION
from sentitree.report import published
from sentitree.report.study import Study
from sentitree.report.table import Row, Table, fixed, noted, read_rows
from sentitree.store.folders import Folder
from sentitree.training.stored import StoredModel

_ORIGIN = ("shape", "dropout", "seed", "vectors")


def _stored_rows(study: Study, file: str) -> list[Row]:
    """The file's rows, each with the run that made it."""
    if study.results.analyses is None or study.results.analysed is None:
        return []
    settings = StoredModel(study.results.analysed).settings
    origin = settings.model_dump(include={"depth", "width", "dropout", "seed"})
    origin["shape"] = f"{origin['depth']}×{origin['width']}"
    origin["vectors"] = study.vectors_of(settings)
    rows = read_rows(Folder(study.results.analyses, KIND).file(file))
    return [row | origin | {"layer": int(row["layer"])} for row in rows]


def perturbation(study: Study) -> Table | None:
    columns = ("word", "replacement", "layer", "node", "phrase", "change", *_ORIGIN)
    rows = [
        row | {"node": int(row["node"]), "change": fixed(float(row["change"]), 3)}
        for row in _stored_rows(study, PERTURBATION)
    ]
    return study.table("drnn_perturbation", columns, rows) if rows else None


def neighbors(study: Study) -> Table | None:
    columns = ("query", "layer", "rank", "phrase", "distance", "published_phrase", *_ORIGIN, "note")
    rows = []
    for row in _stored_rows(study, NEIGHBORS):
        row |= {"rank": int(row["rank"]), "distance": fixed(float(row["distance"]), 3)}
        row["note"] = [row["note"]] if row["note"] else []
        printed = published.NEIGHBORS.get((row["query"], row["layer"]), ())
        if row["rank"] <= len(printed):
            row["published_phrase"] = printed[row["rank"] - 1]
            if study.has_published and row["depth"] != published.NEIGHBOR_LAYERS:
                row = noted(row, "the published phrases are of a three-layer net")
        rows.append(row)
    return study.table("drnn_neighbors", columns, rows) if rows else None


def parser(file: Path) -> Table:
    """The parser's table, typed for the pages. Its file is copied as it is."""
    rows = read_rows(file)
    for row in rows:
        row["note"] = row["note"].split("; ") if row["note"] else []
        for column in [name for name in row if name.startswith(("dev_", "test_"))]:
            row[column] = Decimal(row[column]) if row[column] else None
    return Table("parser", list(rows[0]), rows)
