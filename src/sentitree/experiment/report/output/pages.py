"""README.md, and report.html, which holds everything and needs no other file."""

import shlex
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import numpy as np
from markupsafe import Markup

from sentitree.classify.draw.html import tree_assets, tree_html
from sentitree.classify.draw.palette import class_styles
from sentitree.experiment.analysis.analysis_records import ExamplesRecord
from sentitree.experiment.report.cells import harmless
from sentitree.experiment.report.figures.images import Images
from sentitree.experiment.report.findings import Prose
from sentitree.experiment.report.output import markdown
from sentitree.experiment.report.output.formatting import TextTable
from sentitree.experiment.report.study import Study
from sentitree.experiment.report.tables.spec import TableSpec
from sentitree.experiment.report.templating import render
from sentitree.experiment.results import OtherStudy

_OPENING_FIGURES = ("depth_effect", "claims")
_NET_DIAGRAMS = ("deep_net", "linear_nets")  # they stand with the terms
_PROSE = ("claim", "evidence")  # columns of sentences, which wrap to any width
Figures = Mapping[str, Images]  # by their names


def figures_of(table: TableSpec, figures: Figures) -> list[Images]:
    return [figures[plot.__name__] for plot in table.plots if plot.__name__ in figures]


def readme(study: Study, prose: Prose, tables: Sequence[TextTable], figures: Figures) -> str:
    return render(
        "README.md.j2",
        study=study,
        prose=prose,
        **_arranged(
            study,
            [t for t in tables if t.table.in_readme and not _is_repeated(study, t)],
            figures,
            prose,
        ),
        md=markdown.escaped,
        markdown_table=markdown.markdown_table,
    )


def report_page(
    study: Study,
    prose: Prose,
    tables: Sequence[TextTable],
    figures: Figures,
    is_private: bool = False,
) -> str:
    """On the user's own data, only the page in the private folder quotes their rows."""
    quotes = is_private or not study.is_own
    return render(
        "report.html.j2",
        study=study,
        prose=prose,
        **_arranged(
            study, [t for t in tables if quotes or not t.table.quotes_rows], figures, prose
        ),
        examples=_examples(study) if quotes else None,
        is_private=is_private,
        classes_of=_cell_classes,
        embedded=lambda webp: f"data:image/webp;base64,{b64encode(webp).decode()}",
    )


def _arranged(
    study: Study, tables: Sequence[TextTable], figures: Figures, prose: Prose
) -> dict[str, Any]:
    """The answers are the opening itself, and one figure moves up to stand under them."""
    listed = [text for text in tables if text.table.name != "answers"]
    headline = [text for text in listed if text.table.is_headline and not _is_repeated(study, text)]
    openings = [figures[name] for name in _OPENING_FIGURES if name in figures]
    opening = openings[0] if openings and prose.answers else None
    nets = [figures[name] for name in _NET_DIAGRAMS if name in figures]
    up = "../" if study.preset else ""
    others = [replace(each, title=harmless(each.title)) for each in study.results.other_studies]
    return {
        "headline": headline,
        "details": [text for text in listed if text not in headline],
        "opening": opening,
        "nets": nets,
        "figures_of": lambda table: [f for f in figures_of(table, figures) if f not in nets],
        "other_studies": [
            (other, f"{up}{quote(other.preset)}/" if other.preset else up) for other in others
        ],
        "command_of": _command_of,
    }


def _is_repeated(study: Study, text: TextTable) -> bool:
    """The main study's page leads with the papers' tables, so one that extends it does not."""
    return study.results.extends_main and text.table.is_the_papers


def _command_of(other: OtherStudy) -> str:
    if other.preset is None:
        return "dvc repro"
    return shlex.join(["snakemake", "all", "--config", f"preset={other.preset}", "records=reuse"])


def _examples(study: Study) -> dict[str, Any] | None:
    """A few held-out sentences, drawn as the exported model reads them."""
    if study.results.exported is None or study.results.examples is None:
        return None
    styles = zip(study.trees.classes, class_styles(study.classes), strict=True)
    titles, sentences = {name: style.title for name, style in styles}, []
    for each in ExamplesRecord.read(study.folder / study.results.examples).sentences:
        tree = replace(each.tree, words=harmless(list(each.tree.words)))
        drawing = tree_html(tree, np.array(each.probabilities, np.float32), study.classes)
        gold = titles.get(tree.labels[-1] or "", "none")
        sentences.append({"kind": each.kind, "gold": gold, "drawing": drawing})
    shown = {"run": study.run(study.results.exported), "assets": tree_assets()}
    return shown | {"sentences": sentences} if sentences else None


def _cell_classes(text: TextTable, column: int, cell: str = "") -> Markup:
    """A cell's class attribute. A plain number, the commonest by far, needs none."""
    _, header = text.headers[column]
    classes = {
        "text": not text.is_number[column],
        "long": len(cell) > 24 and header not in _PROSE,
        "prose": header in _PROSE,
        "wordy": column == 0 and len(cell) > 15,
        "published": header.startswith("published"),
        "interval": header == "interval",
        "holds": (header, cell) == ("verdict", "holds"),
        "contradicted": (header, cell) == ("verdict", "contradicted"),
    }
    names = " ".join(name for name, applies in classes.items() if applies)
    return Markup(f' class="{names}"' if names else "")
