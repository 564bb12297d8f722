"""A plug-in in a project from `init`, as docs/guides/plugins.md describes it."""

import re

import pytest
from experiment.project import Project, trained_in
from ruamel.yaml import YAML
from support import REPOSITORY, invoke

from sentitree.core.errors import InputError

PAGE = (REPOSITORY / "docs/guides/plugins.md").read_text()


@pytest.mark.parametrize(
    "build",
    [
        Project.build,
        pytest.param(lambda own: trained_in(own.run("snakemake")), marks=pytest.mark.slow),
    ],
    ids=["in this process", "by Snakemake"],
)
def test_a_plugin_gets_a_row_and_a_verdict_and_only_it_is_retrained(tmp_path, build):
    invoke("init", tmp_path / "own")
    own = Project(tmp_path / "own")
    assert "shared" not in (own / "params.yaml").read_text()
    assert not (own / "workflow/rules").exists()
    own.set(vectors="demo", data={"train": "demo", "demo_sentences": 60}, parser=None)
    own.set(drnn=None, linear=None, recipe=None, variants=None)
    own.set(**YAML(typ="safe").load(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1]))
    own.set(baselines__seeds=1)
    code = re.search(r"```python\n(.*?)```", PAGE, re.S)[1]

    (own / "mine.py").write_text(code.replace('w["U"]), [h]', 'w["L"]), [h]'))
    with pytest.raises(InputError, match=r"^mine\.py"):
        own.plan()  # so before any job

    (own / "mine.py").write_text(code)
    assert len(build(own)) == 3
    rows = {row["model"]: row for row in own.table("drnn_comparison")}
    (claim,) = own.table("claims")
    assert (claim["first"], claim["second"]) == ("mine", "RNN")
    assert claim["first_accuracy"] == rows["mine"]["test_root"]
    assert float(claim["low"]) <= float(claim["difference"]) <= float(claim["high"])
    (verdict,) = own.table("verdicts")
    assert (verdict["claim"], verdict["verdict"]) == ("mine beats rnn on root", claim["verdict"])
    assert "mine beats rnn on root" in (own / "results/README.md").read_text()

    (own / "mine.py").write_text(code.replace("0.05", "0.04"))
    assert own.build(report=False) == ["mine width=25 seed=1", "mine width=50 seed=1"]
