"""The docs say what the code does."""

import gzip
import json
import re

import pytest
from pydantic import BaseModel
from ruamel.yaml import YAML
from support import REPOSITORY
from toy_store import ADJECTIVES, NOUNS

import sentitree
from sentitree.classify.fitting import pretrained
from sentitree.core.settings import claims, params
from sentitree.core.settings.loading import load_params
from sentitree.core.settings.registry import MODELS
from sentitree.experiment.planning.declaration import declare

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
STUDY_GUIDE = (REPOSITORY / "docs/guides/study.md").read_text()


@pytest.mark.parametrize("name", ["README.md", "python.md"])
def test_the_python_examples_run(name, store, corpus, tmp_path, monkeypatch):
    """On the toy grammar, whose model stands in for the treebank's."""
    (tmp_path / "results/quick").mkdir(parents=True)
    (tmp_path / "results/quick/model").symlink_to(store.model)
    (tmp_path / "train.txt").symlink_to(corpus / "dev.txt")
    rows = [
        f"the {n} is {word} {i}.,{word}" for n in NOUNS for word in ADJECTIVES for i in range(3)
    ]
    (tmp_path / "reviews.csv").write_text("\n".join(["text,label", *rows]))
    monkeypatch.setattr(pretrained, "cached_treebank_model", lambda work: store.model)
    monkeypatch.setattr(pretrained, "READY_MODEL", store.model)
    monkeypatch.chdir(tmp_path)
    (page,) = (page for page in PAGES if page.name == name)
    examples = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    assert examples
    for example in examples:
        exec(compile(example, name, "exec"), {})


def test_every_public_name_is_documented():
    page = (REPOSITORY / "docs/reference/python.md").read_text()
    assert [name for name in sentitree.__all__ if f"`{name}" not in page] == []


def test_dir_lists_the_public_names_and_no_helper():
    assert [name for name in dir(sentitree) if not name.startswith("_")] == sorted(
        sentitree.__all__
    )


def test_the_guides_lines_add_a_control_with_a_claim_and_a_question(monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    lines = re.search(r"```yaml\n(.*?)```", STUDY_GUIDE, re.S)[1]
    before = declare(load_params(), None, MODELS)
    after = declare(load_params(overrides=YAML(typ="safe").load(lines)), None, MODELS)

    control, claim = after.searches[-1], after.claims[-1]
    assert [search.name for search in after.searches[:-1]] == [s.name for s in before.searches]
    assert (control.like.name, control.seeds.seeds) == ("2×45", 5)
    assert [settings.activation for settings in control.candidates] == ["tanh"]
    assert after.claims[:-1] == before.claims and claim.stated.question
    assert [after.searches[entry] for entry in claim.tests[0].entries] == [control.like, control]


def test_the_study_guide_has_a_row_for_each_analysis_and_key_of_a_claim_or_variant():
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", STUDY_GUIDE, re.M))
    names = {*claims.ANALYSES, *claims.Claim.model_fields, *params.Variant.model_fields}
    assert names - set(re.findall(r"`(\w+)", first_cells)) == set()


@pytest.mark.parametrize(("target", "folder"), [("all", "."), ("extended", "extended")])
def test_the_readme_counts_a_studys_runs_and_core_hours_from_its_records(target, folder):
    paths = (REPOSITORY / "results" / folder).glob("records/*.json.gz")
    records = (json.loads(gzip.decompress(path.read_bytes())) for path in paths)
    runs = [record for record in records if record["kind"] == "run"]
    hours = sum(epoch["train_seconds"] for run in runs for epoch in run["history"]) / 3600
    row = re.search(rf"^\| `make {target}` .*", (REPOSITORY / "README.md").read_text(), re.M)[0]
    assert f" {len(runs)} runs" in row and f" {hours:.1f} core-hours" in row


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
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
