"""What one test of a claim found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sentitree.experiment.statistics.intervals import Estimate

NOT_TESTED, NO_VERDICT = "not tested", "no verdict"


@dataclass(frozen=True)
class ClaimOutcome:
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
