"""The graph that ONNX Runtime runs, against transformers' pass in float32."""

import json
import os
import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.linalg import block_diag, hadamard
from support import slow
from tiny_encoder import write_word_encoder

from sentitree.core.errors import InputError
from sentitree.inputs.vectors.context.encoder import Encoder
from sentitree.inputs.vectors.context.files import local_files
from sentitree.inputs.vectors.context.int8 import import_runtime
from sentitree.inputs.vectors.context.int8_graph import Graph, round_weights

WORDS = ["the", "film", "is", "Fine", "très", "n't", "<mask>", "[SEP]", "😀", "\u200b"]
SENTENCES = [np.random.default_rng(n).choice(WORDS, 1 + n % 7).tolist() for n in range(30)]
LONG = 30 * ["the", "film", "is"]  # past the window


def states_of(folder, precision, sentences=(*SENTENCES, LONG)):
    encoder = Encoder("tiny", local_files(str(folder)), precision=precision)
    subwords = [encoder.subwords(words) for words in sentences]
    return encoder.word_states(subwords, [0, 2, 3]).astype(np.float32)


def relative_error(folder):
    """Of the states, in units of each dimension's deviation."""
    exact, fast = (states_of(folder, precision) for precision in ("float32", "int8"))
    return np.sqrt(np.mean(((fast - exact) / exact.std(axis=1, keepdims=True)) ** 2))


def change_weights(folder, change):
    weights = change(load_file(folder / "model.safetensors"))
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def with_config(encoder, copy, **change):
    config = shutil.copytree(encoder, copy) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    return copy


def test_roberta_stays_near_float32(tiny_encoder):
    assert 0 < relative_error(tiny_encoder) < 0.03


@pytest.mark.parametrize("padding", [0, 2, 4])  # <s>, </s>, and a token that no text has
@pytest.mark.parametrize("kind", ["roberta", "xlm-roberta"])
def test_positions_count_from_any_padding_token(tiny_encoder, tmp_path, kind, padding):
    folder = with_config(tiny_encoder, tmp_path / "copy", model_type=kind, pad_token_id=padding)
    assert relative_error(folder) < 0.03


def test_bert_stays_near_float32_under_the_names_of_its_first_release(tmp_path):
    folder = write_word_encoder(tmp_path, "bert", initializer_range=0.2, max_position_embeddings=42)
    assert 0 < relative_error(folder) < 0.03
    expected = states_of(folder, "int8")

    def old_name(name):
        return "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")

    change_weights(folder, lambda weights: {old_name(k): v for k, v in weights.items()})
    assert np.array_equal(states_of(folder, "int8"), expected)


def test_a_sentence_gets_the_same_states_in_any_batch(tiny_encoder):
    encoder = Encoder("tiny", local_files(str(tiny_encoder)), precision="int8")
    alone = [encoder.word_states([encoder.subwords(words)], [0, 2, 3]) for words in SENTENCES]
    assert np.array_equal(np.concatenate(alone, axis=1), states_of(tiny_encoder, "int8", SENTENCES))


@pytest.mark.parametrize("size", [1, 8, 32])
def test_rounded_weights_are_within_half_a_step_of_the_rotation_in_float64(size):
    rng = np.random.default_rng(size)
    weight = (rng.standard_t(2, (50, 96)) * 10 ** rng.uniform(-6, 3, (50, 1))).astype(np.float32)
    rounded, steps = round_weights(weight, size)
    exact = block_diag(*96 // size * [hadamard(size)]) @ weight.T.astype(np.float64) / size
    assert np.abs(rounded - exact / steps).max() < 0.502
    assert (np.abs(rounded).max(axis=0) == 127).all()


def test_rounded_weights_do_not_depend_on_the_order_of_a_sum():
    """Reversing a block only changes the sign of some of its rotated entries."""
    weight = np.random.default_rng(1).standard_normal((20_000, 32), np.float32)
    (forwards, steps), (backwards, same) = (round_weights(w, 32) for w in (weight, weight[:, ::-1]))
    assert np.array_equal(np.abs(forwards), np.abs(backwards)) and np.array_equal(steps, same)


CHECKSUM = """
import hashlib, sys, numpy
from sentitree.inputs.vectors.context import files, int8
model = int8.Int8Model("wide", files.local_files(sys.argv[1]))
rows = [numpy.random.default_rng(n).integers(7, size=n) for n in (3, 37, 37, 200)]
print(hashlib.sha256(model.states(rows, [3]).tobytes()).hexdigest())
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names processors of that kind")
@pytest.mark.parametrize("emulator", ["", slow("qemu-x86_64 -cpu Haswell")])
def test_states_have_the_same_bits_on_any_threads_and_processor(emulator, tmp_path):
    if emulator and not shutil.which("qemu-x86_64"):
        pytest.skip("it needs qemu-user")
    sizes = {"hidden_size": 128, "intermediate_size": 512, "initializer_range": 0.1}
    command = [sys.executable, "-c", CHECKSUM, write_word_encoder(tmp_path, "bert", **sizes)]
    here = {"OMP_NUM_THREADS": "3", "OPENBLAS_NUM_THREADS": "3"}
    there = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENBLAS_CORETYPE": "Nehalem"}
    expected = subprocess.check_output(command, env=os.environ | here)
    assert subprocess.check_output(emulator.split() + command, env=os.environ | there) == expected


def test_only_the_layers_up_to_the_highest_that_is_read_are_needed(tiny_encoder, tmp_path):
    def lower_layers(folder):
        encoder = Encoder("tiny", local_files(str(folder)), precision="int8")
        return encoder.word_states([encoder.subwords(words) for words in SENTENCES], [0, 2])

    cut = shutil.copytree(tiny_encoder, tmp_path / "cut")
    change_weights(cut, lambda weights: {k: v for k, v in weights.items() if "layer.2." not in k})
    assert np.array_equal(lower_layers(cut), states_of(tiny_encoder, "int8", SENTENCES)[:2])


def test_the_products_for_a_processor_without_vnni_give_the_same(tiny_encoder, monkeypatch):
    expected = states_of(tiny_encoder, "int8")
    monkeypatch.setattr("sentitree.inputs.vectors.context.int8.has_feature", lambda *_: False)
    assert np.array_equal(states_of(tiny_encoder, "int8"), expected)


def test_the_graph_is_built_once_and_again_if_its_cache_is_damaged(
    tiny_encoder, tmp_path, monkeypatch
):
    built, build = [], Graph.serialized
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(Graph, "serialized", lambda *own: built.append(1) or build(*own))
    expected = states_of(tiny_encoder, "int8")
    assert np.array_equal(states_of(tiny_encoder, "int8"), expected) and len(built) == 1
    (kept,) = (tmp_path / "sentitree/int8").iterdir()
    kept.write_bytes(kept.read_bytes()[:-1])
    assert np.array_equal(states_of(tiny_encoder, "int8"), expected) and len(built) == 2


def test_a_layer_of_zeros_gives_finite_states(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "copy")
    change_weights(folder, lambda w: {k: v * ("0.intermediate" not in k) for k, v in w.items()})
    assert relative_error(folder) < 0.03


@pytest.mark.parametrize(
    "change",
    [{"model_type": "mpnet"}, {"hidden_act": "relu"}, {"position_embedding_type": "relative_key"}],
)
def test_another_design_is_refused(tiny_encoder, tmp_path, change):
    with pytest.raises(InputError, match="cannot run in int8; set its precision to float32"):
        states_of(with_config(tiny_encoder, tmp_path / "copy", **change), "int8")


def test_a_version_of_tokenizers_without_offsets_is_named(tiny_encoder, monkeypatch):
    monkeypatch.setattr("tokenizers.__version__", "1.0.1")
    with pytest.raises(InputError, match=r'^tokenizers 1.0.1 .* pip install "tokenizers<1"$'):
        states_of(tiny_encoder, "int8")


def test_it_needs_no_torch(tiny_encoder):
    program = (
        "import sys\n"
        "from sentitree.inputs.vectors.context import encoder, files\n"
        "own = encoder.Encoder('tiny', files.local_files(sys.argv[1]), precision='int8')\n"
        "own.word_states([own.subwords(['film'])], [3])\n"
        "assert not {'torch', 'transformers'} & set(sys.modules)\n"
    )
    subprocess.run([sys.executable, "-c", program, tiny_encoder], check=True)


def test_telemetry_is_off_before_the_runtime_loads(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("import os\nseen = dict(os.environ)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)  # so that the stand-in goes afterwards
    del sys.modules["onnxruntime"]
    assert import_runtime().seen["ORT_DISABLE_TELEMETRY"] == "1"
