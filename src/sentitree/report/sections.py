"""What the two pages show of each table, and the words around it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from pandas import DataFrame

from sentitree.report.drnn_tables import NOT_THE_PAPERS
from sentitree.report.study import NO_PRETRAINED_VECTORS, ONE_SEED, Study
from sentitree.report.table import Row, cell_text

MAX_ROWS_SHOWN = 300
_SIGNED = {"difference", "low", "high", "published_difference"}
_SIGNED |= {"dev_root_difference", "dev_all_difference"}


class Section(NamedTuple):
    table: str
    title: str
    text: str
    columns: str  # a column's `_sd` is shown in its cell
    figure: str = ""
    is_main: bool = False  # in README.md too
    is_folded: bool = False


_SCORES = "test_root published_root test_binary published_binary test_all"
SECTIONS = (
    Section(
        "drnn_depth_width",
        "Depth and width",
        "Irsoy and Cardie's Table 1a. Each shape is shown at the dropout rate that won on dev.",
        f"shape {_SCORES} dev_root seeds dropout parameters",
        "accuracy_by_depth",
        is_main=True,
    ),
    Section(
        "drnn_comparison",
        "Against the baselines",
        "Irsoy and Cardie's Table 1b. Our models share their splits and their scoring.",
        f"model {_SCORES} dev_root seeds",
        "comparison",
        is_main=True,
    ),
    Section(
        "linear_variants",
        "Linear recursive nets",
        "Xu and Wang's Table 1. Their measure is all-node accuracy, which counts every word and "
        "phrase and cannot be compared with root accuracy.",
        "model test_all published_all test_root published_root dev_all seeds width middle",
        "linear_variants",
        is_main=True,
    ),
    Section(
        "claims",
        "The papers' claims",
        "Each difference is the first model's test accuracy minus the second's, with a 95% "
        "interval from a paired bootstrap over sentences and seeds. A claim holds where the "
        "interval lies above 0, and is contradicted where it lies below. “As good as” holds where "
        "it lies within one point of 0, and is contradicted where it lies wholly outside.",
        "pair verdict difference interval published_difference measure seeds",
        is_main=True,
    ),
    Section(
        "ablation",
        "What our recipe's ingredients add",
        "Each row changes the recipe and trains one seed, so small differences are noise. Only "
        "dev is shown, since the recipe is chosen on it.",
        "change dev_root dev_root_difference dev_all dev_all_difference seeds settings",
        is_main=True,
    ),
    Section(
        "drnn_dropout",
        "Dropout",
        "Each shape's rate is chosen on the dev root accuracy of its first seed.",
        "shape dropout chosen first_seed_dev_root seeds dev_root test_root",
        "dropout",
        is_folded=True,
    ),
    Section(
        "drnn_perturbation",
        "Replacing one word",
        "Irsoy and Cardie's Figure 3: the change of each layer's state at the nodes between a "
        "word and the root. The table names those nodes.",
        "node phrase",
        "perturbation",
    ),
    Section(
        "drnn_neighbors",
        "Nearest phrases",
        "Irsoy and Cardie's Table 2: the phrases of the data whose states lie nearest to the "
        "query's in each layer, by L1 distance.",
        "rank phrase distance published_phrase",
    ),
    Section(
        "linear_sweeps",
        "Settings of the linear nets",
        "Xu and Wang's appendix. It does not say which block is which model: this is our reading.",
        "model width middle step chosen seeds train_all published_train_all dev_all "
        "published_dev_all test_all published_test_all",
        "linear_sweeps",
        is_folded=True,
    ),
    Section(
        "phrase_length",
        "Phrase length",
        "The best model of each family on dev, on labelled phrases of each length.",
        "name words phrases seeds accuracy",
        "accuracy_by_length",
        is_folded=True,
    ),
    Section(
        "learning_curves",
        "Learning curves",
        "Dev accuracy after each epoch, for the first seed of each chosen setting.",
        "name epoch loss dev_root dev_all",
        "learning_curves",
        is_folded=True,
    ),
    Section(
        "parser",
        "Our parser",
        "How closely the parser for raw text finds the data's brackets, and the sentiment accuracy "
        "of one run on the data's own trees, on the parser's and on balanced ones.",
        "trees dev_bracket_f1 test_bracket_f1 dev_root test_root model",
    ),
    Section(
        "timing",
        "Training time",
        "Processor seconds of one run of each chosen setting, without scoring. They depend on "
        "the machine and on what else it was doing.",
        "name seeds epochs_run seconds_per_epoch seconds_to_best_epoch times_h1L processor device",
        "accuracy_by_time",
        is_folded=True,
    ),
    Section(
        "runs",
        "Every run",
        "Any of them can be made to stand alone with “sentitree export”.",
        "name width middle dropout seed status best_epoch dev_root dev_all test_root test_all run",
        is_folded=True,
    ),
)


@dataclass
class Line:
    cells: list[str]
    marks: list[int]  # footnote numbers
    heading: str = ""  # of the group that starts here
    verdict: str = ""


@dataclass
class View:
    """A table as a page shows it."""

    headers: list[str]
    is_number: list[bool]
    lines: list[Line] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)
    remark: str = ""


def views(study: Study, tables: Mapping[str, DataFrame]) -> list[tuple[Section, View]]:
    return [(s, _view(study, s, tables[s.table])) for s in SECTIONS if s.table in tables]


def _view(study: Study, section: Section, table: DataFrame) -> View:
    table, vectors = _with_vectors(_rows_to_show(section.table, table))
    shown = table.reindex(columns=section.columns.split()).dropna(axis=1, how="all")
    columns, rows = list(shown), table.to_dict("records")
    view = View(list(map(_header, columns)), shown.map(_is_number).any().tolist())
    heading = ""
    for row in rows[:MAX_ROWS_SHOWN]:
        notes = [note for note in dict.fromkeys(row.get("note", ())) if note != ONE_SEED]
        view.footnotes += [note for note in notes if note not in view.footnotes]
        marks = sorted(view.footnotes.index(note) + 1 for note in notes)
        line = Line([_cell(row, column) for column in columns], marks)
        if row.get("heading", "") != heading:
            heading = line.heading = row["heading"]
        line.verdict = row.get("verdict") or ""
        view.lines.append(line)
    view.remark = f"Vectors: {vectors}."
    if "shape" in table and "seed" in table:
        view.remark += " Net: {shape}, dropout {dropout:g}, seed {seed}.".format_map(rows[0])
    if len(rows) > MAX_ROWS_SHOWN:
        view.remark += f" The first {MAX_ROWS_SHOWN} of {len(rows):,} rows are shown."
    return view


def _with_vectors(table: DataFrame) -> tuple[DataFrame, str]:
    """The vectors behind a table. Where only some rows read any, the others get a note."""
    names = table.vectors.dropna().str.split("; ").explode().unique()
    pretrained = [name for name in names if name not in ("", NO_PRETRAINED_VECTORS)]
    if pretrained and "note" in table:
        marks = [["no pretrained vectors"] * (v == NO_PRETRAINED_VECTORS) for v in table.vectors]
        table = table.assign(note=[a + b for a, b in zip(marks, table.note, strict=True)])
    return table, ", ".join(pretrained) or NO_PRETRAINED_VECTORS


def _rows_to_show(name: str, table: DataFrame) -> DataFrame:
    match name:
        case "drnn_comparison":
            return table.assign(
                heading=["Not the paper's" * (o == NOT_THE_PAPERS) for o in table.origin]
            )
        case "claims":
            cells = DataFrame(map(_claim_cells, table.to_dict("records")), dtype=object)
            return table.join(cells)
        case "drnn_perturbation":
            return table.drop_duplicates("node")
        case "drnn_neighbors":
            return table.assign(heading="“" + table["query"] + "”, layer " + table.layer.map(str))
        case "timing":
            return table.query("chosen == True")
    return table


def _claim_cells(row: Row) -> Row:
    seeds = (row[column] for column in ("first_seeds", "second_seeds"))
    return {
        "heading": f"{row['claim']} ({row['paper']})",
        "pair": f"{row['first']} against {row['second']}",
        "interval": f"{row['low']:+} to {row['high']:+}" if row["verdict"] else None,
        "seeds": " and ".join(str(count) for count in seeds if count is not None),
    }


def _header(column: str) -> str:
    return column.replace("_", " ").replace(" all", " all-node").replace(" f1", " F1")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(row: Row, column: str) -> str:
    value = row.get(column)
    if value is None:
        return "–"
    if column in _SIGNED:
        return f"{value:+}"
    if column in ("parameters", "phrases") and _is_number(value):
        return f"{value:,}"
    spread = row.get(f"{column}_sd")
    return cell_text(value) + (f" ± {spread}" if _is_number(spread) else "")


def introduction(study: Study) -> list[str]:
    """What made these results."""
    sizes = ", ".join(f"{count:,} {name}" for name, count in study.splits.items())
    data = "the Stanford Sentiment Treebank" if study.has_published else study.data
    facts = [f"Data: {data} ({sizes} sentences).", f"Pretrained vectors: {study.vectors}."]
    if study.has_published and "word2vec-google-news" not in study.vectors:
        facts.append("Irsoy and Cardie used word2vec's Google News vectors.")
    if study.results.preset:
        facts.append(f"Made with the preset “{study.results.preset}”, not the default grid.")
    if reused := study.results.reused:
        facts.append(f"{reused:,} of the {study.run_count:,} runs are reused from their records.")
    if study.results.left_out:
        facts.append(f"Left out for want of weights: {', '.join(study.results.left_out)}.")
    if study.split == "dev":
        facts.append("There is no test split, so all scores are on dev, which also chose them.")
    return facts


SYNTHETIC = (
    "These data are synthetic: a small grammar generated the sentences, and they are "
    "rule-labelled. The page shows that the pipeline works. It says nothing about the papers or "
    "about real text."
)
READING = (
    "Accuracies are in percent. Root counts whole sentences, and all-node every labelled word and "
    "phrase. Binary counts sentences that are not neutral, read from the five-class "
    "probabilities. Settings and epochs are chosen on dev. Figures are means over seeds, with ± "
    "one standard deviation where there are several."
)
CREDIT = (
    "The models are those of Irsoy and Cardie, “Deep Recursive Neural Networks for "
    "Compositionality in Language” (2014), and of Xu and Wang, “On the effectiveness and "
    "simplicity of linear recursive neural network”. Both papers use the Stanford Sentiment "
    "Treebank, whose sentences and labels are due to Socher, Perelygin, Wu, Chuang, Manning, Ng "
    "and Potts (EMNLP 2013)."
)
