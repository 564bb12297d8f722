"""Each comparison that a claim asks for, and for some a breakdown by kind of sentence."""

from pandas import DataFrame

from sentitree.core.settings.claims import OWN
from sentitree.experiment.report import published
from sentitree.experiment.report.cells import Row, estimate_cells, interval_text, joined, records
from sentitree.experiment.report.estimates import comparisons
from sentitree.experiment.report.estimates.breakdown import breakdown
from sentitree.experiment.report.estimates.by_length import NEEDS_FOLDS
from sentitree.experiment.report.estimates.comparisons import Comparison
from sentitree.experiment.report.figures import claims as figures
from sentitree.experiment.report.outcomes import NO_VERDICT
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.spec import table, with_intervals
from sentitree.experiment.statistics.testing import is_small

_COLUMNS = (
    "paper source claim first relation second measure first_seeds second_seeds first_accuracy "
    "second_accuracy difference low high p_holm verdict small"
)
_PLACES = {"p_holm": 4}


def _by_claim(study: Study, rows: DataFrame) -> DataFrame:
    def cells(row: Row) -> Row:
        seeds = (row[column] for column in ("first_seeds", "second_seeds"))
        return row | {
            "heading": f"{row['claim']} ({row['source']})",
            "pair": f"{row['first']} against {row['second']}",
            "interval": interval_text(row),
            "seeds": " and ".join(str(count) for count in seeds if count is not None),
            "note": [*row["note"], *row.get("with_unchosen_rate", ())],
        }

    return DataFrame(map(cells, records(rows)), dtype=object)


@table(
    "Each comparison",
    "Each difference is the first model's test accuracy minus the second's. Its 95% interval "
    "allows for the luck of both sentences and seeds. A verdict needs a p-value under 0.05 after "
    "Holm's correction, which allows for how many comparisons one source's claims make. "
    "“As good as” means within one point.",
    shown="pair difference interval verdict p_holm published_difference measure seeds",
    figure=figures.claims,
    page_layout=_by_claim,
)
def claims(study: Study) -> DataFrame:
    rows = DataFrame(map(_row, comparisons.on_the_test_split(study)), dtype=object)
    return study.table(rows, f"{_COLUMNS} published_difference vectors note", _PLACES)


@table(
    "Each comparison on all folds",
    "The same comparisons on the test sentences and the training sentences, each scored by "
    "runs that never saw it. The folds' training sets overlap, so an interval speaks of this "
    "training data, and not of any other. Where a dropout rate that lost on dev turns the sign, "
    "the comparison stays undecided. Confirmatory claims leave out the test sentences. The seeds "
    "are those of each fold after the official split.",
    shown="pair difference interval verdict p_holm measure seeds",
    figure=figures.claims_on_folds,
    page_layout=_by_claim,
)
def claims_on_folds(study: Study) -> DataFrame:
    rows = DataFrame(map(_row, comparisons.on_the_folds(study)), dtype=object)
    return study.table(rows, f"{_COLUMNS} sentences with_unchosen_rate vectors note", _PLACES)


def _row(found: Comparison) -> Row:
    claim, asked = found.claim, found.test.asked
    is_ours = claim.source == OWN or claim.source.startswith("ours")
    row: Row = {
        "paper": None if is_ours else claim.source,
        "source": claim.source,
        "claim": claim.claim,
        "relation": asked.kind,
        "measure": asked.measure,
        "p_holm": found.p_holm,
        "published_difference": claim.published or _published_difference(found),
        "sentences": found.sides[0]["test_sentences"],
        "with_unchosen_rate": found.with_unchosen_rate,
        "vectors": joined(side["vectors"] for side in found.sides),
        "note": found.notes,
    }
    row["first"], row["second"] = found.titles
    row |= zip(("first_seeds", "second_seeds"), (s["seeds"] for s in found.sides), strict=False)
    row |= zip(("first_accuracy", "second_accuracy"), found.accuracies, strict=False)
    if found.difference:
        row |= estimate_cells(found.difference, "difference")
        row |= {"verdict": found.verdict or NO_VERDICT, "small": is_small(found.difference)}
    return row


def _published_difference(found: Comparison) -> object:
    figures = [published.figure(side["name"], found.test.asked.measure) for side in found.sides]
    first, second = [*figures, None][:2]
    return first - second if first and second else None


def _by_pair(study: Study, rows: DataFrame) -> DataFrame:
    headings = [
        "{first} against {second}, on {sentences:,} sentences".format_map(row)
        for row in records(rows)
    ]
    return with_intervals(study, rows).assign(heading=headings)


@table(
    "Where two models differ",
    "Some comparisons, by kind of sentence and phrase. A net that composes better "
    "should gain most on phrases, and on reversed sentences: those whose words' labels add up to "
    "the other polarity. On these, each polarity counts half. The intervals are not corrected for "
    "their number.",
    shown="counted difference interval first_accuracy second_accuracy",
    page_layout=_by_pair,
)
def depth_gains(study: Study) -> DataFrame:
    made = [*comparisons.on_the_test_split(study), *comparisons.on_the_folds(study)]
    pairs = {c.test.entries: c for c in made if c.claim.breakdown and c.difference and c.sides[1:]}
    rows = []
    for found in pairs.values():
        shared = _row(found) | {"seeds": min(side["seeds"] for side in found.sides)}
        for share in breakdown(study, found.sides, found.folds):
            row = shared | {"counted": share.counted, "note": []}
            row |= {"first_accuracy": share.first, "second_accuracy": share.second}
            if share.difference:
                row |= estimate_cells(share.difference, "difference")
            else:
                row |= {"difference": share.first - share.second, "low": None, "high": None}
                row["note"] = [NEEDS_FOLDS]
            if share.counted == "all sentences":
                row["note"] = comparisons.variant_notes(study, found.sides)
            rows.append(row)
    columns = "first second counted first_accuracy second_accuracy difference low high sentences"
    return study.table(DataFrame(rows, dtype=object), f"{columns} seeds vectors note")
