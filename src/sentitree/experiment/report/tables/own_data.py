"""The tables of a study on the user's own data: the scores of a classifier's card."""

import numpy as np
from pandas import DataFrame, Series, concat

from sentitree.experiment.report.study import Study, divergence_notes
from sentitree.experiment.report.tables.spec import table
from sentitree.nets.training.class_scores import macro_f1


@table(
    "Your models",
    "Each model at the setting that won on dev, then two baselines that know no trees. "
    "Macro-F1 counts every class alike, however rare.",
    shown="model accuracy macro_f1 seeds",
    in_readme=True,
    is_headline=True,
)
def scores(study: Study) -> DataFrame:
    if study.card is None:
        return DataFrame()
    runs = study.runs[(study.runs.part == "grid") & study.runs.shown]
    answers = study.answers[study.answers.run.isin(runs.run) & (study.answers.split == study.split)]
    by_run = answers[answers.root_asked > 0].groupby("run", observed=True)
    f1 = Series({run: _macro_f1(own) for run, own in by_run}, dtype=float)
    seeds = runs.assign(macro_f1=runs.run.map(f1)).groupby("setting").macro_f1
    rows = study.models.join(seeds.agg(macro_f1="mean", macro_f1_sd="std"), on="setting")
    root = f"{study.split}_root"
    rows = rows.assign(model=rows.title, accuracy=rows[root], accuracy_sd=rows[f"{root}_sd"])
    baselines = [
        {"model": name, "accuracy": own["accuracy"], "macro_f1": own["macro_f1"], "vectors": ""}
        for name, own in study.card.baselines.items()
    ]
    rows = concat([rows.assign(note=divergence_notes(rows)), DataFrame(baselines)])
    columns = ("model", "accuracy", "accuracy_sd", "macro_f1", "macro_f1_sd", "seeds", "vectors")
    return study.table(rows, (*columns, "note"))


def _macro_f1(rows: DataFrame) -> float:
    gold = rows.gold.to_numpy()
    # No answer is a wrong one.
    return macro_f1(gold, np.where(rows.answer < 0, gold.max() + 1, rows.answer))


@table(
    "Each class",
    "The exported model, which is the run with the best dev accuracy.",
    shown="class rows precision recall f1 most_mistaken_for times",
    in_readme=True,
    is_headline=True,
)
def classes(study: Study) -> DataFrame:
    if study.card is None or study.results.exported is None:
        return DataFrame()
    names, scored, rows = study.card.classes, study.card.scores, []
    for (name, own), counts in zip(scored["per_class"].items(), scored["confusion"], strict=True):
        times, other = max(pair for pair in zip(counts, names, strict=True) if pair[1] != name)
        mistakes = {"most_mistaken_for": other, "times": times} if times else {}
        rows.append({"class": name, **own, **mistakes})
    origin = {"seeds": 1, "vectors": study.run(study.results.exported)["vectors"]}
    columns = ("class", "rows", "precision", "recall", "f1", "most_mistaken_for", "times")
    return study.table(DataFrame(rows, dtype=object).assign(**origin), (*columns, *origin, "note"))
