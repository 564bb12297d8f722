"""What depth is worth over the whole grid, and whether class borders explain it."""

from pandas import DataFrame

from sentitree.experiment.report.cells import estimate_cells, joined
from sentitree.experiment.report.estimates.class_biases import with_class_biases
from sentitree.experiment.report.estimates.comparisons import claims_in_force, obstacle
from sentitree.experiment.report.estimates.depth import depth_terms
from sentitree.experiment.report.figures import drnn
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.spec import table, with_intervals


@table(
    "What depth is worth",
    "A regression of test root accuracy on depth, size and dropout rate, over every setting of "
    "the deep nets. No setting is chosen, so no lucky choice decides. Each estimate is in points, "
    "with the other two held fixed, and has its 95% interval.",
    shown="term estimate interval settings",
    figure=drnn.depth_effect,
    page_layout=with_intervals,
)
def depth_effect(study: Study) -> DataFrame:
    rows = [
        term._asdict() | estimate_cells(term.estimate, "estimate") for term in depth_terms(study)
    ]
    for row in rows:
        if row["seeds"] == 1:
            row["note"] = ["a setting has one seed, whose noise the interval leaves out"]
    columns = "term estimate low high depth settings seeds vectors note"
    return study.table(DataFrame(rows, dtype=object), columns)


def _by_pair(study: Study, rows: DataFrame) -> DataFrame:
    return with_intervals(study, rows).assign(pair=rows["first"] + " against " + rows["second"])


@table(
    "Do class borders explain it?",
    "A net learns mostly from short phrases, which are mostly neutral, so it may put the borders "
    "between classes in the wrong places for sentences. Here each run of one net gets a "
    "bias for each class, fitted on dev sentences. Its rival stays as it is. “Neutral” is the "
    "share of sentences that the first model calls so.",
    shown="pair difference interval first_accuracy first_neutral sentences seeds",
    page_layout=_by_pair,
)
def class_biases(study: Study) -> DataFrame:
    asked = [
        test.entries
        for claim in claims_in_force(study)
        for test in claim.tests
        if test.asked.kind == "class_biases" and not obstacle(study, claim.stated, test)
    ]
    rows = [
        pair._asdict()
        | estimate_cells(pair.difference, "difference")
        | {"vectors": joined(study.model(entry)["vectors"] for entry in entries)}
        for entries in dict.fromkeys(asked)
        for pair in with_class_biases(study, *entries)
    ]
    columns = "first second difference low high first_accuracy first_neutral sentences seeds"
    return study.table(DataFrame(rows, dtype=object), f"{columns} vectors note")
