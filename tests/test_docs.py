"""The docs say what the code does."""

import re

import pytest
from pydantic import BaseModel
from support import REPOSITORY

from sentitree.settings import params
from sentitree.settings.registry import MODELS

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def test_every_setting_and_model_is_documented():
    documented = set(
        re.findall(
            r"[\w-]+",
            " ".join(
                code for page in PAGES for code in re.findall(r"`([^`\n]+)`", page.read_text())
            ),
        )
    )
    sections = [
        v for v in vars(params).values() if isinstance(v, type) and issubclass(v, BaseModel)
    ]
    keys = {key for section in (*sections, *MODELS.values()) for key in section.model_fields}
    assert (keys | set(MODELS)) - documented == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
