"""Claims as data: sentences in params.yaml, and files that it lists."""

import re

import pytest
from experiment.studies import write_preset, write_yaml

from sentitree.core.errors import InputError
from sentitree.core.settings.claims import ClaimTest, parse_test

CLAIM = {"claim": "Trees help", "tests": ["1x4 beats binb"]}


@pytest.fixture
def study(project):
    return project.set(baselines={"models": "binb"}, claims=["mine.yaml"])


def claims_in(study, *claims):
    write_yaml(study, "mine.yaml", list(claims))
    return study.plan().declaration.claims


@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [
        ("a beats b", ClaimTest("beats", ("a", "b"), "root")),
        ("a  Beats Bigram NB on All-node.", ClaimTest("beats", ("a", "Bigram NB"), "all")),
        ("a is as good as b on binary", ClaimTest("equals", ("a", "b"), "binary")),
        ("a beats 79.5% on all", ClaimTest("beats", ("a",), "all", 79.5)),
        ("depth_effect", ClaimTest("depth_effect", ())),
        ("training_time of a and b", ClaimTest("training_time", ("a", "b"))),
    ],
)
def test_a_sentence_names_its_models_and_its_measure(sentence, meaning):
    assert parse_test(sentence) == meaning


def test_files_sentences_and_whole_claims_are_listed_in_their_order(study):
    study.set(claims=["Bigram NB beats 1×4", "mine.yaml", CLAIM | {"claim": "Written here"}])
    claims = claims_in(study, CLAIM)
    assert [(each.stated.claim, each.tests[0].entries) for each in claims] == [
        ("Bigram NB beats 1×4", (1, 0)),
        ("Trees help", (0, 1)),
        ("Written here", (0, 1)),
    ]


def test_a_claim_that_is_listed_twice_counts_once(study):
    write_yaml(study, "mine.yaml", [CLAIM])
    write_preset(study, "again", **{"claims+": ["mine.yaml"]})
    assert len(study.plan(preset="again").declaration.claims) == 1


def test_a_claim_from_elsewhere_is_not_tested_where_its_model_is_missing(study):
    (claim,) = claims_in(study, {"claim": "x", "source": "A paper", "tests": "1x4 beats theirs"})
    assert claim.tests[0].missing == "theirs is not in this study"


def test_the_users_claim_is_not_tested_in_a_preset_that_lacks_its_model(study):
    write_yaml(study, "mine.yaml", [CLAIM])
    write_preset(study, "small", baselines=None)
    (claim,) = study.plan(preset="small").declaration.claims
    assert claim.tests[0].missing == "binb is not in this study"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (CLAIM | {"tests": "1x4 beats bnib"}, "bnib is not in the study, which has 1×4, binb"),
        (CLAIM | {"tests": "1x4 beats binb on rot"}, "binb on rot is not in the study"),
        (CLAIM | {"tests": "1x4 is better"}, "tests[0]: should read `A beats B`"),
        (CLAIM | {"tests": "divergence"}, "should read `divergence of A`"),
        (CLAIM | {"tests": "binb beats Bigram NB"}, "compares binb with itself"),
        (CLAIM | {"tests": []}, "tests is an empty list"),
        (CLAIM | {"qestion": "?"}, "qestion is not a setting; did you mean question?"),
        (
            CLAIM | {"about": "dropuot"},
            "about: dropuot is not a setting of any model; did you mean dropout?",
        ),
        ({"claim": "x"}, "tests: Field required"),
    ],
)
def test_a_mistake_in_a_claim_is_named_with_its_file_and_its_place(study, claim, message):
    with pytest.raises(InputError, match=f"^mine.yaml, claim 2.*{re.escape(message)}"):
        claims_in(study, CLAIM, claim)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, r"^params.yaml: claims\[0\]: there is no file mine.yaml"),
        ("claim: x\n", "^mine.yaml should hold a list of claims"),
        ("- claim: x\n  tests: [a\n", "^mine.yaml, line 3: this is not valid YAML"),
    ],
)
def test_a_file_that_holds_no_claims_is_named(study, text, message):
    if text:
        (study / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        study.plan()


def test_a_control_with_a_claim_and_a_question_needs_no_python(built):
    with (built / "params.yaml").open("a") as stream:
        stream.write(
            "variants:\n"
            "  tanh: {like: 1x4, change: {activation: tanh}, title: a net with tanh}\n"
            "claims: [mine.yaml]\n"
        )
    (built / "mine.yaml").write_text(
        "- claim: The ReLU helps\n"
        "  tests: [1x4 beats tanh on all]\n"
        "  about: activation\n"
        "  question: Does the ReLU help?\n"
    )
    assert [label.split()[0] for label in built.build()] == ["tanh", "tanh"]
    relu, tanh = (float(row["test_all"]) for row in built.table("models"))
    (answer,) = built.table("answers")
    assert float(answer["estimate"]) == pytest.approx(relu - tanh, abs=0.011)
    assert "a net with tanh" in answer["answer"].lower()
    assert "1×4 and tanh differ in activation (relu and tanh)" in answer["note"]
    assert (
        f"**Does the ReLU help?** {answer['answer']}" in (built / "results/README.md").read_text()
    )

    (built / "mine.yaml").write_text("- {claim: Tanh helps, tests: tanh beats 1x4}\n")
    assert built.build() == []
    assert [row["claim"] for row in built.table("verdicts")] == ["Tanh helps"]
