"""report.html: everything on one page that needs no other file."""

from base64 import b64encode
from collections.abc import Mapping, Sequence

import jinja2

from sentitree.draw.html import tree_assets, tree_html
from sentitree.report import sections
from sentitree.report.examples import examples
from sentitree.report.findings import Finding
from sentitree.report.sheet import Picture
from sentitree.report.study import Study


def report_page(
    study: Study,
    findings: Sequence[Finding],
    views: Sequence[tuple[sections.Section, sections.View]],
    pictures: Mapping[str, Picture],
) -> str:
    model, picked = examples(study)
    classes = study.trees.classes
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sentitree.report", "."),
        autoescape=True,
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("page.html.j2").render(
        study=study,
        text=sections,
        findings=findings,
        views=views,
        images={name: (p.title, b64encode(p.png).decode()) for name, p in pictures.items()},
        model=model,
        trees=[(each, tree_html(each.tree, each.probabilities, classes)) for each in picked],
        tree_assets=tree_assets() if picked else "",
    )
