"""The same models under other conditions: folds, the papers' protocol, two classes, vectors."""

from pandas import DataFrame

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import fixed, noted, records, stacked
from sentitree.experiment.report.estimates.comparisons import UNSCORED_FOLD, over_folds
from sentitree.experiment.report.naming import differences, what_differs
from sentitree.experiment.report.study import ALL_FOLDS, Study
from sentitree.experiment.report.tables.spec import table
from sentitree.experiment.statistics.intervals import accuracy
from sentitree.experiment.statistics.selection import chance_of, seed_noise


@table(
    "Scores on the folds",
    "Fold 0 is the official split, whose dev sentences chose the settings. Each other fold "
    "scores a quarter of the training sentences, and has the seeds of the last column.",
    shown="name dropout folds_root folds_all fold_0_root fold_1_root fold_2_root fold_3_root "
    "fold_4_root fold_0_seeds seeds",
    is_folded=True,
)
def folds(study: Study) -> DataFrame:
    if not (study.summary.part == "folds").any():
        return DataFrame()
    each_fold = study.summary[study.summary.part.isin(["grid", "folds"])]
    by_fold = each_fold.pivot(index="setting", columns="fold", values="test_root")
    by_fold = by_fold.rename(columns="fold_{}_root".format)
    rows = over_folds(study).join(by_fold, on="setting")
    for measure in ("root", "all"):
        tallies = (study.tallies(setting, measure, ALL_FOLDS) for setting in rows.setting)
        rows[f"folds_{measure}"] = [own and accuracy(*own) for own in tallies]
        rows = noted(rows, UNSCORED_FOLD, rows[f"folds_{measure}"].isna())
    columns = ("name", "dropout", "chosen", "seeds", "sentences", "folds_root", "folds_all")
    rows = rows.assign(
        name=rows.title, sentences=rows.test_sentences, fold_0_seeds=study.settings.seeds
    )
    return study.table(rows, (*columns, *by_fold, "fold_0_seeds", "vectors", "note"))


@table(
    "One run, as the papers report it",
    "The papers give the single run that is best on dev, and we a mean over seeds. Selection "
    "is that run's test accuracy minus our mean, and distance the published figure minus our "
    "mean. The chance, in percent, is that of the best of five seeds on dev reaching it.",
    shown="name mean_test best_run_test published_test selection distance chance_in_five_seeds "
    "measure runs",
)
def protocol(study: Study) -> DataFrame:
    if not study.has_published or "test" not in study.splits:
        return DataFrame()
    rows = []
    for family, measure in (("drnn", "root"), ("linear", "all")):
        dev, test = f"dev_{measure}", f"test_{measure}"
        runs = study.runs[(study.runs.part == "grid") & (study.runs.family == family)]
        runs = runs.loc[runs.scored, ["entry", "setting", "run", dev, test]]
        seeds = {setting: own[[dev, test]].to_numpy() for setting, own in runs.groupby("setting")}
        noise = seed_noise(list(seeds.values()))
        for row in records(study.family(family)):
            figure = published.figure(row["name"], measure)
            if figure is None or not row["chosen"]:
                continue
            own = runs[runs.entry == row["entry"]]
            best, mean = own.loc[own[dev].idxmax()], fixed(row[test])
            row |= {"measure": measure, "mean_test": mean, "runs": len(own), "best_run": best.run}
            row |= {"best_run_dev": best[dev], "best_run_test": best[test]}
            row |= {"selection": fixed(best[test]) - mean}
            row |= {"published_test": figure, "distance": figure - mean}
            if noise is None:
                row["note"] = ["too few seeds to say how much they differ", *row["note"]]
            else:
                row["chance_in_five_seeds"] = chance_of(float(figure), seeds[row["setting"]], noise)
            rows.append(row)
    columns = (
        "name measure seeds mean_test runs best_run best_run_dev best_run_test selection "
        "published_test distance chance_in_five_seeds"
    )
    places = {"chance_in_five_seeds": 0}
    return study.table(DataFrame(rows, dtype=object), f"{columns} vectors note", places)


@table(
    "The two-class task",
    "Each model trained without neutral sentences and without the labels of neutral phrases, "
    "at the settings that it chose on five classes. Test binary is the five-class model's "
    "accuracy on the same sentences, over its own seeds.",
    shown="name two_class_test test_binary published_binary two_class_dev seeds",
    in_readme=True,
)
def two_class(study: Study) -> DataFrame:
    if (own := study.summary[(study.summary.part == "two_class") & study.summary.chosen]).empty:
        return DataFrame()
    scores = {"dev_root": "dev", "test_root": "test", "test_root_sd": "test_sd"}
    own = own.assign(note=[[*row["note"], *study.gaps(row, list(scores))] for row in records(own)])
    own = own.set_index("setting")[[*scores, "seeds", "run", "note"]].rename(columns=scores)
    rows = study.models.join(own.add_prefix("two_class_"), on="setting", how="inner")
    rows = rows.join(published.FIGURES, on="name").assign(name=rows.title, run=rows.two_class_run)
    rows = rows.assign(seeds=rows.two_class_seeds, note=rows.two_class_note + rows.note)
    is_read_off = study.has_published & (rows.family == "drnn") & rows.published_source.notna()
    rows = noted(rows, "the published figure is read from a five-class model", is_read_off)
    columns = (
        "name seeds two_class_dev two_class_test two_class_test_sd test_binary test_binary_sd "
        "published_binary run vectors note"
    )
    return study.table(rows, columns)


@table(
    "Sources of vectors",
    "Each model on each source, at the setting that won on dev with that source.",
    shown="vectors test_root test_binary test_all test_phrases dev_root seeds dropout parameters",
    in_readme=True,
    page_layout=lambda study, rows: rows.assign(heading=rows["name"]),
)
def sources(study: Study) -> DataFrame:
    others = study.summary[(study.summary.part == "other_vectors") & study.summary.shown]
    moved = []  # the variants that bring other vectors, each under the model that it is like
    for row in records(study.models[study.models.like.notna()]):
        like = study.model(row["like"])
        if row["source"] != like["source"]:
            if set(differences(row, like)) - {"vectors", "dropout"}:
                row["note"] = [what_differs(row, like), *row["note"]]
            moved.append(row | {"entry": like["entry"], "title": like["title"]})
    others = stacked(others, DataFrame(moved, dtype=object))
    if others.empty:
        return others
    rows = stacked(study.models[study.models.entry.isin(others.entry)], others)
    rows = rows.sort_values("entry", kind="stable")
    columns = (
        "name vectors dropout parameters seeds dev_root test_root test_root_sd test_binary "
        "test_binary_sd test_all test_all_sd test_phrases run note"
    )
    return study.table(rows.assign(name=rows.title, vectors=rows.source), columns)
