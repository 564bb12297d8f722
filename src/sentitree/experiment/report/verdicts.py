"""One verdict on each claim, from its comparisons and from the analyses that it names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sentitree.core.settings.claims import Claim
from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, with_interval
from sentitree.experiment.report.estimates import comparisons
from sentitree.experiment.report.estimates.class_biases import with_class_biases
from sentitree.experiment.report.estimates.depth import DOUBLING, depth_terms
from sentitree.experiment.report.estimates.states import agreements, analysis_rows
from sentitree.experiment.report.naming import spoken
from sentitree.experiment.report.study import MEASURE_NAMES, OFFICIAL, Study, once
from sentitree.experiment.results import ListedTest
from sentitree.experiment.statistics.intervals import Estimate
from sentitree.experiment.statistics.testing import verdict

NOT_TESTED, NO_VERDICT = "not tested", "no verdict"
_MOST_PAIRS = 2  # beyond that the evidence goes by rival


@dataclass(frozen=True)
class Outcome:
    """Of one test. Where it measures a difference, the fields after `table` word it."""

    verdict: str
    evidence: str
    table: str = "verdicts"  # that has its numbers
    difference: Estimate | None = None
    sides: Sequence[str] = ()  # for a sentence
    titles: Sequence[str] = ()  # for a table
    relation: str = "beats"
    measure: str = "root"
    vectors: Sequence[str] = ()
    notes: Sequence[str] = ()  # on variants
    has_one_seed: bool = False
    is_turned_by_rate: bool = False  # a dropout rate that lost on dev gives the other sign

    @property
    def is_judged(self) -> bool:
        return self.verdict not in (NOT_TESTED, NO_VERDICT)


@dataclass(frozen=True)
class JudgedClaim:
    stated: Claim
    outcomes: list[Outcome]

    @property
    def verdict(self) -> str:
        return combined(outcome.verdict for outcome in self.outcomes)

    @property
    def evidence(self) -> str:
        judged = [outcome for outcome in self.outcomes if outcome.is_judged]
        parts = [outcome.evidence for outcome in judged]
        if len(judged) > _MOST_PAIRS and all(outcome.titles for outcome in judged):
            rivals: dict[str, list[str]] = {}
            for rival in dict.fromkeys(outcome.titles[1] for outcome in judged):
                own = combined(each.verdict for each in judged if each.titles[1] == rival)
                rivals.setdefault(own, []).append(rival)
            parts = [f"{word} against {', '.join(names)}" for word, names in rivals.items()]
        parts += [outcome.evidence for outcome in self.outcomes if not outcome.is_judged]
        return "; ".join(dict.fromkeys(parts))


@once
def judged_claims(study: Study) -> list[JudgedClaim]:
    return [
        JudgedClaim(claim.stated, [o for t in claim.tests for o in _make(study, claim.stated, t)])
        for claim in comparisons.claims_in_force(study)
    ]


def combined(verdicts: Iterable[str]) -> str:
    """“In part” where some tests decide it one way, and the others don't decide."""
    distinct = set(verdicts)
    decided = distinct - {"undecided", NOT_TESTED, NO_VERDICT}
    directions = {word.removesuffix(" in part") for word in decided}
    if not decided:
        return next(word for word in ("undecided", NO_VERDICT, NOT_TESTED) if word in distinct)
    if len(directions) > 1:
        return "mixed"
    return decided.pop() if len(distinct) == 1 else f"{directions.pop()} in part"


def _make(study: Study, claim: Claim, test: ListedTest) -> Iterator[Outcome]:
    if why := comparisons.obstacle(study, claim, test):
        yield Outcome(NOT_TESTED, why)
    elif analysis := _ANALYSES.get(test.asked.kind):
        yield from analysis(study, *map(study.model, test.entries))
    else:
        yield _of_comparison(study, comparisons.best_evidence(study, claim, test))


def _of_comparison(study: Study, found: comparisons.Comparison) -> Outcome:
    (first, second), asked = found.titles, found.test.asked
    table = "claims" if found.folds == OFFICIAL else "claims_on_folds"
    if found.difference is None:
        return Outcome(NO_VERDICT, "; ".join(found.notes), table)
    if found.verdict is None:
        why = "has failed" if found.sides[1]["failure"] else "is not reproduced"
        return Outcome(NO_VERDICT, f"no verdict against {second}, which {why}", table)
    pair = f"{first} minus {second}, {MEASURE_NAMES[asked.measure]}"
    return Outcome(
        found.verdict,
        f"{pair}: {with_interval(found.difference)}",
        table,
        found.difference,
        sides=[*map(spoken, found.sides), f"an accuracy of {second}"][:2],
        titles=found.titles,
        relation=asked.kind,
        measure=asked.measure,
        vectors=[side["vectors"] for side in found.sides],
        notes=comparisons.variant_notes(study, found.sides),
        has_one_seed=any(side["seeds"] == 1 for side in found.sides),
        is_turned_by_rate=found.is_turned_by_rate,
    )


def _depth_effect(study: Study) -> Iterator[Outcome]:
    if not (terms := [term for term in depth_terms(study) if term.term == DOUBLING]):
        yield Outcome(NOT_TESTED, _why_no_depth_effect(study))
    for term in terms:
        yield Outcome(
            verdict("beats", term.estimate),
            f"{term.term}, root: {with_interval(term.estimate)}",
            "depth_effect",
            term.estimate,
            sides=("a net with twice the layers", "a net of the same size"),
            vectors=[term.vectors],
            has_one_seed=term.seeds == 1,
        )


def _why_no_depth_effect(study: Study) -> str:
    if "test" not in study.splits:
        return "the data has no test split"
    if study.family("drnn").dropna(subset="test_root").depth.nunique() < 2:
        return "it needs scores of deep nets at two depths or more"
    return "the grid's shapes can't tell depth from size"


def _divergence(study: Study, model: Row) -> Iterator[Outcome]:
    """One run that explodes shows that states can. None that does shows little."""
    evidence = f"{model['diverged']} of {model['runs']} runs of {model['title']} diverged"
    notes = comparisons.variant_notes(study, [model])
    yield Outcome("holds" if model["diverged"] else "undecided", evidence, "runs", notes=notes)


def _perturbation(study: Study) -> Iterator[Outcome]:
    """The paper reads its Figure 3 so: only the top layer tells "good" from "bad" throughout."""
    rows = analysis_rows(study, "perturbation").infer_objects()
    if rows.empty:
        yield Outcome(NOT_TESTED, "no net was analysed")
        return
    words = {"coolest", "good", "bad", "worst"}
    if set(rows.word) != {"best"} or not words <= set(rows.replacement):
        yield Outcome(NOT_TESTED, "`analyses` does not replace “best” by the paper's four words")
        return
    if rows.layer.nunique() == 1:
        yield Outcome(NOT_TESTED, "the analysed net has one layer")
        return
    change = rows.pivot_table("change", ["layer", "node"], "replacement")
    in_order = change[["bad", "worst"]].min(axis=1) > change[["coolest", "good"]].max(axis=1)
    nodes, counts = rows.node.nunique(), in_order.groupby("layer").sum().tolist()
    evidence = (
        "in one net, negative words move the state more than positive ones at "
        f"{', '.join(map(str, counts))} of {nodes} nodes, from the first layer up"
    )
    if counts[-1] < nodes:
        found = "contradicted"
    else:
        found = "holds" if max(counts[:-1]) < nodes else "holds in part"
    yield Outcome(found, evidence, _if_shared(study, "drnn_perturbation"))


def _neighbor_agreement(study: Study) -> Iterator[Outcome]:
    """From the first layer to the top, fewer should share a word, and more the label."""
    top = {row.shared: row.over_first_layer for row in agreements(study) if row.over_first_layer}
    if not top:
        yield Outcome(NOT_TESTED, "it needs a deep net, and `analyses.drawn_queries`")
        return
    word, label = top.values()
    verdicts = [verdict("beats", word._replace(value=-word.value)), verdict("beats", label)]
    changes = "; ".join(f"sharing {kind}: {with_interval(gain)}" for kind, gain in top.items())
    evidence = f"in one net, the top layer minus the first, {changes}"
    yield Outcome(combined(verdicts), evidence, _if_shared(study, "neighbor_agreement"))


def _if_shared(study: Study, table: str) -> str:
    """On the user's own data the analyses' tables are private, so no answer may link them."""
    return "verdicts" if study.is_own else table


def _class_biases(study: Study, first: Row, second: Row) -> Iterator[Outcome]:
    if unscored := [side["title"] for side in (first, second) if side["test_root"] is None]:
        yield Outcome(NOT_TESTED, f"{unscored[0]} has no score on a test split")
        return
    if not (pairs := with_class_biases(study, first["entry"], second["entry"])):
        yield Outcome(NOT_TESTED, f"the records of {second['title']} have no probabilities")
        return
    found = pairs[-1]
    yield Outcome(
        verdict("beats", found.difference),
        f"{found.first} minus {found.second}, root: {with_interval(found.difference)}",
        "class_biases",
        found.difference,
        sides=(spoken(first), f"{spoken(second)} with class biases"),
        vectors=[first["vectors"], second["vectors"]],
        notes=comparisons.variant_notes(study, [first, second]),
        has_one_seed=found.seeds == 1,
    )


def _training_time(study: Study, fast: Row, slow: Row) -> Iterator[Outcome]:
    """In words, as the times depend on the machine."""
    if not (fast["seconds_to_best_epoch"] and slow["seconds_to_best_epoch"]):
        yield Outcome(NO_VERDICT, "a side has no best epoch")
        return
    ratio = slow["seconds_to_best_epoch"] / fast["seconds_to_best_epoch"]
    takes, theirs = f"{slow['title']} takes", f"Xu and Wang's {published.TIMES_FASTER} times"
    if ratio >= published.TIMES_FASTER:
        yield Outcome("holds", f"{takes} at least {theirs} as long", "timing")
    elif ratio >= 2:
        yield Outcome("holds in part", f"{takes} over twice as long, but not {theirs}", "timing")
    else:
        yield Outcome("contradicted", f"{takes} less than twice as long", "timing")


_ANALYSES: dict[str, Callable[..., Iterator[Outcome]]] = {
    "depth_effect": _depth_effect,
    "perturbation": _perturbation,
    "neighbor_agreement": _neighbor_agreement,
    "divergence": _divergence,
    "class_biases": _class_biases,
    "training_time": _training_time,
}
