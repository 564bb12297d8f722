"""Tables that other stages computed: Figure 3's numbers, Table 2 and the parser's."""

from decimal import Decimal
from pathlib import Path

from pandas import DataFrame, read_csv

from sentitree.analysis.states import KIND, NEIGHBORS, PERTURBATION
from sentitree.report import published
from sentitree.report.study import Study
from sentitree.report.table import Row, fixed, noted
from sentitree.store.folders import Folder
from sentitree.training.stored import StoredModel

_ORIGIN = ("shape", "dropout", "seed", "vectors")


def _read(file: Path) -> DataFrame:
    return read_csv(file, dtype=object, na_filter=False)  # a phrase may be "null"


def _stored_rows(study: Study, file: str) -> list[Row]:
    """The file's rows, each with the run that made it."""
    if study.results.analyses is None or study.results.analysed is None:
        return []
    settings = StoredModel(study.results.analysed).settings
    origin = settings.model_dump(include={"depth", "width", "dropout", "seed"})
    origin["shape"] = f"{origin['depth']}×{origin['width']}"
    origin["vectors"] = study.vectors_of(settings)
    rows = _read(Folder(study.results.analyses, KIND).file(file)).to_dict("records")
    return [row | origin | {"layer": int(row["layer"])} for row in rows]


def perturbation(study: Study) -> DataFrame:
    columns = ("word", "replacement", "layer", "node", "phrase", "change", *_ORIGIN)
    rows = [
        row | {"node": int(row["node"]), "change": fixed(float(row["change"]), 3)}
        for row in _stored_rows(study, PERTURBATION)
    ]
    return study.table(columns, rows)


def neighbors(study: Study) -> DataFrame:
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
    return study.table(columns, rows)


def parser(file: Path) -> DataFrame:
    """The parser's table, typed for the pages. Its file is copied as it is."""
    table = _read(file)
    scores = table.filter(regex="^(dev|test)_").map(lambda cell: Decimal(cell) if cell else None)
    return table.assign(**scores, note=[note.split("; ") if note else [] for note in table.note])
