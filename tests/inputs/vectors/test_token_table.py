import json
import shutil
from itertools import product

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

from sentitree.core.errors import InputError
from sentitree.core.settings.sources import DEFAULT_VECTORS, HubTable
from sentitree.core.settings.vector_source import VectorSource
from sentitree.core.store.files import file_sha256
from sentitree.inputs.vectors import WordVectors, sources
from sentitree.inputs.vectors.hub import fetch_token_table
from sentitree.inputs.vectors.subset import subset_vectors
from sentitree.inputs.vectors.token_table import TokenTable

TOKENS = "? abcdefghijklmnopqrstuvwxyz(/"  # one for each character; "?" is the unknown one
ROWS = np.random.default_rng(0).normal(size=(len(TOKENS), 12)).astype(np.float32)
WORDS = ["".join(letters) for letters in product("abcdefgh", "ijklmnop", "qrst")]


def place_model(folder, rows=ROWS):
    folder.mkdir(parents=True)
    vocabulary = {token: row for row, token in enumerate(TOKENS)}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [], "unk_token": "?"}
    (folder / "tokenizer.json").write_text(json.dumps({"version": "1.0", "model": model}))
    save_file({"embeddings": rows, "other": np.ones(3)}, folder / "model.safetensors")
    return HubTable(
        revision="abc",
        tensor="embeddings",
        sha256=file_sha256(folder / "model.safetensors"),
        tokenizer_sha256=file_sha256(folder / "tokenizer.json"),
    )


@pytest.fixture
def offline(monkeypatch):
    def fail(*arguments, **options):
        raise OSError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)


@pytest.fixture
def fit(tmp_path, offline):
    table = place_model(tmp_path / "resources/tiny")
    fetch_token_table("own/tiny", table, tmp_path / "table", [tmp_path / "resources"])
    return lambda words, training=WORDS, dimensions=5: subset_vectors(
        tmp_path / "table", words, training_words=training, dimensions=dimensions, name="tiny"
    )


def unit_rows(rows):
    return np.array(rows, np.float64) / np.linalg.norm(rows, axis=1, keepdims=True)


def mean_rows(words):
    return unit_rows([ROWS[[TOKENS.index(c) for c in " " + word]].mean(axis=0) for word in words])


@pytest.mark.parametrize("enough", [True, False])
def test_vectors_equal_scikit_learns_pca_of_the_training_words_or_the_tables_rows(fit, enough):
    sample = mean_rows(WORDS) if enough else unit_rows(ROWS)
    pca = PCA(5, svd_solver="full").fit(sample)
    scale = 3 / np.linalg.norm(pca.transform(sample), axis=1).mean()
    expected = scale * pca.transform(mean_rows(["zoo", "(", "a/b", "aiq"]))
    words = ["Zoo", "-LRB-", "A\\/b", "aiq"]
    vectors = fit(words[:2], WORDS if enough else WORDS[:3]).lookup(words)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected, atol=1e-5)


def test_a_words_bytes_do_not_depend_on_its_company_on_threads_or_on_storing(fit, tmp_path):
    together = fit(WORDS).matrix
    with threadpool_limits(2):
        fit(["other"], WORDS[::-1] + WORDS[:9]).save(tmp_path / "stored")
        shutil.rmtree(tmp_path / "table")
        stored = WordVectors.load(tmp_path / "stored")
        assert np.array_equal(np.concatenate([stored.lookup([word]) for word in WORDS]), together)
        assert np.array_equal(stored.lookup(WORDS[::-1] * 9)[-len(WORDS) :], together[::-1])


def test_the_tokenizer_neither_pads_nor_cuts_nor_reads_special_tokens(tmp_path):
    place_model(tmp_path / "model")
    tokenizer = json.loads((tmp_path / "model/tokenizer.json").read_text())
    tokenizer["model"]["vocab"]["ab"] = len(TOKENS)
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer["added_tokens"] = [{"id": len(TOKENS), "content": "ab", "special": True, **flags}]
    cut = {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0}
    pad = {"direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"}
    tokenizer |= {"truncation": cut, "padding": {"strategy": {"Fixed": 9}, **pad}}
    table = TokenTable(np.concatenate([ROWS, ROWS[:1]]), json.dumps(tokenizer).encode())
    (directions,) = table.directions(["cabin", "a"])
    np.testing.assert_allclose(directions, mean_rows(["cabin", "a"]), atol=1e-6)


def test_any_string_gets_a_finite_vector(fit):
    assert np.isfinite(fit([]).lookup(["", "😀", "\ud800", "x" * 1_000_000])).all()


def test_more_dimensions_than_the_table_has_are_refused(fit):
    with pytest.raises(InputError, match="ask for 1 to 12"):
        fit(WORDS, dimensions=13)


def test_the_table_is_stored_in_half_the_space_only_where_that_loses_nothing(tmp_path, offline):
    sizes = []
    for name, rows in [("full", ROWS), ("half", ROWS.astype(np.float16).astype(np.float32))]:
        table = place_model(tmp_path / name, rows)
        fetch_token_table(name, table, tmp_path / "table", [tmp_path])
        sizes.append((tmp_path / "table/table.safetensors").stat().st_size)
    assert sizes[0] - sizes[1] == ROWS.nbytes / 2


@pytest.mark.parametrize(
    ("rows", "change", "message"),
    [
        (ROWS, {"tensor": "typo"}, "has no tensor typo; it has embeddings"),
        (ROWS, {"tensor": "other"}, "is not a table"),
        (ROWS * np.nan, {}, "is not a table of finite values"),
        (ROWS[:9], {}, "9 rows for 30 tokens"),
        (ROWS, {"sha256": "0" * 64}, "own/tiny/resolve/abc/model.safetensors by hand .*own/tiny"),
    ],
)
def test_a_table_that_cannot_be_had_or_used_is_refused(tmp_path, offline, rows, change, message):
    table = place_model(tmp_path / "own/tiny", rows).model_copy(update=change)
    with pytest.raises(InputError, match=message):
        fetch_token_table("own/tiny", table, tmp_path / "table", [tmp_path])
    assert not (tmp_path / "table").exists()


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(
    ("name", "wanted", "dtype", "in_shards"),
    [
        ("embeddings", "embeddings", "bfloat16", False),
        ("model.embed_tokens.weight", "model.embed_tokens.weight", "float32", True),
        ("transformer.wte.weight", "wte", "float32", False),
        ("shared.weight", None, "bfloat16", True),
    ],
)
def test_a_table_is_found_in_any_type_shard_or_usual_name(
    tmp_path, monkeypatch, name, wanted, dtype, in_shards, by_hand
):
    import torch
    from safetensors.torch import save_file as save_tensors

    def download(name, file, **options):
        assert not by_hand
        return (hub / file).resolve(strict=True)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    table = place_model(hub := tmp_path / "tiny")
    rows, file = torch.tensor(ROWS).to(getattr(torch, dtype)), "model.safetensors"
    if in_shards:
        (hub / file).unlink()
        file = "model-00002-of-00002.safetensors"
        index = {"weight_map": {"lm_head.weight": "model-00001-of-00002.safetensors", name: file}}
        (hub / "model.safetensors.index.json").write_text(json.dumps(index))
    save_tensors({"a.wpe.weight": rows[:5] + 1, name: rows}, hub / file)
    table = table.model_copy(update={"tensor": wanted, "sha256": file_sha256(hub / file)})
    fetch_token_table("own/tiny", table, tmp_path / "table", [tmp_path] * by_hand)
    stored = load_file(tmp_path / "table/table.safetensors")["rows"]
    assert np.array_equal(stored, rows.float().numpy())


def test_a_cache_that_cannot_be_written_is_named_with_the_way_out(tmp_path, monkeypatch):
    def download(name, file, revision):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(InputError, match=r"Permission denied.*HF_HOME"):
        fetch_token_table("own/tiny", place_model(tmp_path / "hub"), tmp_path / "table", [])
    (home := tmp_path / "home").touch()  # a file, as root can write to any folder
    monkeypatch.setattr("sentitree.core.store.caches.user_cache_path", lambda name: home / name)
    with pytest.raises(InputError, match="cannot be written; set XDG_CACHE_HOME"):
        sources.locate_vectors(VectorSource.parse(DEFAULT_VECTORS))


def test_a_damaged_file_in_the_hubs_cache_is_named_and_never_used(tmp_path, monkeypatch):
    table = place_model(hub := tmp_path / "hub")
    (hub / "model.safetensors").write_text("<html>")

    def download(name, file, revision):
        return (hub / file).resolve(strict=True)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(InputError, match=f"not {table.sha256}.*delete .*model.safetensors"):
        fetch_token_table("own/tiny", table, tmp_path / "table", [])
    assert not (tmp_path / "table").exists()


def vectors_for(source, words, dimensions):
    path, name = sources.locate_vectors(VectorSource.parse(source))
    return subset_vectors(path, words, training_words=words, dimensions=dimensions, name=name)


def test_the_command_line_leaves_spacy_to_the_pipeline():
    with pytest.raises(InputError, match="spacy:en_core_web_lg is for the pipeline"):
        vectors_for("spacy:en_core_web_lg", WORDS, 4)


def test_the_command_line_fetches_a_table_once(tmp_path, monkeypatch, offline):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "sentitree.core.store.caches.user_cache_path", lambda name: tmp_path / "cache"
    )
    monkeypatch.setitem(sources.KNOWN_TABLES, "own/tiny", place_model(tmp_path / "resources"))
    first = vectors_for("hf:own/tiny", WORDS, 4)
    shutil.rmtree(tmp_path / "resources")
    second = vectors_for("hf:own/tiny", WORDS, 4)
    assert second.name == "hf:own/tiny"
    assert np.array_equal(first.matrix, second.matrix)


@pytest.mark.slow
def test_robertas_table_puts_words_of_like_meaning_together(tmp_path, monkeypatch):
    monkeypatch.setattr("sentitree.core.store.caches.user_cache_path", lambda name: tmp_path)
    words = ["awful", "wonderful", "Terrible", "marvelous", "Tuesday", "friday"]
    try:
        vectors = vectors_for(DEFAULT_VECTORS, words, 300)
    except InputError as error:
        if "the hub did not give it" not in str(error):
            raise
        pytest.skip("the model hub is out of reach")
    similarity = unit_rows(vectors.matrix) @ unit_rows(vectors.matrix).T - np.eye(len(words))
    assert similarity.argmax(axis=1).tolist() == [2, 3, 0, 1, 5, 4]
