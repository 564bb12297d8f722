"""Vectors that belong to a leaf's place in its sentence, and their stored form."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from sentitree.core.errors import InputError
from sentitree.core.store.folders import MANIFEST, Folder, write_folder
from sentitree.inputs.trees.leaves import LeafVectors
from sentitree.inputs.trees.treebank import Floats, Treebank
from sentitree.inputs.vectors.context.batches import Words, by_length
from sentitree.inputs.vectors.context.encoder import Encoder, Halves
from sentitree.inputs.vectors.context.files import EncoderPin
from sentitree.inputs.vectors.context.library import import_transformers
from sentitree.inputs.vectors.context.mixing import LayerMix
from sentitree.inputs.vectors.hub import BY_HAND, offline_advice
from sentitree.inputs.vectors.word_vectors import KIND, WordVectors

RECORD, MIX, STATIC = "context.json", "mix.safetensors", "static"
# What only some folders have: the pipeline's holds the data's states, and an offline export the
# encoder.
STATES, SENTENCES, ENCODER = "states.npy", "sentences.json", "encoder"


def sentence_key(words: Words) -> str:
    return hashlib.sha256(json.dumps(list(words)).encode()).hexdigest()[:16]


class ContextVectors:
    """A leaf's vector is its word's state in that sentence, then any static vector.

    Sentences that the folder holds are read from one mapped file. Any other is encoded when it is
    asked for, and only that needs the encoder.
    """

    def __init__(self, path: Path) -> None:
        self._folder = Folder(path.absolute(), KIND)
        record = self._folder.json(RECORD)
        self.name: str = record["name"]
        self.pin = EncoderPin(**record["encoder"])
        self.layers: list[int] = record["layers"]
        self.encoded_in: str = f"{record['precision_used']} on {record['device']}"
        self.digest: str = record["digest"]  # of the training data's vectors
        self._precision: str = record["precision_used"]  # the net has seen no other
        self._prefix: str = record.get("prefix", "")  # release 0.1.0 had none
        self._mix = LayerMix(**load_file(self._folder.file(MIX)))
        has_static = f"{STATIC}/{MANIFEST}" in self._folder
        self.static = WordVectors.load(self._folder.path / STATIC) if has_static else None
        self._width = self._mix.mean.shape[2]

    @property
    def dimension(self) -> int:
        return self._width + (self.static.dimension if self.static else 0)

    def of_leaves(self, trees: Treebank) -> LeafVectors:
        sentences = trees.sentences()
        keys = [sentence_key(words) for words in sentences]
        states, starts = self._stored
        if any(key not in starts for key in keys):
            states, starts = self._with_new(dict(zip(keys, sentences, strict=True)))
        lengths = np.array([len(words) for words in sentences], np.intp)
        shifts = np.array([starts[key] for key in keys], np.intp) - (np.cumsum(lengths) - lengths)
        rows = np.arange(lengths.sum()) + np.repeat(shifts, lengths)
        static = [(self.static.lookup(trees.vocabulary), trees.tokens)] if self.static else []
        return LeafVectors([(states, rows), *static])

    def lookup(self, words: Sequence[str]) -> Floats:
        raise InputError(
            f"{self.name} gives a word no vector outside its sentence; a model that reads it "
            "must call self.leaf_vectors(trees) in place of self.vectors.lookup(words)"
        )

    def save(
        self, path: Path, with_encoder: bool = False, beside: WordVectors | None = None
    ) -> None:
        """What predicting needs: no states or words of the data, and the encoder only if asked.

        `beside` are other vectors in the same model folder.
        """
        files = self._encoder_files if with_encoder else {}
        skipped = {STATES, SENTENCES, *(f"{ENCODER}/{file}" for file in self.pin.sha256)}
        skipped |= {name for name in self._folder.names if name.startswith(f"{STATIC}/")}
        with write_folder(path, KIND) as folder:
            self._folder.copy_into(folder, skipped)
            if self.static:
                self.static.without_words().sharing_table_with(beside).save(folder / STATIC)
            for file, source in files.items():
                (folder / ENCODER).mkdir(exist_ok=True)
                shutil.copyfile(source, folder / ENCODER / file)

    @cached_property
    def _stored(self) -> tuple[Halves, dict[str, int]]:
        """The states of many sentences, and the row at which each sentence starts."""
        if STATES not in self._folder:
            return np.empty((0, self._width), np.float16), {}
        return np.asarray(np.load(self._folder.file(STATES), "r")), self._folder.json(SENTENCES)

    def _with_new(self, sentences: dict[str, Words]) -> tuple[Halves, dict[str, int]]:
        """Like `_stored`, for these sentences alone."""
        stored, stored_starts = self._stored
        found: dict[str, Halves] = {
            key: stored[stored_starts[key] : stored_starts[key] + len(words)]
            for key, words in sentences.items()
            if key in stored_starts
        }
        new = [words for key, words in sentences.items() if key not in found]
        for batch, subwords in by_length(self._encoder, new):
            vectors = self._mix(self._encoder.word_states(subwords, self.layers))
            ends = np.cumsum([len(words) for words in batch])
            found.update(zip(map(sentence_key, batch), np.split(vectors, ends[:-1]), strict=True))
        starts = np.cumsum([0, *map(len, found.values())]).tolist()
        return np.concatenate(list(found.values())), dict(zip(found, starts, strict=False))

    @cached_property
    def _encoder(self) -> Encoder:
        if self._precision != "int8":
            import_transformers()  # before a download
        try:
            files = self._encoder_files
        except InputError as error:
            raise InputError(f"{error}\n{offline_advice(self.pin.sha256)}") from None
        return Encoder(self.pin.name, files, "cpu", self._precision, self._prefix)

    @cached_property
    def _encoder_files(self) -> dict[str, Path]:
        if f"{ENCODER}/config.json" in self._folder:
            return {file: self._folder.file(f"{ENCODER}/{file}") for file in self.pin.sha256}
        return self.pin.find([BY_HAND])
