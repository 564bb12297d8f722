"""The facts that the report states, for the pages. templates/prose.j2 has the sentences."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pandas import DataFrame

from sentitree.classify.draw.card import with_interval
from sentitree.classify.draw.terminal import printable
from sentitree.experiment.report import naming, published
from sentitree.experiment.report.answers import Answer, answers_of
from sentitree.experiment.report.cells import Row, fixed, harmless, records
from sentitree.experiment.report.relu_control import RELU_CONTROL, best_linear_net, linear_nets
from sentitree.experiment.report.reproduced import gaps_of, reproductions
from sentitree.experiment.report.study import MEASURE_NAMES, Study
from sentitree.experiment.report.templating import render


class Finding(NamedTuple):
    lead: str
    text: str
    details: list[str]


@dataclass
class Prose:
    """The report's words as plain text, which each page escapes in its own way."""

    opening: list[Finding] = field(default_factory=list)  # questions that no claim asks
    answers: list[Answer] = field(default_factory=list)
    terms: list[Finding] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    timed: list[Finding] = field(default_factory=list)  # these differ from machine to machine
    paragraphs: dict[str, str] = field(default_factory=dict)


def prose_of(study: Study, tables: Mapping[str, DataFrame]) -> Prose:
    prose = Prose(answers=[Answer(*map(harmless, each)) for each in answers_of(study)])

    def into(found: list[Finding]) -> Callable[..., str]:
        def add(lead: str, caller: Callable[[], str]) -> str:
            text, *details = map(_one_line, caller().split("\n- "))
            found.append(Finding(lead, text, details))
            return ""

        return add

    def paragraph(name: str, caller: Callable[[], str]) -> str:
        prose.paragraphs[name] = _one_line(caller())
        return ""

    rows = defaultdict(list, {name: records(table) for name, table in tables.items()})
    render(
        "prose.j2",
        opening=into(prose.opening),
        term=into(prose.terms),
        finding=into(prose.findings),
        timed_finding=into(prose.timed),
        paragraph=paragraph,
        study=study,
        tables=rows,
        naming=naming,
        published=published,
        MEASURES=MEASURE_NAMES,
        with_interval=with_interval,
        fixed=fixed,
        best=lambda family: _best(study, family),
        linear_rivals=records(linear_nets(study)),
        RELU_CONTROL=RELU_CONTROL,
        family=lambda name: records(study.family(name)),
        off_the_appendix=_off_the_appendix(study),
        gaps=gaps_of(study),
        reproductions=[] if study.results.extends_main else reproductions(study),
        has_answers=bool(prose.answers),
        standard_error=_standard_error(study),
    )
    return prose


def _best(study: Study, family: str) -> Row | None:
    best = best_linear_net(study) if family == "linear" else study.best_on_dev(family)
    return next(iter(records(best)), None)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _off_the_appendix(study: Study) -> list[str]:
    linear = study.family("linear")
    return linear.name[published.off_the_appendix(linear)].tolist()


def _standard_error(study: Study) -> float | None:
    """Of the median run's root accuracy."""
    runs = study.runs[study.runs.part == "grid"].drop_duplicates("run")
    scores = sorted(runs[f"{study.split}_root"].dropna())
    median = scores[len(scores) // 2] if scores else 0
    return math.sqrt(median * (100 - median) / len(study.labels)) if median else None
