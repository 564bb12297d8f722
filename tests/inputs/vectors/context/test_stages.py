"""Fetching an encoder, encoding the data once, and reading the stored states."""

import shutil
from contextlib import nullcontext
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from support import random_tree
from tiny_encoder import library_states, write_word_encoder

from sentitree.core.errors import InputError
from sentitree.core.settings.sources import KNOWN_ENCODERS, EncoderSettings, HubEncoder
from sentitree.core.store.files import file_sha256
from sentitree.core.store.revisions import keyed_values
from sentitree.inputs.trees.splits import load_splits, save_splits
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.trees.treebank import Treebank
from sentitree.inputs.vectors.context import bfloat16, torch_model
from sentitree.inputs.vectors.context import encoder as encoders
from sentitree.inputs.vectors.context.encoder import Encoder
from sentitree.inputs.vectors.context.files import pin_encoder
from sentitree.inputs.vectors.context.resolving import resolve_revision, resolve_settings
from sentitree.inputs.vectors.context.stages import build_states, fetch_encoder
from sentitree.inputs.vectors.context.vectors import ContextVectors
from sentitree.inputs.vectors.subset import subset_vectors

COMMIT = "c" * 40


def random_trees(seed, count):
    rng = np.random.default_rng(seed)
    return [random_tree(rng, int(rng.integers(1, 8))) for _ in range(count)]


@pytest.fixture(scope="module")
def inputs(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    splits = {"train": random_trees(0, 30), "dev": random_trees(1, 6)}
    save_splits(folder / "trees", splits, SENTIMENT_CLASSES)
    fetch_encoder(str(tiny_encoder), None, [], folder / "encoder")
    return folder


@pytest.fixture
def build(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "TOKENS_AT_ONCE", 100)

    def make(name="vectors", scratch="scratch", source=inputs / "encoder", **values):
        settings = EncoderSettings(**values)
        places = tmp_path / scratch, tmp_path / name
        build_states(source, inputs / "trees", settings, 4, "cpu", [], *places)
        return ContextVectors(tmp_path / name)

    return make


@pytest.fixture
def passes(monkeypatch):
    """The size of each batch that is encoded. After a leading `None`, the fourth fails."""
    seen, real = [], Encoder.word_states

    def counted(self, sentences, layers):
        if seen[:1] == [None] and len(seen) == 4:
            raise KeyboardInterrupt
        seen.append(len(sentences))
        return real(self, sentences, layers)

    monkeypatch.setattr(Encoder, "word_states", counted)
    return seen


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    """Stands in for the hub's client, and notes what it is asked for."""
    commit, asked = shutil.copytree(tiny_encoder, tmp_path / "hub" / COMMIT), []

    def download(name, file, revision, force_download=False):
        asked.append((file, revision))
        if not (commit / file).exists():
            raise OSError("no connection")
        return commit / file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return commit, asked


def test_leaves_hold_the_sum_of_standardised_layers_beside_the_static_vector(
    build, inputs, tiny_encoder
):
    vectors, splits = build(layers=[1, 3]), load_splits(inputs / "trees")
    banks = [*splits.values(), Treebank.of(random_trees(2, 4), SENTIMENT_CLASSES)]
    raw = [
        np.concatenate([library_states(tiny_encoder, b.tree(n).words) for n in range(len(b))], 1)
        for b in banks
    ]
    scalers = {layer: StandardScaler().fit(raw[0][layer]) for layer in (1, 3)}
    sums = [sum(scaler.transform(own[n]) for n, scaler in scalers.items()) for own in raw]
    scale = 3 / np.linalg.norm(sums[0], axis=1).mean()
    for bank, expected in zip(banks, sums, strict=True):
        found = vectors.of_leaves(bank)[:]
        np.testing.assert_allclose(found[:, :16], scale * expected, atol=5e-3)
        words = [bank.vocabulary[word] for word in bank.tokens]
        assert np.array_equal(found[:, 16:], vectors.static.lookup(words))
    assert (vectors.dimension, vectors.encoded_in) == (20, "float32 on cpu")


def test_a_stored_sentence_is_never_encoded_again_under_any_brackets(build, passes):
    vectors, known, rng = build(), random_trees(0, 30)[::-3], np.random.default_rng(5)
    others = [replace(random_tree(rng, len(tree.words)), words=tree.words) for tree in known]
    passes.clear()
    expected = vectors.of_leaves(Treebank.of(known, SENTIMENT_CLASSES))[:]
    assert np.array_equal(vectors.of_leaves(Treebank.of(others, SENTIMENT_CLASSES))[:], expected)
    assert not passes
    new = random_tree(rng, 9)
    mixed = vectors.of_leaves(Treebank.of([new, *others, new], SENTIMENT_CLASSES))[:]
    assert passes == [1]
    assert np.array_equal(mixed[9:-9], expected)
    assert np.array_equal(mixed[:9], mixed[-9:])


def test_an_interrupted_encoding_goes_on_where_it_stopped(build, passes, tmp_path, capsys):
    whole = build("whole", "other scratch")
    batches = passes.copy()
    passes[:] = [None]
    with pytest.raises(KeyboardInterrupt):
        build()
    assert not (tmp_path / "vectors").exists()
    passes.clear()
    assert build().digest == whole.digest
    assert passes == batches[3:]
    assert "are done already" in capsys.readouterr().err


def test_kept_batches_serve_fewer_layers_but_not_another_precision_or_when_cut(
    build, passes, tmp_path
):
    first = build(layers=[1, 2])
    passes.clear()
    assert build("fewer", layers=[2]).digest != first.digest
    assert not passes
    cut = next((tmp_path / "scratch/encoded").iterdir())
    cut.write_bytes(cut.read_bytes()[:-9])
    assert build("again", layers=[1, 2]).digest == first.digest
    assert len(passes) == 1
    assert build("fast", layers=[2], precision="bfloat16").encoded_in == "bfloat16 on cpu"
    assert sum(passes[1:]) == 36


@pytest.mark.parametrize(("precision", "is_encoded_again"), [("int8", True), ("float32", False)])
def test_a_new_revision_of_int8_outdates_only_its_own_batches(
    build, passes, monkeypatch, precision, is_encoded_again
):
    build(precision=precision)
    passes.clear()
    monkeypatch.setattr("sentitree.inputs.vectors.context.stages.revision", lambda unit: "next")
    build("again", precision=precision)
    assert bool(passes) == is_encoded_again


def test_a_layer_that_the_encoder_lacks_is_refused(build):
    with pytest.raises(InputError, match=r"has no layer 4; name layers from 0, its input, to 3"):
        build(layers=[2, 4])


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        *((kind, {}, "change with the padding") for kind in ("fnet", "nystromformer", "convbert")),
        ("mra", {}, "does not depend on the words after it"),  # its attention needs a GPU
        ("funnel", {"block_sizes": [1, 1], "architectures": ["FunnelModel"]}, "for every token"),
        ("xmod", {}, "Input language unknown"),
    ],
)
def test_a_model_that_cannot_be_read_correctly_is_refused(build, tmp_path, kind, values, cause):
    folder = write_word_encoder(tmp_path / kind, kind, **values)
    fetch_encoder(str(folder), None, [], tmp_path / "fetched")
    with pytest.raises(InputError, match=f"{kind} cannot be used as an encoder: .*{cause}"):
        build(source=tmp_path / "fetched", precision="bfloat16")
    assert not (tmp_path / "vectors").exists()


def test_words_read_as_the_unknown_token_are_not_covered(build, tmp_path):
    folder = write_word_encoder(tmp_path / "xmod", "xmod", default_language="en_XX")
    fetch_encoder(str(folder), None, [], tmp_path / "fetched")
    assert build(source=tmp_path / "fetched").static.coverage.by_token == 0  # they are w0 to w11
    words = ["The", "film", "the-plot", "plot", "\u200b"]
    static = subset_vectors(tmp_path / "fetched", words, training_words=[], dimensions=2, name="")
    assert static.coverage.missing_words == words[2:]


@pytest.mark.parametrize(("native", "used"), [(True, "bfloat16"), (False, "float32")])
def test_auto_is_settled_in_the_key_and_stays_on_another_machine(build, monkeypatch, native, used):
    monkeypatch.setattr(bfloat16, "is_native", lambda: native)
    assert resolve_settings(EncoderSettings(), "tiny", "cpu").precision == "float32"
    settled = resolve_settings(EncoderSettings(precision="auto"), "tiny", "cpu")
    assert keyed_values(settled) == {"layers": None, "precision": used}
    new = Treebank.of(random_trees(2, 4), SENTIMENT_CLASSES)
    vectors, asked = build(precision="auto"), []
    monkeypatch.setattr(bfloat16, "is_native", lambda: not native)
    assert vectors.encoded_in == f"{used} on cpu"
    monkeypatch.setattr(
        torch_model, "fast_products", lambda *given: asked.append(given) or nullcontext()
    )
    vectors.of_leaves(new)
    assert asked == [("cpu", used)]


@pytest.mark.parametrize(
    ("name", "given", "prefix"),
    [
        ("intfloat/e5-small-v2", None, "query: "),
        ("models/multilingual-e5-large", None, "query: "),
        ("intfloat/e5-base", "", ""),
        ("intfloat/multilingual-e5-large-instruct", None, None),
        ("FacebookAI/roberta-base", None, None),
    ],
)
def test_e5_alone_gets_a_prefix_and_its_key_says_so(name, given, prefix):
    settings = resolve_settings(EncoderSettings(prefix=given), name, "cpu")
    assert keyed_values(settings).get("prefix") == prefix


def test_new_text_gets_the_prefix_of_the_training_text(build, inputs, tiny_encoder, tmp_path):
    fetch_encoder(
        str(shutil.copytree(tiny_encoder, tmp_path / "e5-small")), None, [], tmp_path / "e5"
    )
    stored, dev = build(source=tmp_path / "e5"), load_splits(inputs / "trees")["dev"]
    assert stored.digest == build("named", prefix="query: ").digest != build("plain").digest
    stored.save(tmp_path / "without states")
    anew = ContextVectors(tmp_path / "without states").of_leaves(dev)[:]
    np.testing.assert_allclose(anew, stored.of_leaves(dev)[:], atol=5e-3)


def test_an_unpinned_name_means_the_cached_commit_or_else_the_hubs(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    known = resolve_revision("own/tiny", {})
    assert known == HubEncoder(revision=COMMIT)
    hub[1].clear()
    assert pin_encoder("own/tiny", known).revision == COMMIT
    assert {revision for _, revision in hub[1]} == {COMMIT}

    cached = tmp_path / "cache/models--own--tiny"
    shutil.copytree(hub[0], cached / "snapshots" / ("d" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("d" * 40)
    assert resolve_revision("own/tiny", {}).revision == "d" * 40
    assert resolve_revision("own/tiny", {"own/tiny": known}) == known
    assert resolve_revision(str(hub[0]), {}) is None
    with pytest.raises(ValueError, match="40 hexadecimal digits"):
        HubEncoder(revision="main")


def test_a_word_alone_has_no_vector(build):
    with pytest.raises(InputError, match=r"self\.leaf_vectors\(trees\)"):
        build().lookup(["film"])


def test_a_hub_model_is_pinned_when_first_fetched(build, hub, tmp_path):
    commit, asked = hub
    fetch_encoder("own/tiny", None, [], tmp_path / "fetched")
    assert {revision for _, revision in asked[1:]} == {COMMIT}
    vectors = build(source=tmp_path / "fetched")
    assert (vectors.name, vectors.pin.revision) == ("context:own/tiny", COMMIT)
    assert vectors.pin.sha256["model.safetensors"] == file_sha256(commit / "model.safetensors")
    (commit / "model.safetensors").unlink()
    with pytest.raises(InputError, match=f"own/tiny/resolve/{COMMIT}/model.safetensors by hand"):
        vectors.of_leaves(Treebank.of(random_trees(3, 2), SENTIMENT_CLASSES))


def test_a_file_that_differs_from_its_pin_is_refused(hub, tmp_path):
    sha256 = pin_encoder("own/tiny", None).sha256 | {"config.json": "0" * 64}
    with pytest.raises(InputError, match=r"config\.json of own/tiny: its sha256 is"):
        fetch_encoder("own/tiny", HubEncoder(revision=COMMIT, sha256=sha256), [], tmp_path / "out")


def test_what_is_no_encoder_is_refused_before_its_weights_are_fetched(hub):
    commit, asked = hub
    (commit / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(InputError, match="not a text encoder"):
        pin_encoder("own/tiny", None)
    assert asked == [("config.json", "main")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "names neither a folder nor a model"),
        ("./gone", "names neither a folder nor a model"),
        ("hub", "hub has no config.json"),
        ("own/gone", "there is no folder own/gone, and the hub did not give config.json"),
    ],
)
def test_a_name_that_leads_nowhere_is_refused(hub, tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    (hub[0] / "config.json").unlink()
    with pytest.raises(InputError, match=message):
        pin_encoder(name, None)


@pytest.mark.slow
def test_robertas_states_equal_the_librarys_and_tell_a_words_senses_apart():
    name = "FacebookAI/roberta-base"
    try:
        files = pin_encoder(name, KNOWN_ENCODERS[name]).find([])
    except InputError as error:
        if "the hub did not give it" not in str(error):
            raise
        pytest.skip("the model hub is out of reach")
    encoder = Encoder(name, files, precision="float32")
    texts = ["The bank lent us money", "My bank raised its fees", "The bank of the river Thames"]
    sentences = [text.split() for text in texts]
    found = encoder.word_states([encoder.subwords(words) for words in sentences], [10])[0]
    folder = files["config.json"].parent
    expected = np.concatenate([library_states(folder, words)[10] for words in sentences])
    np.testing.assert_allclose(found, expected, rtol=2e-3, atol=2e-3)
    lender, charger, shore = found[[1, 6, 11]].astype(np.float32)
    assert np.linalg.norm(lender - charger) < np.linalg.norm(lender - shore)
