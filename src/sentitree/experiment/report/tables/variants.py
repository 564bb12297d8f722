"""The variants: beside the models that they are like, and as they serve two of our studies."""

from pandas import DataFrame, concat

from sentitree.core.settings.vector_source import VectorSource
from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, noted, records, stacked
from sentitree.experiment.report.estimates.vote import best_vote
from sentitree.experiment.report.figures import models
from sentitree.experiment.report.naming import differences
from sentitree.experiment.report.study import Study, by_setting
from sentitree.experiment.report.tables.papers import ensemble_row
from sentitree.experiment.report.tables.spec import table

_HEADINGS = {
    "ours": "",
    "vote": "An ensemble of those above",
    "published": "Published, for other kinds of model",
}


def _changes(variant: Row, like: Row) -> str:
    found = differences(variant, like).items()
    return " ".join(f"{name}={own}" for name, (own, _) in found) or "nothing"


@table(
    "Variants",
    "Each is a model of the study with something changed. “Changed” is read from the settings "
    "that the two were trained with.",
    shown="name title like changed test_root test_all dev_root seeds",
    without_papers={"in_readme": True},
)
def variants(study: Study) -> DataFrame:
    rows = records(study.family("variant"))
    for row in rows:
        like = None if row["like"] is None else study.model(row["like"])
        row["title"], row["like"] = row["description"] or None, like and like["title"]
        row["changed"] = _changes(row, like) if like else f"model={row['model']}"
    for name, why in study.results.skipped:
        rows.append({"name": name, "seeds": 0, "note": [f"skipped: {why}"]})
    columns = (
        "name title like changed parameters seeds dev_root dev_all test_root test_root_sd "
        "test_binary test_binary_sd test_all test_all_sd test_phrases run vectors note"
    )
    return study.table(DataFrame(rows, dtype=object), columns)


@table(
    "What our recipe's ingredients add",
    "Each row is a variant of the recipe at its first seed, so small differences are noise. Only "
    "dev is shown, since the recipe is chosen on it.",
    shown="change dev_root dev_root_difference dev_all dev_all_difference seeds settings",
)
def ablation(study: Study) -> DataFrame:
    recipe, dev = study.family("recipe")[:1], ["dev_root", "dev_all"]
    runs = study.runs[(study.runs.part == "grid") & study.runs.shown]
    if (changed := runs[runs.like.isin(recipe.entry)].drop_duplicates("entry")).empty:
        return DataFrame()
    seeds = runs[runs.entry.isin(recipe.entry)]
    first = noted(by_setting(seeds[:1]), "the recipe itself at its first seed, so no difference")

    changes = by_setting(changed)
    at_same_seed = seeds.set_index("seed")[dev].reindex(changes.seed).to_numpy()
    changes = changes.join((changes[dev] - at_same_seed).add_suffix("_difference"))
    changes["settings"] = [_changes(row, records(recipe)[0]) for row in records(changes)]
    changes["title"] = changes.description.where(changes.description != "", changes.title)
    unscored = ~changes.seed.isin(seeds.seed[seeds.scored])
    changes = noted(changes, "the recipe has no score at this seed to compare with", unscored)

    together = ensemble_row(study, recipe, "the difference is from the mean of its seeds")
    gain = together.reindex(columns=dev).astype(float) - recipe[dev].to_numpy()
    together = together.join(gain.add_suffix("_difference")).assign(title="ensemble of seeds")
    rows = stacked(first.drop(columns="settings"), changes, together)
    columns = "change settings seeds dev_root dev_root_difference dev_all dev_all_difference"
    return study.table(rows.assign(change=rows.title), f"{columns} vectors note")


@table(
    "Contextual leaves",
    "The variants that read an encoder's states. All learn from every labelled phrase. In the "
    "vote, each run names a class for the sentence, and the commonest wins.",
    shown="model test_root published_root test_binary test_all test_phrases dev_root seeds "
    "depth width parameters",
    figure=models.contextual,
    in_readme=True,
    is_headline=True,
    page_layout=lambda study, rows: rows.assign(heading=rows.origin.map(_HEADINGS)),
)
def contextual(study: Study) -> DataFrame:
    rows = study.family("variant")
    on_encoder = [VectorSource.parse(source).kind == "encoder" for source in rows.vectors]
    if (rows := rows.loc[on_encoder]).empty:
        return DataFrame()
    rows = rows.assign(title=rows.description.where(rows.description != "", rows.title))
    parts = [rows.assign(model=rows.title, origin="ours")]
    if vote := best_vote(study, rows):
        parts.append(DataFrame([vote | {"model": "Vote of the best nets", "origin": "vote"}]))
    if study.has_published:
        others = [
            {"model": name, "published_root": own.root, "note": [f"{own.source}: {own.note}"]}
            for name, own in published.ON_AN_ENCODER.items()
        ]
        parts.append(DataFrame(others).assign(origin="published"))
    columns = (
        "model origin depth width parameters seeds dev_root dev_root_sd test_root test_root_sd "
        "published_root test_binary test_binary_sd test_all test_all_sd test_phrases vectors "
        "encoded_in note"
    )
    return study.table(concat(parts), columns)
