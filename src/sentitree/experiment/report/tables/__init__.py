"""The report's tables. To add one, write a function with `@table` in one of these modules.

It gets a `Study`, picks and groups rows of its frames, and returns `study.table(rows, columns)`.
Its files, its place on the pages and its figure follow from that. `overview.models` is a short
example. Tables appear in the order of the modules below, and within one as they are written.
"""

from sentitree.experiment.report.tables import (
    analyses,
    claims,
    conditions,
    depth,
    overview,
    own_data,
    papers,
    runs,
    tuning,
    variants,
    verdicts,
)
from sentitree.experiment.report.tables.spec import TableSpec

_IN_ORDER = [
    own_data,
    papers,
    verdicts,
    depth,
    claims,
    variants,
    conditions,
    overview,
    tuning,
    analyses,
    runs,
]
TABLES = {
    each.name: each
    for module in _IN_ORDER
    for each in vars(module).values()
    if isinstance(each, TableSpec)
}
