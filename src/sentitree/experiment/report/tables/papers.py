"""The papers' main tables, with our figures beside theirs."""

from pandas import DataFrame

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, noted, stacked
from sentitree.experiment.report.figures import drnn, models
from sentitree.experiment.report.figures.nets import deep_net, linear_nets
from sentitree.experiment.report.relu_control import RELU_CONTROL
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.accuracy_intervals import (
    interval_columns,
    with_accuracy_intervals,
)
from sentitree.experiment.report.tables.spec import table

THE_PAPERS, NOT_THE_PAPERS = "the paper's", "not the paper's"
NOT_IN_THE_APPENDIX = "not a setting of the appendix"
DEPTH, WIDTH = "\N{SCRIPT SMALL L}", "|h|"
_SHOWN = "test_root published_root test_binary published_binary test_all test_phrases seeds"
_SCORES = (
    "parameters seeds dev_root test_root test_root_sd published_root test_binary "
    "test_binary_sd published_binary test_all test_all_sd test_phrases"
)


def _scores_as_printed(study: Study, rows: DataFrame, headers: dict[str, str]) -> DataFrame:
    root = "Fine-grained" if study.has_published else "Root"
    for measure, name in (("root", root), ("binary", "Binary")):
        column = f"{study.split}_{measure}"
        ours = f"{name}/ours" if study.has_published else f"{name} ({study.split})"
        headers |= {column: ours, f"{column}_sd": f"{ours}_sd"}
        headers[f"published_{measure}"] = f"{name}/paper"
    return rows.filter([*headers, "heading", "note"]).rename(columns=headers)


def _table_1a(study: Study, rows: DataFrame) -> DataFrame:
    """Depth and width, in groups of about one size."""
    groups = {shape: title for title, shapes in published.SHAPE_GROUPS.items() for shape in shapes}
    if study.has_published:
        rows = rows.assign(heading=[groups.get(shape, "Other shapes") for shape in rows["shape"]])
    return _scores_as_printed(study, rows, {"depth": DEPTH, "width": WIDTH})


@table(
    "Depth and width",
    "Irsoy and Cardie's Table 1a. Each shape is shown at the dropout rate that won on dev.",
    shown=f"shape {_SHOWN} dropout parameters",
    figure=drnn.accuracy_by_depth,
    diagram=deep_net,
    in_readme=True,
    is_headline=True,
    is_the_papers=True,
    paper_layout=_table_1a,
    without_papers={"text": "Each shape is shown at the dropout rate that won on dev."},
)
def drnn_depth_width(study: Study) -> DataFrame:
    if (nets := study.family("drnn")).empty:
        return DataFrame()
    rows = study.beside_published(nets, study.papers_first(published.SHAPES, nets.name))
    depth, width = zip(*(map(int, name.split("×")) for name in rows.name), strict=True)
    rows = rows.assign(shape=rows.name, depth=depth, width=width)
    if study.has_published:
        for control, matched in published.MATCHED_SHAPES.items():
            rows = noted(rows, f"our control, with the size of {matched}", rows.name == control)
        is_known = rows.name.isin([*published.SHAPES, *published.MATCHED_SHAPES])
        rows = noted(rows, "not a shape of the paper", ~is_known)
    columns = f"shape depth width dropout {_SCORES} {interval_columns('root')} vectors note"
    return study.table(with_accuracy_intervals(study, rows, "root"), columns)


def _by_origin(study: Study, rows: DataFrame) -> DataFrame:
    return rows.assign(heading=rows.origin.map({THE_PAPERS: "", NOT_THE_PAPERS: "Not the paper's"}))


def _table_1b(study: Study, rows: DataFrame) -> DataFrame:
    return _scores_as_printed(study, _by_origin(study, rows), {"model": "Method"})


@table(
    "Against the baselines",
    "Irsoy and Cardie's Table 1b. Our models share their splits and their scoring.",
    shown=f"model {_SHOWN}",
    figure=models.comparison,
    in_readme=True,
    is_headline=True,
    is_the_papers=True,
    page_layout=_by_origin,
    paper_layout=_table_1b,
    without_papers={
        "title": "Side by side",
        "text": "The best deep net, and any recipe and other models of params.yaml.",
        "in_readme": False,
        "is_folded": True,
        "page_layout": None,
    },
)
def drnn_comparison(study: Study) -> DataFrame:
    """The paper's rows, then ours: more baselines, our best shape on dev, and our recipe."""
    if study.family("drnn", "baseline", "recipe").empty:
        return DataFrame()
    nets, baselines = study.family("drnn"), study.family("baseline")
    best = [*study.best_on_dev("drnn").name, *nets.name][:1]
    papers = [*published.DRNN_BASELINES, published.BEST_SHAPE]
    ours = [*baselines.name, *best, *nets.name[nets.name == published.BEST_SHAPE]]
    rows = study.beside_published(
        study.family("drnn", "baseline"), study.papers_first(papers, ours)
    )

    is_net = rows.name.isin([published.BEST_SHAPE, *best])
    rows["title"] = rows.title.mask(is_net, [f"DRNN ({n.replace('×', ', ')})" for n in rows.name])
    rows["origin"] = [THE_PAPERS if name in papers else NOT_THE_PAPERS for name in rows.name]
    is_best = is_net & rows.chosen & ~rows.name.isin(papers)
    rows = noted(rows, "the grid's best shape on dev", is_best)
    if study.has_published:
        rows = noted(rows, rows.published_note, rows.published_note.fillna("") != "")
        two_class = "the published binary figure is of a separately trained two-class model"
        rows = noted(rows, two_class, ~is_net & rows.published_binary.notna())

    for _, recipe in study.family("recipe").assign(origin=NOT_THE_PAPERS).groupby("setting"):
        title = published.TITLES.get(model := recipe.model.iloc[0], model)
        own = noted(recipe, f"our own settings of the {title}, chosen on dev")
        why = "one model, the mean of its seeds' probabilities, so no standard deviation"
        together = ensemble_row(study, recipe, why).assign(origin=NOT_THE_PAPERS)
        rows = stacked(rows, own, together)
    rows = with_accuracy_intervals(study, rows, "root", "binary")
    intervals = interval_columns("root", "binary")
    columns = f"model origin {_SCORES} {intervals} published_source vectors note"
    return study.table(rows.assign(model=rows.title), columns)


def ensemble_row(study: Study, recipe: DataFrame, note: str) -> DataFrame:
    """`recipe` is the recipe's row of `study.models`."""
    own = recipe.iloc[0]
    row: Row = {"title": f"{own.title}, ensemble", "seeds": own.seeds, "vectors": own.vectors}
    if study.ensemble is None:
        row["note"] = ["an ensemble needs two seeds or more"]
    else:
        row |= study.ensemble | {"parameters": own.seeds * own.parameters, "scored": own.seeds}
        row["note"] = [note]
    return DataFrame([row], dtype=object)


def _xu_and_wangs_table_1(study: Study, rows: DataFrame) -> DataFrame:
    """A column for each model, and rows for all nodes and for roots."""
    rows = rows.set_index("model")
    notes = rows.note.explode().dropna()
    named = [f"{', '.join(each.index)}: {note}" for note, each in notes.groupby(notes, sort=False)]
    lines: list[Row] = []
    for measure, name in (("all", "All"), ("root", "Root")):
        column = f"{study.split}_{measure}"
        labels = {column: name, f"{column}_sd": "±", f"published_{measure}": f"{name}, paper"}
        for source, cells in rows.filter(labels).dropna(axis=1, how="all").items():
            lines.append({"Model": labels[source], **cells, "note": [] if lines else named})
    return DataFrame(lines or [{"Model": "All", "note": named}], dtype=object)


@table(
    "Linear recursive nets",
    "Xu and Wang's Table 1. Their measure is all-node accuracy, which counts every word and "
    "phrase and cannot be compared with root accuracy.",
    shown="model test_all published_all test_phrases test_root published_root seeds width middle",
    figure=models.linear_variants,
    diagram=linear_nets,
    in_readme=True,
    is_headline=True,
    is_the_papers=True,
    paper_layout=_xu_and_wangs_table_1,
    without_papers={
        "text": "Their settings are chosen on all-node accuracy, which counts every labelled "
        "phrase. Where only whole rows have labels, it equals root accuracy."
    },
)
def linear_variants(study: Study) -> DataFrame:
    if (linear := study.family("linear")).empty:
        return DataFrame()
    baselines = [
        name for name in study.family("baseline").name if name in published.LINEAR_BASELINES
    ]
    papers = [*published.LINEAR_BASELINES, *published.LINEAR_VARIANTS]
    names = study.papers_first(papers, [*baselines, *linear.name])
    rows = study.beside_published(study.family("baseline", "linear"), names)
    rows = with_accumulators(rows)
    if study.has_published:
        steps = [f"chosen at a step of {step}, and {NOT_IN_THE_APPENDIX}" for step in rows.step]
        rows = noted(rows, steps, published.off_the_appendix(rows))
    control = "our control: h1L with a ReLU, which the paper does not run"
    columns = (
        "model width middle step parameters seeds dev_all test_all test_all_sd "
        "published_all test_phrases dev_root test_root test_root_sd published_root "
        f"{interval_columns('all', 'root')} published_source vectors note"
    )
    rows = noted(rows, control, rows.name == RELU_CONTROL).assign(model=rows.title)
    return study.table(with_accuracy_intervals(study, rows, "all", "root"), columns)


def with_accumulators(rows: DataFrame) -> DataFrame:
    """Note each start of AdaGrad's accumulator but the default, which a record omits."""
    starts = [isinstance(each, dict) and each.get("accumulator") for each in rows.settings]
    return noted(rows, [f"AdaGrad's accumulator starts at {start}" for start in starts], starts)
