"""The comparisons that claims ask for, on the test split and on the folds."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from pandas import DataFrame

from sentitree.core.settings.claims import ANALYSES, CONFIRMATORY, OWN, Claim
from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, fixed, records
from sentitree.experiment.report.estimates import by_length
from sentitree.experiment.report.naming import differences, settings_of, what_differs
from sentitree.experiment.report.study import (
    ALL_FOLDS,
    CLAIM_MEASURES,
    NEW_FOLDS,
    NOT_REPRODUCED,
    OFFICIAL,
    FoldNumbers,
    Study,
    divergence_notes,
    once,
)
from sentitree.experiment.results import ListedClaim, ListedTest
from sentitree.experiment.statistics import testing
from sentitree.experiment.statistics.intervals import Estimate, accuracy, contrast

UNSCORED_FOLD = "a fold has no seed with a score"


@dataclass
class Comparison:
    claim: Claim
    test: ListedTest
    sides: list[Row]  # of `Study.settings`; one alone is compared with the test's fixed figure
    folds: FoldNumbers
    accuracies: list[float | None] = field(default_factory=list)
    difference: Estimate | None = None  # None where a side has no score
    verdict: testing.Verdict | None = None  # None too against a rival that is unfit
    p_holm: float | None = None
    notes: list[str] = field(default_factory=list)
    with_unchosen_rate: list[str] = field(default_factory=list)
    is_turned_by_rate: bool = False  # one of those has the other sign

    @property
    def titles(self) -> list[str]:
        figure = self.test.asked.figure
        return [side["title"] for side in self.sides] + ([] if figure is None else [f"{figure:g}%"])


def claims_in_force(study: Study) -> list[ListedClaim]:
    """The papers speak only of the treebank's five classes."""
    applies = study.is_treebank and study.results.task == "fine"
    return [c for c in study.results.claims if applies or c.stated.source not in published.PAPERS]


def obstacle(study: Study, claim: Claim, test: ListedTest) -> str:
    """Why this test would say nothing of the claim. Empty where it can be made."""
    if test.missing:
        return test.missing
    sides = [study.model(entry) for entry in test.entries]
    if claim.source == CONFIRMATORY and test.asked.kind in ANALYSES:
        return "it is judged on folds 1 to 4 alone, which only a comparison can be"
    if claim.source == CONFIRMATORY and not study.have_folds(sides):
        return "it is judged on the folds, and a model is not trained on them"
    if len(sides) == 1 and sides[0]["like"] is not None:
        sides.append(study.model(sides[0]["like"]))
    if len(sides) != 2:
        return ""
    if not (differing := differences(*sides)):
        return what_differs(*sides) if len(test.entries) == 2 or claim.about else ""
    pair, (first, second) = f"{sides[0]['title']} and {sides[1]['title']}", map(settings_of, sides)
    if unknown := [name for name in claim.about if name not in first or name not in second]:
        return f"{pair} have no setting {', '.join(unknown)} in common"
    if alike := [name for name in claim.about if name not in differing]:
        return f"{pair} do not differ in {', '.join(alike)}"
    return ""


@once
def on_the_test_split(study: Study) -> list[Comparison]:
    return _with_verdicts(
        study,
        [
            _compare(study, claim, test, [study.model(e) for e in test.entries], OFFICIAL)
            for claim, test in _asked(study)
            if claim.source != CONFIRMATORY
        ],
    )


@once
def on_the_folds(study: Study) -> list[Comparison]:
    """Of the pairs that both have folds. The official split suggested the confirmatory claims."""
    folded = cache(lambda folds: {r["entry"]: r for r in records(over_folds(study, folds))})
    found = []
    for claim, test in _asked(study):
        folds = NEW_FOLDS if claim.source == CONFIRMATORY else ALL_FOLDS
        sides = [study.model(entry) for entry in test.entries]
        if study.have_folds(sides) and (sides[1:] or folds == NEW_FOLDS):
            found.append(
                _compare(study, claim, test, [folded(folds)[e] for e in test.entries], folds)
            )
    for comparison in _with_verdicts(study, found):
        _check_unchosen_rates(study, comparison, list(folded(comparison.folds).values()))
    return found


def best_evidence(study: Study, claim: Claim, test: ListedTest) -> Comparison:
    """On the folds where they give a score, and else on the test split."""
    made = chain(on_the_folds(study), on_the_test_split(study))
    own = [each for each in made if each.claim is claim and each.test is test]
    return next((each for each in own if each.difference), own[-1])


def over_folds(study: Study, folds: FoldNumbers = ALL_FOLDS) -> DataFrame:
    """The rows of `study.settings` that have folds, with the counts and notes of those folds.

    `seeds` is the fewest that a fold after the official split has.
    """
    rows = study.summary[
        study.summary.part.isin(["grid", "folds"]) & study.summary.fold.isin(folds)
    ]
    totals = rows.groupby("setting")[["runs", "scored", "diverged", "test_sentences"]].sum()
    seeds = rows[rows.fold > 0].groupby("setting").seeds.min()
    totals = totals.join(seeds, how="inner").assign(note=divergence_notes)
    return study.settings.drop(columns=totals.columns).join(totals, on="setting", how="inner")


def _asked(study: Study) -> Iterator[tuple[Claim, ListedTest]]:
    for claim in claims_in_force(study):
        for test in claim.tests:
            if test.asked.kind not in ANALYSES and not obstacle(study, claim.stated, test):
                yield claim.stated, test


def _compare(
    study: Study, claim: Claim, test: ListedTest, sides: list[Row], folds: FoldNumbers
) -> Comparison:
    found = Comparison(claim, test, sides, folds)
    measure, figure = test.asked.measure, test.asked.figure
    weights = (1, -1)[: len(sides)]
    if measure in by_length.BY_LENGTH:
        found.accuracies = [by_length.accuracy_by_length(study, s, measure, folds) for s in sides]
        found.difference = by_length.contrast_by_length(study, weights, sides, measure, folds)
    else:
        counts = [study.tallies(side["setting"], measure, folds) or [] for side in sides]
        found.accuracies = [accuracy(*own) if own else None for own in counts]
        found.difference = contrast(weights, counts) if all(counts) else None
    if found.difference:
        if figure is not None:
            found.difference = found.difference._replace(value=found.difference.value - figure)
            found.accuracies.append(figure)
        found.notes += _remarks(study, found, found.difference)
    elif None not in found.accuracies:
        found.notes.append(by_length.NEEDS_FOLDS)
    elif folds != OFFICIAL and not all(study.tallies(s["setting"], "all", folds) for s in sides):
        found.notes.append(UNSCORED_FOLD)
    elif all(side["seeds"] for side in sides):
        found.notes.append(f"the data give no {CLAIM_MEASURES[measure]} accuracy on a test split")
    for side, notes in zip(sides, divergence_notes(DataFrame(sides)), strict=True):
        found.notes += [f"{side['title']}: {note}" for note in notes]
    return found


def _with_verdicts(study: Study, comparisons: list[Comparison]) -> list[Comparison]:
    """The comparisons of one source are one family for Holm's correction."""
    families: dict[str, list[tuple[Comparison, Estimate]]] = defaultdict(list)
    for each in comparisons:
        if each.difference and not _has_unfit_rival(each):
            families[each.claim.source].append((each, each.difference))
    for source, family in families.items():
        p_values = [testing.p_value(each.test.asked.kind, found) for each, found in family]
        if source == CONFIRMATORY:  # it was stated whole, so what is not tested yet counts too
            stated = sum(len(c.tests) for c in study.results.claims if c.stated.source == source)
            p_values += [1] * (stated - len(family))
        for (each, found), p in zip(family, testing.holm(p_values), strict=False):
            each.verdict, each.p_holm = testing.verdict(each.test.asked.kind, found, p), p
    return comparisons


def _has_unfit_rival(comparison: Comparison) -> bool:
    is_own = comparison.claim.source == OWN
    rivals = comparison.sides[1:]
    return any(rival["failure"] or (rival["not_reproduced"] and not is_own) for rival in rivals)


def _remarks(study: Study, comparison: Comparison, found: Estimate) -> Iterator[str]:
    (first, *second), asked = comparison.sides, comparison.test.asked
    for rival in (side for side in second if side["family"] == "baseline"):
        printed = published.figure(rival["name"], asked.measure)
        if rival["failure"]:
            yield f"{rival['title']} {rival['failure']}"
        elif rival["not_reproduced"]:
            yield f"{rival['title']} is {NOT_REPRODUCED}"
        elif study.has_published and printed and asked.measure != "binary":
            short = printed - fixed(rival[f"test_{asked.measure}"])  # on the official split
            if abs(short) > published.FAR:
                side = "short of" if short > 0 else "above"
                yield f"our {rival['title']} is {abs(short)} points {side} its published figure"
    if asked.kind == "equals" and found.interval[0] > 0:
        yield f"{first['title']} is the better of the two"
    yield from variant_notes(study, comparison.sides)
    if any(side["seeds"] == 1 for side in comparison.sides):
        yield "a side has one seed, so the interval leaves out its seed noise"
    if not second:
        yield "compared with a fixed figure"


def variant_notes(study: Study, sides: list[Row]) -> list[str]:
    """A title may outlive an edit. This says what really differs, from the runs' settings."""
    if not any(side["family"] == "variant" for side in sides):
        return []
    if len(sides) == 2:
        return [what_differs(*sides)]
    return [what_differs(s, study.model(s["like"])) for s in sides if s["like"] is not None]


def _check_unchosen_rates(study: Study, comparison: Comparison, folded: list[Row]) -> None:
    """A variant may put on the folds a dropout rate that lost on dev. If that rate turns the sign
    of a difference, the choice on dev decided it, and the comparison stays undecided."""
    claim, test, found = comparison.claim, comparison.test, comparison.difference
    if found is None:
        return
    for place, side in enumerate(comparison.sides):
        tried = study.settings.settings[study.settings.entry == side["entry"]].tolist()
        for other in folded:
            is_loser = other["settings"] in tried and set(differences(other, side)) == {"dropout"}
            if not is_loser or other["entry"] in test.entries:
                continue
            sides = [*comparison.sides[:place], other, *comparison.sides[place + 1 :]]
            if not (swapped := _compare(study, claim, test, sides, comparison.folds).difference):
                continue
            value, low, high = map(fixed, (swapped.value, *swapped.interval))
            comparison.with_unchosen_rate.append(
                f"with {side['title']} at dropout {other['dropout']}, which lost on dev: "
                f"{value:+}, from {low:+} to {high:+}"
            )
            if comparison.verdict and test.asked.kind == "beats" and value * fixed(found.value) < 0:
                comparison.verdict, comparison.is_turned_by_rate = "undecided", True
