"""Tables that other stages computed: Figure 3's numbers, Table 2 and the parser's."""

from pandas import DataFrame

from sentitree.experiment.analysis.analysis_records import ParserRecord
from sentitree.experiment.report import published
from sentitree.experiment.report.cells import estimate_cells, noted
from sentitree.experiment.report.estimates.states import ORIGIN, agreements, analysis_rows
from sentitree.experiment.report.figures import drnn
from sentitree.experiment.report.figures.parse_tree import parse_tree
from sentitree.experiment.report.frames import NO_PRETRAINED_VECTORS
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.spec import table, with_intervals


def _changes_by_layer(study: Study, rows: DataFrame) -> DataFrame:
    lines = [
        {"heading": f"“{each.word.iloc[0]}” replaced by “{replacement}”"}
        | {"node": node, "phrase": each.phrase.iloc[0]}
        | {f"Layer/{n}": change for n, change in zip(each.layer, each.change, strict=True)}
        for (replacement, node), each in rows.groupby(["replacement", "node"], sort=False)
    ]
    return DataFrame(lines, dtype=object)


@table(
    "Replacing one word",
    "Irsoy and Cardie's Figure 3: the change of each layer's state at the nodes between a "
    "word and the root.",
    shown="",
    figure=drnn.perturbation,
    diagram=parse_tree,
    is_folded=True,
    quotes_rows=True,
    paper_layout=_changes_by_layer,
    without_papers={
        "text": "The change of each layer's state at the nodes between a word and the root."
    },
)
def drnn_perturbation(study: Study) -> DataFrame:
    columns = ("word", "replacement", "layer", "node", "phrase", "change", *ORIGIN)
    return study.table(analysis_rows(study, "perturbation"), columns, {"change": 3})


def _by_query(study: Study, rows: DataFrame) -> DataFrame:
    pairs = zip(rows["query"], rows.layer, strict=True)
    return rows.assign(heading=[f"“{query}”, layer {layer}" for query, layer in pairs])


def _table_2(study: Study, rows: DataFrame) -> DataFrame:
    """Under each query, the layers side by side."""
    lines = []
    for query, found in rows.groupby("query", sort=False):
        for column, whose in (("phrase", ""), ("published_phrase", ", in the paper")):
            phrases = found.dropna(subset=column) if column in found else found[:0]
            for rank, each in phrases.groupby("rank"):
                line = dict(zip(each.layer.map("Layer {}".format), each[column], strict=True))
                notes = [] if whose else each.note.sum()
                lines.append(line | {"heading": f"“{query}”{whose}", "rank": rank, "note": notes})
    layers = (f"Layer {layer}" for layer in sorted(set(rows.layer)))
    return DataFrame(lines, columns=["heading", "rank", *layers, "note"], dtype=object)


@table(
    "Nearest phrases",
    "Irsoy and Cardie's Table 2: the phrases of the data whose states lie nearest to the "
    "query's in each layer, by L1 distance.",
    shown="rank phrase distance published_phrase",
    page_layout=_by_query,
    quotes_rows=True,
    paper_layout=_table_2,
    without_papers={
        "text": "The phrases of the data whose states lie nearest to the query's in each layer, "
        "by L1 distance."
    },
)
def drnn_neighbors(study: Study) -> DataFrame:
    if (rows := analysis_rows(study, "neighbors")).empty:
        return rows
    places = rows[["query", "layer", "rank"]].itertuples(index=False, name=None)
    rows = rows.assign(published_phrase=list(map(published.NEIGHBORS.get, places)))
    if study.has_published:
        differs = rows.published_phrase.notna() & (rows.depth != published.NEIGHBOR_LAYERS)
        rows = noted(rows, "the published phrases are of a three-layer net", differs)
    columns = ("query", "layer", "rank", "phrase", "distance", "published_phrase", *ORIGIN, "note")
    return study.table(rows, columns, {"distance": 3})


_AGREEMENT = (
    "The queries are phrases of two or three words, drawn from dev without those of the commonest "
    "label. Each figure is the share of their nearest training phrases, in percent. "
    "The 95% intervals allow for the luck of the queries, but not of the one run."
)


@table(
    "What neighbours share",
    f"Table 2 over many queries. {_AGREEMENT}",
    shown="shared layer share over_first_layer interval queries",
    page_layout=with_intervals,
    quotes_rows=True,  # none itself, but its record does
    without_papers={"text": _AGREEMENT},
)
def neighbor_agreement(study: Study) -> DataFrame:
    rows = []
    for found in agreements(study):
        row = analysis_rows(study, "agreement").iloc[0].to_dict() | found._asdict()
        if found.over_first_layer:
            row |= estimate_cells(found.over_first_layer, "over_first_layer")
        else:
            row["note"] = ["the other layers are compared with this one"]
        rows.append(row)
    columns = ("shared", "layer", "share", "over_first_layer", "low", "high", "queries", *ORIGIN)
    return study.table(DataFrame(rows, dtype=object), (*columns, "note"))


@table(
    "Our parser",
    "How closely the parser for raw text finds the data's brackets, and the sentiment accuracy "
    "of one run on the data's own trees, on the parser's and on balanced ones.",
    shown="trees dev_bracket_f1 test_bracket_f1 dev_root test_root model",
)
def parser(study: Study) -> DataFrame:
    if study.results.parser_table is None or study.results.exported is None:
        return DataFrame()
    run = study.run(study.results.exported)
    rows = DataFrame(ParserRecord.read(study.folder / study.results.parser_table).rows)
    scores = [column for column in rows if column.startswith(("dev_", "test_"))]
    rows = rows.astype(dict.fromkeys(scores, float))
    rows = rows.assign(model=run["title"], seeds=1, vectors=study.vectors)
    if run["vectors"] == NO_PRETRAINED_VECTORS:
        rows = noted(rows.assign(vectors=""), "the model reads no pretrained vectors")
    return study.table(rows, ["trees", *scores, "model", "seeds", "vectors", "note"])
