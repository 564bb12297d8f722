"""Every model side by side, whatever its section of params.yaml, and what each one swept."""

from pandas import DataFrame, concat

from sentitree.experiment.report.figures import sweeps as figures
from sentitree.experiment.report.frames import swept_text
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.spec import table

_SCORES = [f"test_{measure}{end}" for measure in ("root", "binary", "all") for end in ("", "_sd")]
_SCORES.append("test_phrases")


@table(
    "Every model",
    "Each model at the setting that won on dev.",
    shown="name test_root test_binary test_all test_phrases dev_root dev_all parameters seeds "
    "settings",
    is_folded=True,
    without_papers={"in_readme": True, "is_folded": False},
)
def models(study: Study) -> DataFrame:
    rows = study.models.assign(name=study.models.title, settings=study.models.swept.map(swept_text))
    columns = ("name", "family", "model", "settings", "parameters", "seeds", "dev_root", "dev_all")
    return study.table(rows, (*columns, *_SCORES, "vectors", "note"))


@table(
    "Sweeps",
    "Every setting that a model tried, with the dev accuracy that it was chosen by: a mean over "
    "its choosing seeds.",
    shown="name settings chosen choosing_dev measure choosing_seeds",
    figure=figures.sweeps,
    is_folded=True,
)
def sweeps(study: Study) -> DataFrame:
    """Each swept setting also has a column of its own, such as `setting.step`."""
    if (rows := study.settings[study.settings.swept.astype(bool)]).empty:
        return DataFrame()
    by_root = rows.settings.str["select_on"].eq("root") & rows.dev_root.notna()
    values = DataFrame(rows.swept.tolist(), rows.index, dtype=object).add_prefix("setting.")
    rows = rows.join(values).assign(
        name=rows.title,
        settings=rows.swept.map(swept_text),
        measure=by_root.map({True: "root", False: "all"}),
        choosing_dev=rows.choosing_dev_root.where(by_root, rows.choosing_dev_all),
    )
    columns = ("name", "family", "settings", "chosen", "measure", "choosing_dev", "choosing_seeds")
    return study.table(rows, (*columns, *values, "vectors", "note"))


@table(
    "Training size",
    "Each model on a share of the training trees, at the setting that won on dev with that share.",
    shown="train_fraction sentences test_root test_all dev_root seeds settings",
    figure=figures.training_size,
    in_readme=True,
    page_layout=lambda study, rows: rows.assign(heading=rows["name"]),
)
def training_size(study: Study) -> DataFrame:
    if (less := study.summary[(study.summary.part == "less_data") & study.summary.shown]).empty:
        return DataFrame()
    rows = concat([less, study.models]).sort_values(["entry", "train_fraction"])
    rows = rows.assign(
        name=rows.title,
        sentences=rows.train_sentences,
        settings=rows.swept.map(swept_text),
        train_fraction=rows.train_fraction.map("{:g}".format),
    )
    columns = ("name", "train_fraction", "sentences", "settings", "seeds", "dev_root", "dev_all")
    return study.table(rows, (*columns, *_SCORES, "vectors", "note"))
