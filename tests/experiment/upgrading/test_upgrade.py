"""A project that 0.2.0 (commit 6ae7ebb) made and ran, as git would hand it over.

Its main study has recorded folds and controls, the preset `short` a recorded two-class task, and
`rows` the contextual rows on two sources of vectors. Each runs.csv lists what 0.2.0 trained.
"""

import re
import shutil
from contextlib import chdir

import pytest
from experiment.project import Project
from experiment.stored_projects import unpacked
from support import invoke

from sentitree.core.errors import InputError
from sentitree.core.settings.loading import preset_names
from sentitree.experiment.planning.outline import Outline
from sentitree.experiment.upgrading.project import upgraded_settings


@pytest.fixture
def earlier(tmp_path):
    return unpacked("version-2", tmp_path / "project")


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    project = unpacked("version-2", tmp_path_factory.mktemp("upgraded") / "project")
    invoke("upgrade", project.path)
    return project


def upgrade(project):
    with upgraded_settings(project.path) as changes:
        return "\n".join(changes)


def settings_files(project):
    paths = [project / "params.yaml", *project.path.glob("workflow/**/*")]
    return {path: path.is_file() and path.read_bytes() for path in paths}


def edit(project, old, new, name="params.yaml"):
    text = (project / name).read_text(encoding="utf-8")
    assert old in text
    (project / name).write_text(text.replace(old, new), encoding="utf-8")


def planned(project, preset=None):
    return project.plan(preset=preset, records="reuse")


def assert_has_its_runs(project, preset=None):
    plan = planned(project, preset)
    had = {row["run"] for row in project.table("runs", f"results/{preset or ''}")}
    assert {run.key for run in plan.runs.named} == had
    assert not plan.runs.to_train and not plan.warnings


@pytest.mark.parametrize("preset", [None, "short", "rows"])
def test_each_study_keeps_its_runs_and_trains_nothing(upgraded, preset):
    assert_has_its_runs(upgraded, preset)


def test_every_preset_loads(upgraded):
    with chdir(upgraded.path):
        assert {"extended", "sources"} <= set(preset_names())
        for preset in preset_names():
            assert Outline(preset).declaration.warnings == []


@pytest.mark.slow
def test_the_users_claim_keeps_its_estimate(earlier):
    def own_claim():
        (row,) = (row for row in earlier.table("claims") if row["source"] == "your own")
        return [row[column] for column in ("claim", "difference", "low", "high", "verdict")]

    before = own_claim()
    upgrade(earlier)
    assert earlier.build(records="reuse") == []
    assert own_claim() == before
    assert earlier.build(records="reuse", preset="rows") == []


def test_a_control_follows_an_edit_to_its_model(upgraded):
    plan = upgraded.plan(drnn={"epochs": 7})
    (control,) = (search for search in plan.declaration.searches if search.name == "all-epochs")
    assert (control.candidates[0].epochs, control.candidates[0].patience) == (7, None)


def test_it_keeps_the_comments_and_says_what_changed(earlier):
    before = (earlier / "params.yaml").read_text(encoding="utf-8")
    said = upgrade(earlier)
    after = (earlier / "params.yaml").read_text(encoding="utf-8")
    lost = [comment for comment in re.findall("# .*", before) if comment not in after]
    assert all("also_train" in line or "A study has these" in line for line in lost)
    assert "baselines.controls is now the variants untied, tanh, all-epochs" in said
    assert "two_class had no records" in said


def test_a_second_upgrade_changes_nothing(upgraded):
    before = settings_files(upgraded)
    assert upgrade(upgraded) == ""
    assert settings_files(upgraded) == before


def test_a_current_project_keeps_its_unrecorded_folds(tmp_path):
    project = Project.create(tmp_path / "project").set(folds={"seeds": 1})
    before = settings_files(project)
    assert upgrade(project) == ""
    assert settings_files(project) == before


def test_without_records_folds_and_controls_are_left_out(earlier):
    shutil.rmtree(earlier / "results")
    edit(earlier, "[2×4 beats untied on root]", "[]")
    upgrade(earlier)
    params = planned(earlier).params
    assert params.folds is None and params.two_class is None
    assert "untied" not in params.variants and len(params.baselines.models) == 1
    assert planned(earlier, "extended").params.folds.models == ["binb", "bilstm"]


def test_dormant_folds_go_even_where_no_key_has_moved(earlier):
    shutil.rmtree(earlier / "results")
    (earlier / "params.yaml").write_text(
        "vectors: demo\ndata: {train: demo}\nbaselines: {models: binb}\nfolds: {seeds: 1}\n"
    )
    assert planned(earlier).params.folds
    assert "workflow/presets/paper.yaml is left as it is" in upgrade(earlier)
    assert planned(earlier).params.folds is None


def test_folds_of_every_model_leave_out_the_ablations_and_a_claim_follows_a_new_name(earlier):
    earlier.set(folds__models=None, claims=["all-200-epochs beats 1x4"])
    upgrade(earlier)
    params = planned(earlier).params
    assert {"best", "dan", "all-epochs"} <= set(params.folds.models)
    assert "no-word-dropout" not in params.folds.models
    assert params.claims[0] == "all-epochs beats 1x4 on root"


def test_a_control_stays_on_the_first_source_of_vectors(earlier):
    edit(earlier, "vectors: demo", "vectors: [demo, none]")
    upgrade(earlier)
    labels = [run.label for run in planned(earlier).runs.to_train]
    assert labels and not any(label.startswith("dan") for label in labels)


def test_files_from_windows_keep_their_line_ends(earlier):
    files = [earlier / "params.yaml", earlier / "workflow/presets/rows.yaml"]
    for file in files:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    upgrade(earlier)
    for file in files:
        assert not re.search(rb"[^\r]\n|\r[^\n]", file.read_bytes())
    assert_has_its_runs(earlier, "rows")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("workflow/presets/rows.yaml", "width: 5", "wdth: 5", r"rows\.yaml can't be upgraded"),
        ("params.yaml", "beats untied", "beats untide", "untide is not in the study"),
        ("dvc.yaml", "stages:", "stages: [", "not valid YAML"),
    ],
)
def test_a_failure_leaves_the_settings_as_they_were(earlier, name, old, new, cause):
    edit(earlier, old, new, name)
    before = settings_files(earlier)
    with pytest.raises(InputError, match=cause):
        invoke("upgrade", earlier.path)
    assert settings_files(earlier) == before


def test_contextual_rows_keep_each_share_of_the_trees_and_their_own_seeds(earlier):
    earlier.set(baselines__seeds=3)
    (earlier / "workflow/presets/shares.yaml").write_text(
        "data: {train_fraction: [0.5, 1]}\n"
        "contextual: {deep: {depth: 2, width: 4}, balanced: {}}\n"
        "drnn: null\nbaselines: null\nrecipe: null\n"
    )
    upgrade(earlier)
    assert len(planned(earlier, "shares").runs.to_train) == 2 * 2  # rows times shares
