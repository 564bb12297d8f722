"""What is declared about a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pandas import DataFrame

from sentitree.experiment.report.cells import interval_text, records
from sentitree.experiment.report.figures.style import Plot
from sentitree.experiment.report.study import Study

# Rearranges a finished table for showing. A column `heading` that it adds groups the rows.
Layout = Callable[[Study, DataFrame], DataFrame]


@dataclass(frozen=True)
class TableSpec:
    make: Callable[[Study], DataFrame]  # empty where the grid has nothing for it
    title: str
    text: str
    shown: str  # the page's columns, each with its `_sd`; if empty, `paper_layout` serves
    figure: Plot | None = None
    diagram: Plot | None = None  # of what the table is about
    most_rows: int = 1000  # on the page, which says so where it leaves some out
    in_readme: bool = False
    is_headline: bool = False  # it comes before the details
    is_the_papers: bool = False  # a study that extends the main one shows it among its details
    is_folded: bool = False  # on the page, until the reader opens it
    quotes_rows: bool = False  # then on the user's own data its files go where git ignores them
    page_layout: Layout | None = None  # applied before the shown columns are taken
    # For LaTeX and Markdown, where they differ from the page. It returns only what is shown, under
    # the headers to print, where "Binary/ours" puts "ours" under a spanning "Binary".
    paper_layout: Layout | None = None
    # Other values for these fields, where the papers say nothing of the study.
    without_papers: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Of its files."""
        return self.make.__name__

    @property
    def plots(self) -> list[Plot]:
        """In the order of showing. Each one's name is that of its files."""
        return [plot for plot in (self.diagram, self.figure) if plot]

    def worded_for(self, study: Study) -> "TableSpec":
        return replace(self, **self.without_papers) if study.is_own else self


def table(title: str, text: str, **options: Any) -> Callable[[Callable[..., DataFrame]], TableSpec]:
    """Declare a function as a table. `options` are the other fields of `TableSpec`."""
    return lambda make: TableSpec(make, title, text, **options)


def with_intervals(study: Study, rows: DataFrame) -> DataFrame:
    """A layout that joins the columns low and high."""
    return rows.assign(interval=list(map(interval_text, records(rows))))
