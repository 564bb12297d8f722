"""Claims about a study's models, and the sentences that say how each is tested."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, model_validator

from sentitree.core.settings.base import AnyNumber, OneOrMore, Section

OWN = "your own"
CONFIRMATORY = "ours, confirmatory"  # stated before its runs, and judged on folds 1 to 4 alone
RELATIONS = {"beats": "beats", "is as good as": "equals"}
# What a test may name in place of a comparison, and how many models each takes, if that is fixed.
ANALYSES: dict[str, int | None] = {
    "depth_effect": 0,
    "perturbation": 0,
    "intensity": 0,
    "neighbor_agreement": 0,
    "middle_neighbors": 0,
    "divergence": 1,
    "class_biases": 2,
    "training_time": 2,
    "pooled_depth": None,
}

_COMPARISON = re.compile(
    r"(?i)(.+?) (beats|is as good as) (.+?)"
    r"(?: on (root|binary|all|reversed|words|phrases)(?:-node)?)?"
)
_FIGURE = re.compile(r"\d+(\.\d+)?%")


class ClaimTest(NamedTuple):
    kind: str  # "beats", "equals", or one of `ANALYSES`
    names: tuple[str, ...]  # of models
    measure: str = "root"
    figure: float | None = None  # an accuracy that stands in for the second model


def parse_test(sentence: str) -> ClaimTest:
    """Such as "mine beats 4×174 on root", "mine beats 80% on all" or "divergence of mine"."""
    sentence = " ".join(sentence.split()).rstrip(".")
    if found := _COMPARISON.fullmatch(sentence):
        first, verb, second, measure = found.groups("root")
        relation = RELATIONS[verb.lower()]
        if _FIGURE.fullmatch(second):
            return ClaimTest(relation, (first,), measure.lower(), float(second[:-1]))
        return ClaimTest(relation, (first, second), measure.lower())
    analysis, _, models = sentence.partition(" of ")
    if analysis not in ANALYSES:
        raise ValueError(
            "should read `A beats B` or `A is as good as B`, then `on` root, binary, all, "
            f"reversed, words or phrases, or name one of the analyses {', '.join(ANALYSES)}"
        )
    names = tuple(re.split(" and |, ", models)) if models else ()
    count = ANALYSES[analysis]
    if (len(names) < 2) if count is None else (len(names) != count):
        form = {0: "", 1: " of A", 2: " of A and B", None: " of A, B and C"}[count]
        raise ValueError(f"should read `{analysis}{form}`")
    return ClaimTest(analysis, names)


def _checked(sentence: str) -> str:
    parse_test(sentence)
    return sentence


class Claim(Section):
    claim: str
    tests: OneOrMore[Annotated[str, AfterValidator(_checked)]]
    source: str = OWN  # the claims of one source are one family for Holm's correction
    question: str | None = None  # the report opens with its answer
    about: AnyNumber[str] = Field(default=[])  # settings in which the sides have to differ
    breakdown: bool = False  # also show on which sentences and phrases the sides differ
    published: float | None = None  # the difference that a paper prints, if its sides are variants

    @model_validator(mode="before")
    @classmethod
    def _from_a_sentence(cls, value: Any) -> Any:
        return {"claim": value, "tests": _checked(value)} if isinstance(value, str) else value


def is_claims_file(entry: Any) -> bool:
    return isinstance(entry, str) and entry.lower().endswith((".yaml", ".yml"))
