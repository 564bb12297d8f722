"""The analyses that a claim may name in place of a comparison."""

from collections.abc import Callable, Iterator

from pandas import DataFrame

from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, estimate_text
from sentitree.experiment.report.estimates import comparisons
from sentitree.experiment.report.estimates.by_length import (
    BY_LENGTH,
    NEEDS_FOLDS,
    contrast_by_length,
)
from sentitree.experiment.report.estimates.class_biases import with_class_biases
from sentitree.experiment.report.estimates.depth import DOUBLING, depth_terms
from sentitree.experiment.report.estimates.states import agreements, analysis_rows
from sentitree.experiment.report.naming import spoken
from sentitree.experiment.report.outcomes import NO_VERDICT, NOT_TESTED, ClaimOutcome, combined
from sentitree.experiment.report.study import ALL_FOLDS, OFFICIAL, Study
from sentitree.experiment.statistics.testing import verdict


def _depth_effect(study: Study) -> Iterator[ClaimOutcome]:
    if not (terms := [term for term in depth_terms(study) if term.term == DOUBLING]):
        yield ClaimOutcome(NOT_TESTED, _why_no_depth_effect(study))
    for term in terms:
        yield ClaimOutcome(
            verdict("beats", term.estimate),
            f"{term.term}, root: {estimate_text(term.estimate)}",
            "depth_effect",
            term.estimate,
            sides=("a net with twice the layers", "a shallower net of the same size"),
            vectors=[term.vectors],
            has_one_seed=term.seeds == 1,
        )


def _why_no_depth_effect(study: Study) -> str:
    if "test" not in study.splits:
        return "the data has no test split"
    if study.family("drnn").dropna(subset="test_root").depth.nunique() < 2:
        return "it needs scores of deep nets at two depths or more"
    return "the grid's shapes can't tell depth from size"


def _divergence(study: Study, model: Row) -> Iterator[ClaimOutcome]:
    """One run that explodes shows that states can. None that does shows little."""
    evidence = f"{model['diverged']} of {model['runs']} runs of {model['title']} diverged"
    notes = comparisons.variant_notes(study, [model])
    yield ClaimOutcome("holds" if model["diverged"] else "undecided", evidence, "runs", notes=notes)


def _pooled_depth(study: Study, *nets: Row) -> Iterator[ClaimOutcome]:
    """The mean of the deep ones minus that of the one-layer ones, on words and on phrases."""
    is_deep = [(net["depth"] or 1) > 1 for net in nets]
    if all(is_deep) or not any(is_deep):
        yield ClaimOutcome(NOT_TESTED, "it needs both deep nets and nets of one layer")
        return
    weights = [(1 if deep else -1) / is_deep.count(deep) for deep in is_deep]
    folds = ALL_FOLDS if study.have_folds(nets) else OFFICIAL
    for measure in BY_LENGTH:
        if not (found := contrast_by_length(study, weights, nets, measure, folds)):
            yield ClaimOutcome(NOT_TESTED, NEEDS_FOLDS)
            continue
        yield ClaimOutcome(
            verdict("beats", found),
            f"deep minus flat, on {measure}: {estimate_text(found)}",
            difference=found,
            sides=("the average deep net", "the average net of one layer"),
            measure=measure,
            vectors=[net["vectors"] for net in nets],
            notes=[f"The nets are {', '.join(net['title'] for net in nets)}"],
        )


def _figure_3(study: Study) -> DataFrame | str:
    """How far each of the paper's words moves each state, or why the study has no such figure."""
    rows = analysis_rows(study, "perturbation").infer_objects()
    if rows.empty:
        return "no net was analysed"
    words = {"coolest", "good", "bad", "worst"}
    if set(rows.word) != {"best"} or not words <= set(rows.replacement):
        return "`analyses` does not replace “best” by the paper's four words"
    if rows.layer.nunique() == 1:
        return "the analysed net has one layer"
    return rows.pivot_table("change", ["layer", "node"], "replacement")


def _intensity(study: Study) -> Iterator[ClaimOutcome]:
    """The paper reads its layer 2 so: at the root, words pair up by strength, not by polarity."""
    if isinstance(change := _figure_3(study), str):
        yield ClaimOutcome(NOT_TESTED, change)
        return
    root = change.loc[2].iloc[-1]
    by_strength = abs(root["worst"] - root["coolest"]) + abs(root["bad"] - root["good"])
    by_polarity = abs(root["worst"] - root["bad"]) + abs(root["coolest"] - root["good"])
    evidence = (
        f"in one net, at the root, words of one strength end {by_strength / 2:.1f} apart, and "
        f"words of one polarity {by_polarity / 2:.1f}"
    )
    found = "holds" if by_strength < by_polarity else "contradicted"
    yield ClaimOutcome(found, evidence, _if_shared(study, "drnn_perturbation"))


def _perturbation(study: Study) -> Iterator[ClaimOutcome]:
    """The paper reads its Figure 3 so: only the top layer tells "good" from "bad" throughout."""
    if isinstance(change := _figure_3(study), str):
        yield ClaimOutcome(NOT_TESTED, change)
        return
    in_order = change[["bad", "worst"]].min(axis=1) > change[["coolest", "good"]].max(axis=1)
    nodes, counts = len(change.loc[2]), in_order.groupby("layer").sum().tolist()
    evidence = (
        "in one net, negative words move the state more than positive ones at "
        f"{', '.join(map(str, counts))} of {nodes} nodes, from the first layer up"
    )
    if counts[-1] < nodes:
        found = "contradicted"
    else:
        found = "holds" if max(counts[:-1]) < nodes else "holds in part"
    yield ClaimOutcome(found, evidence, _if_shared(study, "drnn_perturbation"))


def _neighbor_agreement(study: Study) -> Iterator[ClaimOutcome]:
    """From the first layer to the top, fewer should share a word, and more the label."""
    top = {row.shared: row.over_first_layer for row in agreements(study) if row.over_first_layer}
    if not top:
        yield ClaimOutcome(NOT_TESTED, "it needs a deep net, and `analyses.drawn_queries`")
        return
    word, label = top.values()
    verdicts = [verdict("beats", word._replace(value=-word.value)), verdict("beats", label)]
    changes = "; ".join(f"sharing {kind}: {estimate_text(gain)}" for kind, gain in top.items())
    evidence = f"in one net, the top layer minus the first, {changes}"
    yield ClaimOutcome(combined(verdicts), evidence, _if_shared(study, "neighbor_agreement"))


def _middle_neighbors(study: Study) -> Iterator[ClaimOutcome]:
    """In layer 2 fewer should share a word than in the first, and fewer the label than on top."""
    rows = agreements(study)
    if max((row.layer for row in rows), default=0) < 3:
        yield ClaimOutcome(
            NOT_TESTED, "it needs a net of three layers, and `analyses.drawn_queries`"
        )
        return
    of_words, of_labels = (row for row in rows if row.layer == 2)
    word, label = of_words.over_first_layer, of_labels.under_top_layer
    assert word
    verdicts = [verdict("beats", word._replace(value=-word.value)), verdict("beats", label)]
    evidence = (
        f"in one net, sharing a word, layer 2 minus the first: {estimate_text(word)}; "
        f"sharing the label, the top layer minus layer 2: {estimate_text(label)}"
    )
    yield ClaimOutcome(combined(verdicts), evidence, _if_shared(study, "neighbor_agreement"))


def _if_shared(study: Study, table: str) -> str:
    """On the user's own data the analyses' tables are private, so no answer may link them."""
    return "verdicts" if study.is_own else table


def _class_biases(study: Study, first: Row, second: Row) -> Iterator[ClaimOutcome]:
    if unscored := [side["title"] for side in (first, second) if side["test_root"] is None]:
        yield ClaimOutcome(NOT_TESTED, f"{unscored[0]} has no score on a test split")
        return
    if not (pairs := with_class_biases(study, first["entry"], second["entry"])):
        yield ClaimOutcome(NOT_TESTED, f"the records of {second['title']} have no probabilities")
        return
    found = pairs[-1]
    yield ClaimOutcome(
        verdict("beats", found.difference),
        f"{found.first} minus {found.second}, root: {estimate_text(found.difference)}",
        "class_biases",
        found.difference,
        sides=(spoken(first), f"{spoken(second)} with class biases"),
        vectors=[first["vectors"], second["vectors"]],
        notes=comparisons.variant_notes(study, [first, second]),
        has_one_seed=found.seeds == 1,
    )


def _training_time(study: Study, fast: Row, slow: Row) -> Iterator[ClaimOutcome]:
    """In words, as the times depend on the machine."""
    if not (fast["seconds_to_best_epoch"] and slow["seconds_to_best_epoch"]):
        yield ClaimOutcome(NO_VERDICT, "a side has no best epoch")
        return
    ratio = slow["seconds_to_best_epoch"] / fast["seconds_to_best_epoch"]
    takes, theirs = f"{slow['title']} takes", f"Xu and Wang's {published.TIMES_FASTER} times"
    if ratio >= published.TIMES_FASTER:
        yield ClaimOutcome("holds", f"{takes} at least {theirs} as long", "timing")
    elif ratio >= 2:
        yield ClaimOutcome(
            "holds in part", f"{takes} over twice as long, but not {theirs}", "timing"
        )
    else:
        yield ClaimOutcome("contradicted", f"{takes} less than twice as long", "timing")


NAMED_TESTS: dict[str, Callable[..., Iterator[ClaimOutcome]]] = {
    "depth_effect": _depth_effect,
    "perturbation": _perturbation,
    "pooled_depth": _pooled_depth,
    "intensity": _intensity,
    "middle_neighbors": _middle_neighbors,
    "neighbor_agreement": _neighbor_agreement,
    "divergence": _divergence,
    "class_biases": _class_biases,
    "training_time": _training_time,
}
