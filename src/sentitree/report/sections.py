"""The report's tables and figures in their order, and the words around them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pandas import DataFrame

from sentitree.report import (
    analysis_tables,
    claims,
    claims_figure,
    contextual,
    drnn_figures,
    drnn_tables,
    layouts,
    linear_tables,
    model_figures,
    own_tables,
    run_tables,
)
from sentitree.report.layouts import Layout
from sentitree.report.sheet import Picture
from sentitree.report.study import Study


class Section(NamedTuple):
    """One table, with its figure if it has one. All their files follow from this entry."""

    table: str  # the name of its files
    make: Callable[[Study], DataFrame]  # empty where the grid has nothing for it
    title: str
    text: str
    columns: str  # those that the page shows; a column's `_sd` is shown in its cell
    draw: Callable[[Study, DataFrame], Picture | None] | None = None  # given plain numbers
    is_main: bool = False  # in README.md too
    is_folded: bool = False
    rows: Layout | None = None  # picks, groups or adds to the table before its columns are taken
    paper: Layout | None = None  # for LaTeX and Markdown, where that differs: all its columns


_SCORES = "test_root published_root test_binary published_binary test_all"
SECTIONS = (
    Section(
        "scores",
        own_tables.scores,
        "Your models",
        "Each model at the setting that won on dev, then two baselines that know no trees. "
        "Macro-F1 counts every class alike, however rare.",
        "model accuracy macro_f1 seeds",
        is_main=True,
    ),
    Section(
        "classes",
        own_tables.classes,
        "Each class",
        "The exported model, which is the run with the best dev accuracy.",
        "class rows precision recall f1 most_mistaken_for times",
        is_main=True,
    ),
    Section(
        "drnn_depth_width",
        drnn_tables.depth_width,
        "Depth and width",
        "Irsoy and Cardie's Table 1a. Each shape is shown at the dropout rate that won on dev.",
        f"shape {_SCORES} dev_root seeds dropout parameters",
        drnn_figures.accuracy_by_depth,
        is_main=True,
        paper=layouts.depth_width,
    ),
    Section(
        "drnn_comparison",
        drnn_tables.comparison,
        "Against the baselines",
        "Irsoy and Cardie's Table 1b. Our models share their splits and their scoring.",
        f"model {_SCORES} dev_root seeds",
        model_figures.comparison,
        is_main=True,
        rows=layouts.by_origin,
        paper=layouts.comparison,
    ),
    Section(
        "linear_variants",
        linear_tables.variants,
        "Linear recursive nets",
        "Xu and Wang's Table 1. Their measure is all-node accuracy, which counts every word and "
        "phrase and cannot be compared with root accuracy.",
        "model test_all published_all test_root published_root dev_all seeds width middle",
        model_figures.linear_variants,
        is_main=True,
        paper=layouts.variants,
    ),
    Section(
        "claims",
        claims.claims,
        "The papers' claims",
        "Each difference is the first model's test accuracy minus the second's, with a 95% "
        "interval from a paired bootstrap over sentences and seeds. A claim holds where the "
        "interval lies above 0, and is contradicted where it lies below. “As good as” holds where "
        "it lies within one point of 0, and is contradicted where it lies wholly outside.",
        "pair difference interval verdict published_difference measure seeds",
        claims_figure.differences,
        is_main=True,
        rows=layouts.claims,
    ),
    Section(
        "contextual",
        contextual.scores,
        "Contextual leaves",
        "Our models all read the same fixed leaves, and learn from every labelled phrase. The last "
        "two are controls, without the sentence's own tree.",
        "model test_root published_root test_binary test_all dev_root seeds depth width parameters",
        contextual.scores_figure,
        is_main=True,
        rows=contextual.by_origin,
    ),
    Section(
        "contextual_claims",
        contextual.verdicts,
        "What trees and depth add to contextual leaves",
        "Each difference is the first model's test accuracy minus the second's, with a 95% "
        "interval from a paired bootstrap over sentences and seeds. A claim holds where the "
        "interval lies above 0, and is contradicted where it lies below.",
        "pair measure difference interval verdict seeds",
        contextual.verdicts_figure,
        is_main=True,
        rows=layouts.claims,
    ),
    Section(
        "ablation",
        drnn_tables.ablation,
        "What our recipe's ingredients add",
        "Each row changes the recipe and trains one seed, so small differences are noise. Only "
        "dev is shown, since the recipe is chosen on it.",
        "change dev_root dev_root_difference dev_all dev_all_difference seeds settings",
        is_main=True,
    ),
    Section(
        "drnn_dropout",
        drnn_tables.dropout,
        "Dropout",
        "Each shape's rate is chosen on the dev root accuracy of its first seed.",
        "shape dropout chosen first_seed_dev_root seeds dev_root test_root",
        drnn_figures.dropout_heat_map,
        is_folded=True,
    ),
    Section(
        "drnn_perturbation",
        analysis_tables.perturbation,
        "Replacing one word",
        "Irsoy and Cardie's Figure 3: the change of each layer's state at the nodes between a "
        "word and the root.",
        "node phrase",
        drnn_figures.perturbation,
        rows=layouts.nodes,
        paper=layouts.perturbation,
    ),
    Section(
        "drnn_neighbors",
        analysis_tables.neighbors,
        "Nearest phrases",
        "Irsoy and Cardie's Table 2: the phrases of the data whose states lie nearest to the "
        "query's in each layer, by L1 distance.",
        "rank phrase distance published_phrase",
        rows=layouts.by_query,
        paper=layouts.neighbors,
    ),
    Section(
        "linear_sweeps",
        linear_tables.sweeps,
        "Settings of the linear nets",
        "Xu and Wang's appendix. It does not say which block is which model: this is our reading.",
        "model width middle step chosen seeds train_all published_train_all dev_all "
        "published_dev_all test_all published_test_all",
        model_figures.sweeps,
        is_folded=True,
    ),
    Section(
        "phrase_length",
        run_tables.phrase_length,
        "Phrase length",
        "The best model of each family on dev, on labelled phrases of each length.",
        "name words phrases seeds accuracy",
        model_figures.phrase_length,
        is_folded=True,
    ),
    Section(
        "learning_curves",
        run_tables.learning_curves,
        "Learning curves",
        "Dev accuracy after each epoch, for the first seed of each chosen setting.",
        "name epoch loss dev_root dev_all",
        model_figures.learning_curves,
        is_folded=True,
    ),
    Section(
        "parser",
        analysis_tables.parser,
        "Our parser",
        "How closely the parser for raw text finds the data's brackets, and the sentiment accuracy "
        "of one run on the data's own trees, on the parser's and on balanced ones.",
        "trees dev_bracket_f1 test_bracket_f1 dev_root test_root model",
    ),
    Section(
        "timing",
        run_tables.timing,
        "Training time",
        "Processor seconds of one run of each chosen setting, without scoring. They depend on "
        "the machine and on what else it was doing.",
        "name seeds epochs_run seconds_per_epoch seconds_to_best_epoch times_h1L processor device",
        model_figures.accuracy_by_time,
        is_folded=True,
        rows=layouts.chosen,
    ),
    Section(
        "runs",
        run_tables.runs,
        "Every run",
        "Any of them can be made to stand alone with “sentitree export”.",
        "name width middle dropout seed status best_epoch dev_root dev_all test_root test_all run",
        is_folded=True,
    ),
)


# What differs where the data are the user's, of which the papers say nothing.
_ON_OWN_DATA: dict[str, dict[str, Any]] = {
    "drnn_depth_width": {"text": "Each shape is shown at the dropout rate that won on dev."},
    "drnn_comparison": {
        "title": "Side by side",
        "text": "The best deep net, and any recipe and other models of params.yaml.",
        "is_main": False,
        "is_folded": True,
        "rows": None,
    },
    "linear_variants": {
        "text": "Their settings are chosen on all-node accuracy, which counts every labelled "
        "phrase. Where only whole rows have labels, it equals root accuracy."
    },
    "claims": {"title": "Your claims"},
    "drnn_perturbation": {
        "text": "The change of each layer's state at the nodes between a word and the root."
    },
    "drnn_neighbors": {
        "text": "The phrases of the data whose states lie nearest to the query's in each layer, "
        "by L1 distance."
    },
    "linear_sweeps": {"text": "Every setting that was tried."},
}


def sections_of(study: Study) -> list[Section]:
    changes = _ON_OWN_DATA if study.is_own else {}
    return [each._replace(**changes.get(each.table, {})) for each in SECTIONS]


def introduction(study: Study) -> list[str]:
    """What made these results."""
    sizes = ", ".join(f"{count:,} {name}" for name, count in study.splits.items())
    data = "the Stanford Sentiment Treebank" if study.has_published else study.data
    facts = [f"Data: {data} ({sizes} sentences).", f"Pretrained vectors: {study.vectors}."]
    if study.has_published and study.family("drnn") and "word2vec-google-news" not in study.vectors:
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
