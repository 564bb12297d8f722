"""The answers to the claims' questions. One template words them all."""

from collections.abc import Iterator
from typing import NamedTuple

from sentitree.core.settings.claims import CONFIRMATORY, OWN
from sentitree.experiment.report.cells import fixed
from sentitree.experiment.report.frames import NO_PRETRAINED_VECTORS
from sentitree.experiment.report.naming import spoken_vectors
from sentitree.experiment.report.outcomes import NO_VERDICT, NOT_TESTED, ClaimOutcome, combined
from sentitree.experiment.report.study import Study, once
from sentitree.experiment.report.verdicts import JudgedClaim, judged_claims
from sentitree.experiment.statistics.intervals import Estimate

_REPLIES = {
    "holds": "Yes.",
    "holds in part": "In part.",
    "mixed": "It depends.",
    "undecided": "We can't tell.",
    "contradicted in part": "Not as far as we can tell.",
    "contradicted": "No.",
    NO_VERDICT: "There is no verdict.",
    NOT_TESTED: "This study does not test it.",
}
_COUNTED = {
    "root": "on sentences",
    "binary": "on telling positive sentences from negative ones",
    "all": "on all words and phrases",
    "reversed": "on sentences whose words alone suggest the opposite sentiment",
    "words": "on single words",
    "phrases": "on phrases of two words or more",
}


class Answer(NamedTuple):
    question: str
    text: str
    basis: str  # whose claim it is, on which vectors, and how any variants differ
    table: str  # that has the numbers
    estimate: Estimate | None  # of the first test: its first side minus its second
    vectors: list[str]


@once
def answers_of(study: Study) -> list[Answer]:
    """Claims that ask one question share its answer."""
    asking: dict[str, list[JudgedClaim]] = {}
    for claim in judged_claims(study):
        if claim.stated.question:
            asking.setdefault(claim.stated.question, []).append(claim)
    return [_answer(question, claims) for question, claims in asking.items()]


def _answer(question: str, claims: list[JudgedClaim]) -> Answer:
    outcomes = [outcome for claim in claims for outcome in claim.outcomes]
    vectors = list(dict.fromkeys(source for outcome in outcomes for source in outcome.vectors))
    by_vectors: dict[str, list[ClaimOutcome]] = {}
    for outcome in outcomes:
        by_vectors.setdefault(_vectors_of([outcome]), []).append(outcome)
    differ = len(by_vectors.keys() - {""}) > 1
    sentences = [_reply(outcomes, by_vectors)]
    for source, own in by_vectors.items():
        opening = f"On {source}, " if differ and source else ""
        sentences += map(_capitalised, _sentences(own, opening))
    text = " ".join(dict.fromkeys(sentences))

    basis = []
    for claim in claims:
        where, standing = _vectors_of(claim.outcomes), _standing(claim.stated.source)
        basis.append(
            f"On {where}: {standing}." if where else f"{standing[0].upper()}{standing[1:]}."
        )
    basis = list(dict.fromkeys(basis))
    notes = (note for outcome in outcomes for note in outcome.notes)
    basis += dict.fromkeys(f"{note}." for note in notes)
    if any(outcome.has_one_seed for outcome in outcomes):
        basis.append("A model has one seed, so the interval leaves out its seed noise.")
    tables = {outcome.table for outcome in outcomes}
    table = tables.pop() if len(tables) == 1 else "verdicts"  # which has the numbers of them all
    return Answer(question, text, " ".join(basis), table, outcomes[0].difference, vectors)


def _vectors_of(outcomes: list[ClaimOutcome]) -> str:
    sources = dict.fromkeys(source for outcome in outcomes for source in outcome.vectors)
    return " and ".join(spoken_vectors(each) for each in sources if each != NO_PRETRAINED_VECTORS)


def _reply(outcomes: list[ClaimOutcome], by_vectors: dict[str, list[ClaimOutcome]]) -> str:
    overall = combined(outcome.verdict for outcome in outcomes)
    on_each = {combined(o.verdict for o in own) for source, own in by_vectors.items() if source}
    if len(on_each) < 2:
        return _REPLIES[overall]
    if overall == "mixed":
        return "It depends on the word vectors."
    if on_each == {"holds", "undecided"}:
        return "Yes on some word vectors, and on others we can't tell."
    if on_each == {"contradicted", "undecided"}:
        return "No on some word vectors, and on others we can't tell."
    return _REPLIES[overall]


def _standing(source: str) -> str:
    if source == CONFIRMATORY:
        return "confirmatory, stated before its runs"
    if source.endswith("exploratory"):
        return "exploratory, and not yet confirmed on new runs"
    return "your own claim" if source == OWN else f"a claim of {source}"


def _sentences(outcomes: list[ClaimOutcome], opening: str) -> Iterator[str]:
    """With the winner first, and the interval as that side's lead."""
    last_pair = None
    for outcome in outcomes:
        if (found := outcome.difference) is None:
            last_pair = None
            yield f"{opening}{outcome.evidence}."
            continue
        winner, loser = outcome.sides
        if found.value < 0:
            winner, loser, found = loser, winner, found._replace(value=-found.value)
        size, low, high = (fixed(value, 1) for value in (found.value, *found.interval))
        lead = f"{size} points {_COUNTED[outcome.measure]} ({low} to {high})"
        caveat = _caveat(outcome, found)
        if (winner, loser) == last_pair:
            yield f"Its lead is {lead}{caveat}."
        else:
            yield f"{opening}{winner} {'leads' if caveat else 'beats'} {loser} by {lead}{caveat}."
        last_pair = (winner, loser)


def _caveat(outcome: ClaimOutcome, lead: Estimate) -> str:
    """Empty where the lead is a clear win."""
    if outcome.relation == "equals" and outcome.verdict == "holds":
        return ", which is less than a point"
    if outcome.verdict != "undecided":
        return ""
    if outcome.relation == "equals":
        return ", which may or may not be within a point"
    if outcome.is_turned_by_rate:
        return ", but a dropout rate that lost on dev reverses that"
    if lead.interval[0] > 0:  # but not after Holm's correction
        return ", which could be luck, given how many comparisons we make"
    return ", which could be luck"


def _capitalised(text: str) -> str:
    """A name such as h1L or word-layer keeps its letters."""
    word = text.partition(" ")[0]
    return text[0].upper() + text[1:] if word.isalpha() and word.islower() else text
