"""What was tried on dev: dropout rates, and the linear nets' settings."""

from pandas import DataFrame, concat

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, records
from sentitree.experiment.report.figures import drnn, models
from sentitree.experiment.report.study import Study, with_absent
from sentitree.experiment.report.tables.papers import (
    NOT_IN_THE_APPENDIX,
    with_accumulators,
)
from sentitree.experiment.report.tables.spec import table


def _in_order(rows: DataFrame, names: list[str], settings: list[str]) -> DataFrame:
    return rows.assign(place=rows.name.map(names.index)).sort_values(["place", *settings])


@table(
    "Dropout",
    "Each shape's rate is chosen on dev root accuracy, as a mean of its choosing seeds.",
    shown="shape dropout chosen choosing_dev_root choosing_seeds seeds dev_root test_root",
    figure=drnn.dropout,
    is_folded=True,
)
def drnn_dropout(study: Study) -> DataFrame:
    """Where other settings are swept too, each rate stands at the best of those."""
    rows = study.settings[study.settings.family == "drnn"]
    rows = rows.sort_values(["shown", "choosing_dev_root"], ascending=False)
    rows = rows.drop_duplicates(["name", "dropout"]).sort_index()
    rows = _in_order(rows, study.papers_first(published.SHAPES, rows.name), ["dropout"])
    columns = (
        "shape depth width dropout chosen first_seed_dev_root seeds dev_root dev_root_sd "
        "test_root test_root_sd choosing_seeds choosing_dev_root vectors note"
    )
    return study.table(rows.assign(shape=rows.name), columns)


@table(
    "Settings of the linear nets",
    "Xu and Wang's appendix. It does not say which block is which model: this is our reading.",
    shown="model width middle step chosen seeds train_all published_train_all dev_all "
    "published_dev_all test_all published_test_all",
    figure=models.linear_sweeps,
    is_folded=True,
    without_papers={"text": "Every setting that was tried."},
)
def linear_sweeps(study: Study) -> DataFrame:
    if (rows := study.settings[study.settings.family == "linear"]).empty:
        return DataFrame()
    rows, key = with_accumulators(rows), ["name", *published.SWEPT]
    if study.has_published:
        ours = set(rows[key].itertuples(index=False, name=None))
        absent = [each for each in published.APPENDIX if each not in ours]
        rows = with_absent(concat([rows, DataFrame(absent, columns=key, dtype=object)]))
        rows = DataFrame([_beside_appendix(row, key) for row in records(rows)], dtype=object)
    rows = _in_order(rows, study.papers_first(published.LINEAR_VARIANTS, rows.name), key[1:])
    columns = (
        "model width middle step chosen first_seed_dev_all seeds best_epoch "
        "published_best_epoch train_all published_train_all dev_all dev_all_sd "
        "published_dev_all test_all test_all_sd published_test_all choosing_seeds "
        "choosing_dev_all vectors note"
    )
    return study.table(rows.assign(model=rows.name), columns)


def _beside_appendix(row: Row, key: list[str]) -> Row:
    if not (printed := published.APPENDIX.get(tuple(row[name] for name in key))):
        return row | {"note": [NOT_IN_THE_APPENDIX, *row["note"]]}
    best, *others = printed
    notes = [f"also printed with dev {each.dev_all} and test {each.test_all}" for each in others]
    if best.test_all > best.train_all:
        notes.insert(0, "the published test score is above the published train score")
    figures = {f"published_{name}": value for name, value in best._asdict().items()}
    return row | figures | {"note": [*notes, *row["note"]]}
