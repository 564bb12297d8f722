"""Variants: models of the study with something changed."""

import re
from collections import Counter

import pytest
from experiment.studies import choices_of, rows_by, searches_of, write_preset

from sentitree.core.errors import InputError


def like(name, **change):
    return {"like": name, "change": change}


def changed(first, second):
    """The settings in which `first` differs."""
    theirs = second.model_dump()
    return {name: value for name, value in first.model_dump().items() if value != theirs[name]}


@pytest.mark.parametrize("steps", [[1e-6, 0.1], [0.1, 1e-6]], ids=["second", "first"])
def test_a_variant_waits_for_the_winner_and_a_chain_follows_it(project, steps):
    project.set(drnn__dropout=0, drnn__step=steps, drnn__seeds=1, drnn__select_on="all")
    project.set(variants={"last": like("wide", l2=0.5), "wide": like("1x4", width=5)})
    assert [step.label.split()[0] for step in project.plan().steps_in("runs")] == ["drnn"] * 2

    assert len(project.build(report=False)) == 4
    chosen = {name: choice.settings for name, choice in choices_of(project.plan()).items()}
    assert list(chosen) == ["1×4", "wide", "last"]
    assert chosen["1×4"].step == 0.1
    assert changed(chosen["wide"], chosen["1×4"]) == {"width": 5}
    assert changed(chosen["last"], chosen["1×4"]) == {"width": 5, "l2": 0.5}


def test_a_variant_of_a_model_with_one_setting_waits_for_nothing(project):
    plan = project.set(drnn__dropout=0, variants={"wide": like("1x4", width=5)}).plan()
    assert Counter(step.label.split()[0] for step in plan.steps_in("runs")) == {
        "drnn": 2,
        "wide": 2,
    }


def test_lists_in_a_change_compete_on_dev_and_the_next_variant_starts_from_the_best(project):
    variants = {"swept": like("1x4", step=[1e-6, 0.1], l2=0), "wide": like("swept", width=5)}
    project.set(drnn__dropout=0, drnn__select_on="all", variants=variants).build(report=False)
    choices = choices_of(project.plan())
    assert [len(seeds) for seeds in choices["swept"].points] == [1, 2]
    assert changed(choices["wide"].settings, choices["1×4"].settings) == {"width": 5, "l2": 0}


def test_a_variant_that_is_a_point_of_the_grid_shares_its_runs(project):
    project.set(variants={"none": like("1x4", dropout=0), "some": like("1x4", dropout=0.2)})
    assert len(project.build(report=False)) == 4  # two rates with two seeds


def test_another_model_keeps_the_settings_that_it_has_too(project):
    project.set(linear={"sweeps": {"model": "h1Lh1", "width": 3, "middle": 7}})
    variants = {"gated": like("1x4", model="treelstm"), "flat": like("h1Lh1", model="h1L")}
    searches = searches_of(project.set(variants=variants).plan())
    (gated,), (flat,) = searches["gated"].candidates, searches["flat"].candidates
    assert (gated.model, gated.width, gated.epochs, gated.step) == ("treelstm", 4, 3, 0.1)
    assert (flat.model, flat.width, flat.middle) == ("h1L", 3, None)


def test_without_like_a_variant_starts_from_its_models_defaults(project):
    project.set(
        baselines={"models": "rnn"}, variants={"own": {"change": {"model": "rnn", "width": 3}}}
    )
    searches = searches_of(project.plan())
    assert changed(*searches["own"].candidates, *searches["rnn"].candidates) == {"width": 3}


def test_other_vectors_cost_only_the_variants_that_name_or_inherit_them(project):
    (project / "short.txt").write_text("good 1 0\nbad 0 1\n")
    variants = {"short": like("1x4", vectors="short.txt"), "wide": like("short", width=5)}
    plan = project.set(drnn__dropout=0, drnn__seeds=1, variants=variants).plan()
    own, short, wide = plan.steps_in("runs")
    assert own.arguments["vectors"] != short.arguments["vectors"] == wide.arguments["vectors"]
    assert short.arguments["settings"] == own.arguments["settings"]
    assert wide.label.endswith(" on short.txt")


def test_seeds_are_a_variants_own_or_else_those_of_the_model_that_it_is_like(project):
    variants = {
        "usual": like("1x4", width=5),
        "more": like("1x4", width=6) | {"seeds": 3},
        "follower": like("more", width=7),
    }
    plan = project.set(drnn__dropout=0, variants=variants).plan()
    seeds = Counter(step.label.split()[0] for step in plan.steps_in("runs"))
    assert seeds == {"drnn": 2, "usual": 2, "more": 3, "follower": 3}


def test_a_variant_has_folds_and_a_row_that_says_what_differs_and_is_no_baseline(project):
    project.set(variants={"wide": like("1x4", width=5) | {"title": "a wider net", "seeds": 1}})
    trained = project.set(folds={"models": "wide"}, baselines={"models": "binb"}).build()
    assert [label.split()[0] for label in trained if " in fold " in label] == ["wide"] * 4
    assert [row["name"] for row in project.table("folds")] == ["wide"]
    (row,) = project.table("variants")
    assert (row["title"], row["like"], row["changed"]) == ("a wider net", "1×4", "width=5")
    assert rows_by("name", project.table("models"))["wide"]["family"] == "variant"
    assert "wide" not in rows_by("model", project.table("drnn_comparison"))


def test_a_variant_whose_shape_is_gone_is_skipped_with_a_warning_and_so_are_its_followers(project):
    variants = {"wide-2×3": like("2x3", width=5), "last": like("Wide-2x3", l2=0)}
    project.set(variants=variants, folds={"models": "LAST"}, claims="Last beats 1x4")
    plan = project.plan()
    assert list(searches_of(plan)) == ["1×4"]
    assert plan.warnings == [
        "params.yaml: variants.wide-2×3 is skipped: it is like 2x3, which is not in this study",
        "params.yaml: variants.last is skipped: it is like Wide-2x3, which is not in this study",
    ]
    (claim,) = plan.declaration.claims
    assert claim.tests[0].missing.startswith("last is skipped: it is like Wide-2x3")


def test_a_preset_skips_an_inherited_variant_whose_model_it_lacks_and_null_removes_one(project):
    project.set(recipe={"name": "mine", "settings": {}}, folds={"models": ["mine", "wide"]})
    project.set(variants={"wide": like("mine", width=5), "slow": like("1x4", step=0.01)})
    write_preset(project, "small", recipe=None, variants={"slow": None})
    plan = project.plan(preset="small")
    assert list(searches_of(plan)) == ["1×4"] and plan.warnings == []
    assert plan.declaration.skipped == {"wide": "it is like mine, which is not in this study"}


@pytest.mark.parametrize("name", ["wide", "new"], ids=["inherited", "its own"])
def test_a_name_that_a_preset_mistypes_is_an_error_that_names_the_preset(project, name):
    project.set(variants={"wide": like("1x4", width=5)})
    write_preset(project, "small", variants={name: {"like": "mien"}})
    message = f"params.yaml with workflow/presets/small.yaml: variants.{name}.like: mien is not in"
    with pytest.raises(InputError, match=f"^{message}"):
        project.plan(preset="small")


@pytest.mark.parametrize(
    ("variants", "message"),
    [
        ({"a": like("a")}, "variants: a is like a; start one from another model"),
        ({"a": like("b"), "b": like("c"), "c": like("a")}, "b is like c"),
        ({"a": like("mien")}, "variants.a.like: mien is not in the study, which has 1×4"),
        ({"a": like("1x4", widht=3)}, "did you mean variants.a.change.width?"),
        ({"a": {"lik": "1x4"}}, "did you mean variants.a.like?"),
        ({"a": {"change": {"width": 3}}}, "variants.a: should have `like`, or else a model"),
        ({"a": like("1x4", model="rntm")}, "variants.a.change: rntm is not a model"),
        ({"a": like("1x4", model=["rnn", "rntn"])}, "change.model should be one name"),
        ({"a": like("1x4", model="rnn", depth=2)}, "variants.a.change.depth is not a setting"),
        ({"a": like("1x4", model="rnn", vectors="demo")}, "rnn reads no pretrained vectors"),
        ({"a": like("1x4", vectors="absent.txt")}, "there is no file absent.txt"),
        ({"a": like("1x4", width=[])}, "variants.a.change.width is an empty list"),
        ({"a": like("1x4", seeds=3)}, "seeds do not compete"),
        ({"a": like("1x4", seed=[1, 2])}, "seeds do not compete"),
        ({"a": like("1x4") | {"seeds": 10**9}}, "past the limit"),
        ({"RNTN": like("1x4")}, "RNTN is the name of another model"),
        ({"two words": like("1x4")}, "should be one word"),
        ({"a": like("1x4"), "A": like("1x4")}, "variants.A: the study has another model of that"),
    ],
)
def test_a_mistake_in_a_variant_is_named(project, variants, message):
    with pytest.raises(InputError, match=f"^params.yaml: .*{re.escape(message)}"):
        project.set(variants=variants).plan()
