"""The third study, on the demo's corpus and a tiny encoder."""

import shutil
from contextlib import chdir

import numpy as np
import pytest
from experiment.project import jobs_in
from support import REPOSITORY

from sentitree import load
from sentitree.core.errors import InputError
from sentitree.experiment import stages
from sentitree.experiment.planning.plan import Plan
from sentitree.inputs.vectors.context.encoder import Encoder
from sentitree.inputs.vectors.context.vectors import ContextVectors
from sentitree.nets.models.registry import create_model
from tools.revisions.encoder import write_tiny_encoder
from tools.revisions.inputs import FixedVectors, train_and_dev

SHARED = {"epochs": 2, "width": 6, "dropout": 0, "step": 0.1, "vector_dimensions": 4}


def row(title, **change):
    return {"title": title, "seeds": 2, "choosing_seeds": 1, "change": SHARED | change}


VARIANTS = {
    "deep": row("Deep DRNN", model="drnn", depth=2),
    "one_layer": {
        "title": "One-layer DRNN",
        "like": "deep",
        "change": {"depth": 1, "width": [4, 8]},
    },
    "tree_lstm": row("Tree-LSTM", model="treelstm"),
    "balanced": {
        "title": "DRNN on balanced trees",
        "like": "deep",
        "change": {"model": "balanced-drnn"},
    },
    "mean": row("Mean of the leaves", model="phrase-mean"),
}
CLAIMS = "workflow/claims/contextual.yaml"


@pytest.fixture
def study(project, tiny_encoder):
    shutil.copytree(tiny_encoder, project / "tiny")
    return project.set(vectors="context:tiny", drnn=None, variants=VARIANTS, claims=CLAIMS)


def run_keys(project):
    return {step.key for step in project.plan().steps_in("runs")}


def test_the_study_gets_its_own_tables_and_a_model_that_names_its_encoder(study, monkeypatch):
    assert len(study.build(figures=True)) == 11
    rows = study.table("contextual")
    assert [(row["model"], row["depth"], row["seeds"]) for row in rows] == [
        ("Deep DRNN", "2", "2"),
        ("One-layer DRNN", "1", "2"),
        ("Tree-LSTM", "", "2"),
        ("DRNN on balanced trees", "2", "2"),
        ("Mean of the leaves", "", "2"),
        ("Vote of the best nets", "", ""),
    ]
    assert {row["vectors"] for row in rows} == {"context:tiny"}
    assert {row["encoded_in"] for row in rows} <= {"float32 on cpu", "bfloat16 on cpu"}

    scores = dict(zip(VARIANTS, rows, strict=False))
    claims = study.table("claims")
    assert len(claims) == 10
    for claim in claims:
        first, second = (
            scores[claim[side]][f"test_{claim['measure']}"] for side in ("first", "second")
        )
        assert float(claim["difference"]) == pytest.approx(float(first) - float(second), abs=0.011)
        assert float(claim["low"]) <= float(claim["difference"]) <= float(claim["high"])
    made = {
        file.stem
        for folder in ("tables", "figures")
        for file in study.path.glob(f"results/{folder}/*")
    }
    assert not made & {"drnn_comparison", "drnn_depth_width"}
    assert (study / "results/figures/contextual.png").is_file()
    assert "Does a tree add to the mean" in (study / "results/README.md").read_text()

    exported = {file.name for file in (study / "results/model").rglob("*")}
    assert not exported & {"model.safetensors", "states.npy"}
    assert load(study / "results/model").predict(["(_ (_ a) (_ film))"])[0].label

    monkeypatch.delattr(Encoder, "word_states")
    wider = study.set(variants__mean=row("Wider", model="phrase-mean", vector_dimensions=6))
    assert len(wider.build(report=False)) == 2


@pytest.mark.slow
def test_snakemake_fetches_and_encodes_by_rules_of_their_own(study):
    jobs = jobs_in(study.run("snakemake", "subset"))
    assert {"Fetching context:tiny", "Making vectors: context:tiny"} <= set(jobs)
    assert len(list(study.path.glob("store/vectors/*/states.npy"))) == 1


def test_the_papers_grid_its_analyses_and_the_parser_read_an_encoder_too(study):
    study.set(variants=None, claims=[], analyses={"queries": ["the film"], "neighbors": 2})
    study.set(drnn={"shapes": [[2, 4]], "dropout": 0, "epochs": 1, "vector_dimensions": 4})
    study.set(parser={"trees": "data/dev.txt", "width": 4, "epochs": 1, "vector_dimensions": 4})
    study.build()
    assert len(study.table("drnn_neighbors", "results/private")) == 4
    assert study.table("drnn_perturbation", "results/private")
    assert load(study / "results/model").predict(["A fine film, I think."])[0].label


def test_keys_follow_the_encoders_content_and_layers(study):
    first = run_keys(study)
    (study / "tiny/model.safetensors").touch()
    (study / "tiny/README.md").write_text("not one of its four files")
    assert run_keys(study) == first
    write_tiny_encoder(study / "tiny", seed=1)
    second = run_keys(study)
    third = run_keys(study.set(encoder={"layers": [1]}))
    assert len(first | second | third) == 3 * len(first)


def test_a_variant_reads_its_own_layers_and_the_report_says_so(study):
    lower = {"like": "deep", "change": {"encoder": {"layers": [1]}}}
    wide = {"like": "lower", "change": {"width": 4}}
    variants = {"deep": VARIANTS["deep"], "lower": lower, "wide": wide}
    study.set(variants=variants, encoder={"layers": [2, 3]}, claims=[]).build()
    layers = {
        step.label.split()[0]: ContextVectors(study / step.arguments["vectors"]).layers
        for step in study.plan().steps_in("runs")
    }
    assert layers == {"deep": [2, 3], "lower": [1], "wide": [1]}
    changed = {row["name"]: row["changed"] for row in study.table("variants")}
    assert (changed["lower"], changed["wide"]) == ("encoder.layers=[1]", "width=4")
    assert study.plan().exported.label.startswith("deep")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder": {"layer": 1}}, "did you mean variants.other.change.encoder.layers"),
        ({"encoder": {"layers": 1}, "vectors": "demo"}, "this variant reads no encoder"),
    ],
)
def test_a_mistake_under_a_variants_encoder_is_named(study, change, message):
    with pytest.raises(InputError, match=message):
        study.set(variants=VARIANTS | {"other": {"like": "deep", "change": change}}).plan()


def test_a_row_that_is_not_what_its_claim_is_about_gets_no_verdict(study):
    variants = {"deep": VARIANTS["deep"], "one_layer": {"like": "deep", "change": {"width": 4}}}
    study.set(variants=variants).build()
    answers = {row["question"]: row["answer"] for row in study.table("answers")}
    assert answers["Does depth help on these leaves?"] == (
        "This study does not test it. Deep and one_layer do not differ in depth."
    )


@pytest.mark.parametrize(("preset", "width"), [("contextual", 768), ("large", 1024)])
def test_a_presets_rows_are_of_one_size_and_share_one_encoding(preset, width):
    with chdir(REPOSITORY):
        plan = Plan(preset)
    assert [step.stage for step in plan.steps_in("vectors")] == [stages.ENCODE]
    train, vectors, sizes = train_and_dev()[0], FixedVectors(), []
    vectors.dimension = width + 300
    for search in plan.declaration.searches:
        model = create_model(search.candidates[0], train.classes, vectors)
        weights = model.initial_weights(train, np.random.default_rng(0))
        sizes.append(sum(weight.value.size for weight in weights.values()))
    assert len(sizes) == 5
    assert max(sizes) < 1.015 * min(sizes)
