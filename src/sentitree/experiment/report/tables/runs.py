"""Tables across all models: accuracy by phrase length, learning curves, times, and every run."""

from pandas import DataFrame, concat

from sentitree.experiment.report.cells import Row, noted
from sentitree.experiment.report.figures import models
from sentitree.experiment.report.frames import ACCURACIES, SETTINGS, TIMES, swept_text
from sentitree.experiment.report.relu_control import best_linear_net
from sentitree.experiment.report.study import ONE_SEED, Study, divergence_notes
from sentitree.experiment.report.tables.spec import table

_A_SAMPLE = 100  # rows on the page, of tables that are there to be loaded and not read


@table(
    "Phrase length",
    "The best model of each family on dev, on labelled phrases of each length.",
    shown="name words phrases seeds accuracy",
    figure=models.accuracy_by_length,
    is_folded=True,
)
def phrase_length(study: Study) -> DataFrame:
    """Bigram NB and the mean of the leaves are there too, as they have no trees."""
    picked = [
        study.best_on_dev("drnn"),
        study.best_on_dev("recipe"),
        best_linear_net(study),
        study.best_on_dev("baseline"),
        study.best_on_dev("variant"),
        study.models[study.models.model.isin(["binb", "phrase-mean"])],
    ]
    settings = concat([each[["setting"]] for each in picked]).drop_duplicates()
    runs = settings.merge(study.runs[study.runs.part == "grid"], on="setting")
    lengths = runs.merge(study.lengths[study.lengths.split == study.split], on="run")
    bands = lengths.groupby(
        ["setting", "title", "vectors", "split", "words", "phrases"], sort=False
    )
    rows = bands.accuracy.agg(seeds="size", accuracy="mean", accuracy_sd="std").reset_index()
    rows = noted(rows.assign(name=rows.title), ONE_SEED, rows.seeds == 1)
    columns = ("name", "split", "words", "phrases", "seeds", "accuracy", "accuracy_sd")
    return study.table(rows, (*columns, "vectors", "note"))


@table(
    "Learning curves",
    "Dev accuracy after each epoch, for the first seed of each chosen setting.",
    shown="name epoch loss dev_root dev_all",
    figure=models.learning_curves,
    most_rows=_A_SAMPLE,
    is_folded=True,
)
def learning_curves(study: Study) -> DataFrame:
    first_seeds = study.models[["run", "family", "title", "seed", "best_epoch", "vectors"]]
    rows = first_seeds.merge(study.epochs, on="run").rename(columns={"title": "name"})
    rows = noted(rows, "diverged", rows.loss.isna())
    rows = noted(rows, "no whole sentence has a label", rows.loss.notna() & rows.dev_root.isna())
    rows = noted(rows, "best epoch on dev", rows.epoch == rows.best_epoch.fillna(0))
    columns = ("family", "name", "seed", "epoch", "loss", "dev_root", "dev_all", "vectors", "note")
    return study.table(rows, columns, {"loss": 4})


def _chosen(study: Study, rows: DataFrame) -> DataFrame:
    return rows[rows.chosen.astype(bool)] if rows.chosen.any() else rows


@table(
    "Training time",
    "Processor seconds of one run of each chosen setting, without scoring. They depend on "
    "the machine and on what else it was doing.",
    shown="name seeds epochs_run seconds_per_epoch seconds_to_best_epoch times_h1L processor "
    "device",
    figure=models.accuracy_by_time,
    is_folded=True,
    page_layout=_chosen,
)
def timing(study: Study) -> DataFrame:
    rows, linear = study.settings, study.family("linear")
    rows = rows.assign(name=rows.title, seeds=rows.runs, note=divergence_notes)
    rows = rows.assign(swept=rows.swept.map(swept_text))
    if unit := linear.seconds_to_best_epoch[linear.name == "h1L"].sum():
        rows["times_h1L"] = rows.seconds_to_best_epoch / unit
    else:
        rows = noted(rows, "no run of h1L to compare with")
    columns = (
        f"family name chosen {' '.join(SETTINGS)} seeds epochs_run {' '.join(TIMES)} times_h1L "
        "processor device swept vectors note"
    )
    return study.table(rows, columns, {"epochs_run": 1} | dict.fromkeys(TIMES, 3))


def _with_conditions(study: Study, rows: DataFrame) -> DataFrame:
    part = rows.part.mask(rows.part == "folds", "fold " + rows.fold.astype(str))
    part = part.mask(rows.part == "other_vectors", rows.vectors)
    part = part.mask(rows.part == "less_data", rows.train_sentences.astype(str) + " sentences")
    return rows.assign(part=part.replace("two_class", "two classes"))


@table(
    "Every run",
    "“Swept” has the settings that differ among a model's runs, and “part” what the run is for.",
    shown="name part swept seed status best_epoch dev_root dev_all test_root test_all run",
    page_layout=_with_conditions,
    most_rows=_A_SAMPLE,
    is_folded=True,
)
def runs(study: Study) -> DataFrame:
    # A variant may be a point of the grid too.
    rows = study.runs.drop_duplicates("run")
    rows = rows.assign(name=rows.title, other_settings=rows.settings.map(_other_settings))
    rows = rows.assign(swept=rows.swept.map(swept_text))
    rows = rows.assign(runs=1, diverged=rows.status == "diverged", note=divergence_notes)
    columns = (
        f"run family name chosen model {' '.join(SETTINGS)} seed other_settings parameters "
        f"status epochs_run best_epoch {' '.join(ACCURACIES)} swept part fold train_sentences "
        "vectors note"
    )
    return study.table(rows, columns)


def _other_settings(settings: Row) -> str:
    spelled = {None: "null", True: "true", False: "false"}
    return " ".join(
        f"{name}={spelled[value] if value is None or isinstance(value, bool) else value}"
        for name, value in settings.items()
        if name not in ("model", "seed", *SETTINGS)
    )
