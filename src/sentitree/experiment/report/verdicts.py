"""One verdict on each claim, from its comparisons and from the analyses that it names."""

from collections.abc import Iterator
from dataclasses import dataclass

from sentitree.core.settings.claims import Claim
from sentitree.experiment.report.cells import estimate_text
from sentitree.experiment.report.estimates import comparisons
from sentitree.experiment.report.named_tests import NAMED_TESTS
from sentitree.experiment.report.naming import spoken
from sentitree.experiment.report.outcomes import NO_VERDICT, NOT_TESTED, ClaimOutcome, combined
from sentitree.experiment.report.study import CLAIM_MEASURES, OFFICIAL, Study, once
from sentitree.experiment.results import ListedTest

_MOST_PAIRS = 2  # beyond that the evidence goes by rival


@dataclass(frozen=True)
class JudgedClaim:
    stated: Claim
    outcomes: list[ClaimOutcome]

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


def _make(study: Study, claim: Claim, test: ListedTest) -> Iterator[ClaimOutcome]:
    if why := comparisons.obstacle(study, claim, test):
        yield ClaimOutcome(NOT_TESTED, why)
    elif analysis := NAMED_TESTS.get(test.asked.kind):
        yield from analysis(study, *map(study.model, test.entries))
    else:
        yield _of_comparison(study, comparisons.best_evidence(study, claim, test))


def _of_comparison(study: Study, found: comparisons.Comparison) -> ClaimOutcome:
    (first, second), asked = found.titles, found.test.asked
    table = "claims" if found.folds == OFFICIAL else "claims_on_folds"
    if found.difference is None:
        return ClaimOutcome(NO_VERDICT, "; ".join(found.notes), table)
    if found.verdict is None:
        why = "has failed" if found.sides[1]["failure"] else "is not reproduced"
        return ClaimOutcome(NO_VERDICT, f"no verdict against {second}, which {why}", table)
    pair = f"{first} minus {second}, {CLAIM_MEASURES[asked.measure]}"
    return ClaimOutcome(
        found.verdict,
        f"{pair}: {estimate_text(found.difference)}",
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
