"""The two stages of an encoder: fetch it, and encode the data once."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from sentitree.core.errors import InputError
from sentitree.core.settings.sources import CONTEXT_PREFIX, EncoderSettings, HubEncoder
from sentitree.core.store.files import file_sha256, write_json
from sentitree.core.store.folders import Folder, write_folder
from sentitree.core.store.keys import key_of
from sentitree.core.store.revisions import revision
from sentitree.inputs.text.private import public_words
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.vectors import token_table, word_vectors
from sentitree.inputs.vectors.context import vectors as stored
from sentitree.inputs.vectors.context.batches import SentenceBatch, encode_split
from sentitree.inputs.vectors.context.encoder import Encoder
from sentitree.inputs.vectors.context.files import EncoderPin, pin_encoder
from sentitree.inputs.vectors.context.library import (
    library_errors,
    read_config,
    read_model,
    read_tokenizer,
)
from sentitree.inputs.vectors.context.mixing import LayerMix
from sentitree.inputs.vectors.context.resolving import resolve_settings
from sentitree.inputs.vectors.subset import subset_vectors
from sentitree.inputs.vectors.token_table import TokenTable

_PIN = "encoder.json"


def fetch_encoder(
    name: str, known: HubEncoder | None, folders: Sequence[Path], output: Path
) -> None:
    """Store the encoder's pin and its token table. Its weights stay where they are."""
    pin = pin_encoder(name, known)
    files = pin.find(folders)
    read_config(name, files["config.json"])
    with library_errors(name):
        tokenizer = read_tokenizer(name, files).backend_tokenizer.to_str().encode()
        rows = read_model(name, files, "float32").get_input_embeddings().weight.detach().numpy()
    with write_folder(output, token_table.KIND) as folder:
        TokenTable(rows, tokenizer).write(folder)
        write_json(folder / _PIN, asdict(pin))


def build_states(
    source: Path,
    trees: Path,
    settings: EncoderSettings,
    dimensions: int | None,
    device: str,
    folders: Sequence[Path],
    scratch: Path,
    output: Path,
) -> None:
    """Write the folder that `ContextVectors` opens. `source` is `fetch_encoder`'s.

    `dimensions` are those of the static vectors; with None there are none.
    """
    splits = load_splits(trees)
    pin = EncoderPin(**Folder(source, token_table.KIND).json(_PIN))
    name, files = CONTEXT_PREFIX + pin.name, pin.find(folders)
    settings = resolve_settings(settings, pin.name, device)
    Encoder(pin.name, files, device, "float32").check()
    encoder = Encoder(pin.name, files, device, settings.precision, settings.prefix or "")
    layers = _layers(settings, encoder)
    sentences = {split: trees.sentences() for split, trees in splits.items()}
    static = None
    if dimensions is not None:
        static = subset_vectors(
            source,
            public_words(splits.values()),
            training_words=splits["train"].vocabulary,
            dimensions=dimensions,
            name=name,
        )
    identity = key_of(pin.sha256)
    if encoder.precision == "int8":  # those states come from our own arithmetic
        identity = key_of(identity, revision("int8 states"))
    batches = {
        split: encode_split(encoder, identity, own, layers, scratch / "encoded", split)
        for split, own in sentences.items()
    }
    mix = LayerMix.fit(lambda: (batch.states() for batch in batches["train"]))
    with write_folder(output, word_vectors.KIND) as folder:
        _write_states(folder, [batch for own in batches.values() for batch in own], mix)
        save_file(asdict(mix), folder / stored.MIX)
        contents = [stored.STATES, stored.SENTENCES]
        if static:
            static.save(folder / stored.STATIC)
            contents.append(f"{stored.STATIC}/subset.safetensors")
        record = {
            "name": name,
            "encoder": asdict(pin),
            "layers": layers,
            "prefix": settings.prefix or "",
            "precision_used": encoder.precision,
            "device": encoder.device,
            "digest": key_of([file_sha256(folder / file) for file in contents]),
        }
        write_json(folder / stored.RECORD, record)


def _layers(settings: EncoderSettings, encoder: Encoder) -> list[int]:
    """Unless they are named, three from the top third: 8, 10 and 12 of twelve."""
    layers = settings.layers or [-(-encoder.depth * sixths // 6) for sixths in (4, 5, 6)]
    if max(layers) > encoder.depth:
        raise InputError(
            f"{encoder.name} has no layer {max(layers)}; name layers from 0, its input, "
            f"to {encoder.depth}"
        )
    return sorted(set(layers))


def _write_states(folder: Path, batches: Sequence[SentenceBatch], mix: LayerMix) -> None:
    """One batch at a time, so that memory does not grow with the data."""
    shape = sum(batch.words for batch in batches), mix.mean.shape[2]
    starts: dict[str, int] = {}
    row = 0
    with (folder / stored.STATES).open("wb") as stream:
        header = {"descr": np.dtype(np.float16).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        for batch in batches:
            stream.write(mix(batch.states()).tobytes())
            for words in batch.sentences:
                starts.setdefault(stored.sentence_key(words), row)
                row += len(words)
    write_json(folder / stored.SENTENCES, starts)
