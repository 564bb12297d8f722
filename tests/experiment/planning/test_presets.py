"""What a preset inherits, and presets that extend the main study."""

import re
import shutil
from contextlib import chdir

import pytest
from experiment.project import differing
from experiment.studies import rewrite, searches_of, write_preset, write_yaml

from sentitree.core.errors import InputError
from sentitree.experiment.pipeline.outdated import outdated_studies
from sentitree.experiment.pipeline.pruning import unnamed_paths
from sentitree.experiment.pipeline.publishing import is_published
from sentitree.experiment.planning.running import make

WIDE = {"like": "1x4", "change": {"width": [5, 6]}}
MORE = {"extends_main": True, "variants": {"wide": WIDE}, "two_class": {"models": "wide"}}


def files_in(project, folder):
    files = (path for path in (project / folder).rglob("*") if path.is_file())
    return {path.relative_to(project.path): path.read_bytes() for path in files}


def records_in(project, folder):
    return {path.name[:16] for path in project.path.glob(f"{folder}/records/*")}


def unnamed(project, preset=None):
    with chdir(project.path):
        return unnamed_paths(preset)


def outdated(project):
    with chdir(project.path):
        return outdated_studies()


@pytest.fixture
def extended(built):
    """The main study is built, and the preset `more` is not."""
    write_preset(built, "more", **MORE)
    return built


def test_a_plus_adds_to_a_list_and_a_plain_key_replaces_it(project):
    project.set(baselines={"models": "binb"})
    added = {"drnn": {"dropout+": 0.5, "shapes": [[2, 3]]}, "baselines": {"models+": ["rnn"]}}
    write_preset(project, "wider", **added, **{"claims+": "rnn beats binb"})
    plan = project.plan(preset="wider")
    assert list(searches_of(plan)) == ["2×3", "binb", "rnn"]
    assert plan.params.drnn.dropout == [0, 0.2, 0.5]
    assert plan.params.claims == ["rnn beats binb"]
    assert list(searches_of(project.plan())) == ["1×4", "binb"]


def test_a_plus_starts_a_section_that_the_main_study_lacks(project):
    write_preset(project, "wider", baselines={"models+": "rnn"})
    assert list(searches_of(project.plan(preset="wider"))) == ["1×4", "rnn"]


def test_a_plus_does_not_take_the_place_of_a_default(project):
    write_preset(project, "wider", drnn={"l2+": 0.1})
    with pytest.raises(InputError, match=r"^workflow/presets/wider.yaml: drnn.l2\+ has no list"):
        project.plan(preset="wider")


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"drnn": {"also_seeded": []}}, "drnn.also_seeded"),
        ({"baselines": {"controls": []}}, "baselines.controls"),
        ({"recipe": {"ablations": None}}, "recipe.ablations"),
        ({"contextual": None}, "contextual"),
        ({"also_train": "folds"}, "also_train"),
    ],
)
def test_a_key_that_has_moved_names_its_file_and_the_command_to_run(project, settings, key):
    message = f"{re.escape(key)} is no longer a setting, .*run `sentitree upgrade`"
    write_preset(project, "old", **settings)
    with pytest.raises(InputError, match=f"^workflow/presets/old.yaml: {message}"):
        project.plan(preset="old")
    with pytest.raises(InputError, match=f"^params.yaml: {message}"):
        project.set(**settings).plan()


def test_a_preset_inherits_neither_a_title_nor_a_shared_store(project):
    """A preset's results/settings.yaml holds both, and may serve as a params.yaml."""
    project.set(title="Mine", extends_main=True)
    write_preset(project, "small", drnn={"seeds": 1})
    plan = project.plan(preset="small")
    assert (plan.params.title, str(plan.store)) == (None, "store/small")


def test_extends_main_is_true_or_false(project):
    write_preset(project, "more", extends_main="yes")
    with pytest.raises(InputError, match="extends_main: should be a valid boolean"):
        project.plan(preset="more")


def test_a_link_to_a_preset_that_is_gone_is_named(project):
    with pytest.raises(InputError, match="see_also: gone is not a preset"):
        project.set(see_also="gone").plan()


def test_an_extension_shares_runs_and_records_and_writes_only_its_own_folder(extended, tmp_path):
    main = files_in(extended, "results")
    trained = extended.build(preset="more")
    assert [label.split()[0] for label in trained] == ["wide"] * 4
    assert not (extended / "store/more").exists()
    after = files_in(extended, "results")
    assert {path: own for path, own in after.items() if path.parts[1] != "more"} == main

    theirs, own = records_in(extended, "results"), records_in(extended, "results/more")
    shown = {row["run"] for row in extended.table("runs", "results/more")}
    assert not theirs & own and len(shown & theirs) == 3 and len(shown & own) == 4
    with chdir(extended.path):
        assert is_published(extended.plan()) and is_published(extended.plan(preset="more"))
    assert unnamed(extended) == unnamed(extended, "more") == []

    clone = extended.cloned(tmp_path / "clone")
    shutil.rmtree(clone / "results/more/tables")
    assert clone.build(preset="more", records="reuse") == []
    assert (
        differing(files_in(clone, "results/more/tables"), files_in(extended, "results/more/tables"))
        == []
    )


@pytest.mark.slow
def test_prune_lists_an_extensions_copy_of_a_record_that_the_main_study_has_since_made(project):
    write_preset(project, "more", extends_main=True)
    project.build(preset="more")
    assert project.build() == []
    twice = records_in(project, "results") & records_in(project, "results/more")
    listed = [path for path in unnamed(project, "more") if path.parts[0] == "results"]
    assert twice and {path.name[:16] for path in listed} == twice
    for path in listed:
        assert path.parts[:3] == ("results", "more", "records")
        (project / path).unlink()
    clone = project.cloned(project.path.with_name("clone"))
    assert clone.plan(preset="more", records="reuse").runs.to_train == {}


def test_prune_keeps_what_a_half_trained_extension_has_and_may_need(extended):
    extended.build(report=False, preset="more")
    write_preset(
        extended, "more", **MORE | {"variants": {"wide": WIDE | {"change": {"width": [5, 6, 7]}}}}
    )
    assert extended.plan(preset="more").listing.undecided
    assert unnamed(extended) == unnamed(extended, "more") == []

    (extended / "workflow/presets/more.yaml").unlink()
    assert len([path for path in unnamed(extended) if "runs" in path.parts]) == 4


@pytest.mark.slow
def test_prune_keeps_the_analyses_of_a_main_study_that_is_half_trained(extended):
    write_preset(extended, "more", extends_main=True, baselines=None, analyses=None)
    extended.set(analyses={}).build()
    extended.build(preset="more")
    extended.set(baselines={"models": "binb"})
    assert extended.plan().report is None
    assert unnamed(extended, "more") == []


@pytest.mark.slow
def test_prune_keeps_the_checkpoint_of_an_extensions_own_parser(extended):
    parser = {"trees": "data/dev.txt", "width": 2, "epochs": 1}
    write_preset(extended, "more", extends_main=True, parser=parser)
    before = set(extended.path.glob("scratch/*/check*"))
    with chdir(extended.path):
        stored = make(extended.plan(preset="more").inputs.parser)
    (checkpoint,) = set(extended.path.glob("scratch/*/check*")) - before
    assert unnamed(extended) == []
    shutil.rmtree(extended / stored)  # as if its job had been killed
    assert unnamed(extended) == []
    write_preset(extended, "more", extends_main=True)
    assert unnamed(extended) == [checkpoint.parent.relative_to(extended.path)]


def test_an_extension_that_does_not_fit_stops_prune_only_once_it_was_started(extended):
    write_preset(extended, "more", **MORE | {"folds": {"models": "gone"}})
    assert unnamed(extended) == []
    (extended / "results/more").mkdir()
    with pytest.raises(InputError, match=r"what the preset more still needs.*gone is not in"):
        unnamed(extended)


def test_an_extension_is_outdated_by_what_changes_its_results_and_by_nothing_else(extended):
    claims = write_yaml(extended, "mine.yaml", ["wide beats 1x4"])
    write_preset(extended, "more", **MORE, claims=claims)
    assert outdated(extended) == []  # it has no results
    extended.build(preset="more", records="reuse")
    (extended / "workflow/presets/draft.yaml").write_text("drnn: [")
    rewrite(extended / "params.yaml", "parser: null", "parser: null # a comment")
    assert outdated(extended) == []

    line = (
        "results/more is out of date. "
        "To renew it, run `snakemake all --config preset=more records=reuse`"
    )
    for name, old, new in [
        ("params.yaml", "epochs: 3", "epochs: 4"),
        ("params.yaml", "seeds: 2", "seeds: 3"),
        ("workflow/presets/more.yaml", "- 6", "- 7"),
        ("mine.yaml", "1x4", "1x4 on all"),
        ("data/dev.txt", "(2 ", "(1 "),
    ]:
        before = (extended / name).read_bytes()
        rewrite(extended / name, old, new)
        assert outdated(extended) == [line], new
        (extended / name).write_bytes(before)
    assert outdated(extended) == []

    rewrite(extended / "mine.yaml", "wide", "wied")
    (line,) = outdated(extended)
    assert "can't be renewed: mine.yaml, claim 1: wied is not in the study" in line
