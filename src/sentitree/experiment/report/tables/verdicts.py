"""The answers that the report opens with, and a verdict on each claim."""

from pandas import DataFrame

from sentitree.experiment.report.answers import answers_of
from sentitree.experiment.report.cells import Row, estimate_cells, joined
from sentitree.experiment.report.frames import NO_PRETRAINED_VECTORS
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.spec import table
from sentitree.experiment.report.verdicts import judged_claims


@table(
    "Answers",
    "Each estimate is that of the claim's first test, in points of accuracy, with the ends of its "
    "95% interval.",
    shown="question answer estimate low high",
)
def answers(study: Study) -> DataFrame:
    rows = []
    for answer in answers_of(study):
        row: Row = {"question": answer.question, "answer": answer.text, "note": [answer.basis]}
        if answer.estimate:
            row |= estimate_cells(answer.estimate, "estimate")
        rows.append(row | {"vectors": joined(answer.vectors)})
    return study.table(
        DataFrame(rows, dtype=object), "question estimate low high answer vectors note"
    )


@table(
    "A verdict on each claim",
    "Differences are in points with their 95% intervals, on the folds where both models have "
    "them. “In part” means that the rest is undecided or not tested, and “mixed” that some "
    "comparisons hold and others are contradicted.",
    shown="claim verdict evidence",
    in_readme=True,
    is_headline=True,
    page_layout=lambda study, rows: rows.assign(heading="Claims: " + rows.source),
)
def verdicts(study: Study) -> DataFrame:
    claims = judged_claims(study)
    sources = list(dict.fromkeys(claim.stated.source for claim in claims))
    rows = [
        {
            "source": claim.stated.source,
            "claim": claim.stated.claim,
            "verdict": claim.verdict,
            "evidence": claim.evidence,
            "vectors": joined(study.sources) or NO_PRETRAINED_VECTORS,
            "note": [note for outcome in claim.outcomes for note in outcome.notes],
        }
        for claim in sorted(claims, key=lambda claim: sources.index(claim.stated.source))
    ]
    return study.table(DataFrame(rows), "source claim verdict evidence vectors note")
