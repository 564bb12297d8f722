"""The answers to the claims' questions. One template words them all."""

from typing import NamedTuple

from sentitree.core.settings.claims import CONFIRMATORY
from sentitree.experiment.report.cells import fixed
from sentitree.experiment.report.frames import NO_PRETRAINED_VECTORS
from sentitree.experiment.report.study import Study, once
from sentitree.experiment.report.verdicts import (
    NO_VERDICT,
    NOT_TESTED,
    JudgedClaim,
    Outcome,
    judged_claims,
)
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
    return [
        _answer(claim.stated.question, claim)
        for claim in judged_claims(study)
        if claim.stated.question
    ]


def _answer(question: str, claim: JudgedClaim) -> Answer:
    outcomes = claim.outcomes
    vectors = list(dict.fromkeys(source for outcome in outcomes for source in outcome.vectors))
    text = " ".join(dict.fromkeys([_REPLIES[claim.verdict], *map(_sentence, outcomes)]))
    basis = [_standing(claim.stated.source)]
    if pretrained := [source for source in vectors if source != NO_PRETRAINED_VECTORS]:
        basis.append(f"Vectors: {', '.join(pretrained)}.")
    notes = (note for outcome in outcomes for note in outcome.notes)
    basis += dict.fromkeys(f"{note}." for note in notes)
    if any(outcome.has_one_seed for outcome in outcomes):
        basis.append("A model has one seed, so the interval leaves out its seed noise.")
    first = outcomes[0]
    return Answer(question, text, " ".join(basis), first.table, first.difference, vectors)


def _standing(source: str) -> str:
    if source == CONFIRMATORY:
        return "Confirmatory: we stated the claim before its runs."
    if source.endswith("exploratory"):
        return "Exploratory: we asked this after seeing results."
    return f"The claim's source: {source}."


def _sentence(outcome: Outcome) -> str:
    """With the winner first, and the interval as that side's lead."""
    if (found := outcome.difference) is None:
        return f"{_capitalised(outcome.evidence)}."
    winner, loser = outcome.sides
    if found.value < 0:
        winner, loser, found = loser, winner, found._replace(value=-found.value)
    size, low, high = (fixed(value, 1) for value in (found.value, *found.interval))
    winner = _capitalised(winner)
    lead = f"by {size} points {_COUNTED[outcome.measure]} ({low} to {high})"
    if outcome.relation == "equals" and outcome.verdict == "holds":
        return f"{winner} leads {loser} {lead}, which is less than a point."
    if outcome.verdict != "undecided":
        return f"{winner} beats {loser} {lead}."
    if outcome.relation == "equals":
        return f"{winner} leads {loser} {lead}, which may or may not be within a point."
    if outcome.is_turned_by_rate:
        return f"{winner} leads {loser} {lead}, but a dropout rate that lost on dev reverses that."
    if found.interval[0] > 0:  # but not after Holm's correction
        return f"{winner} leads {loser} {lead}, which could be luck among all our comparisons."
    return f"{winner} leads {loser} {lead}, which could be luck."


def _capitalised(text: str) -> str:
    """A name such as h1L or word-layer keeps its letters."""
    word = text.partition(" ")[0]
    return text[0].upper() + text[1:] if word.isalpha() and word.islower() else text
