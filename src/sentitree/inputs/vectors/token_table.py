"""Word vectors from a model's input embedding table. The model itself never runs."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save, save_file

from sentitree.core.errors import InputError
from sentitree.core.store.files import file_sha256, write_json
from sentitree.core.store.folders import MANIFEST, Folder
from sentitree.inputs.trees.tree import unescape

KIND = "token table"
MEAN_LENGTH = 3.0  # about word2vec's
MAX_WORD_CHARACTERS = 1_000  # the rest of a longer word is ignored
_BLOCK = 2_048  # rows held in float64 at a time
_TABLE, _TOKENIZER, _PROJECTION = "table.safetensors", "tokenizer.json", "projection.safetensors"
_SHARED = "shared_table.json"  # in place of the table, where another part of the model holds it
TABLE_FILES = (_TABLE, _TOKENIZER, _SHARED)

Doubles = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class TokenTable:
    rows: NDArray[Any]  # (tokens, width)
    tokenizer_json: bytes
    is_shared: bool = False  # whether `write` leaves the rows to another part of the same model

    @cached_property
    def stored_rows(self) -> NDArray[Any]:
        """As float16 where that loses nothing."""
        with np.errstate(over="ignore"):
            halves = self.rows.astype(np.float16, copy=False)
        return halves if halves is self.rows or np.array_equal(halves, self.rows) else self.rows

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    @cached_property
    def tokenizer(self) -> Any:
        return plain_tokenizer(self.tokenizer_json)

    def directions(self, words: Sequence[str]) -> Iterator[Doubles]:
        """Blocks of (words, width): the mean of each word's sub-word rows, at length 1."""
        for start in range(0, len(words), _BLOCK):
            block = words[start : start + _BLOCK]
            sums = [self.rows[self._tokens(word)].sum(axis=0, dtype=np.float64) for word in block]
            yield _unit_length(np.array(sums))

    def unknown_words(self, words: Iterable[str]) -> list[str]:
        """Those that the tokenizer drops, or reads wholly or partly as its unknown token."""
        model = json.loads(self.tokenizer_json)["model"]
        unknown = model.get("unk_id")  # a unigram model gives the row, and the others the token
        if token := model.get("unk_token"):
            unknown = model["vocab"].get(token)
        return [word for word in words if not (ids := self._tokens(word)) or unknown in ids]

    def own_directions(self) -> Iterator[Doubles]:
        for start in range(0, len(self.rows), _BLOCK):
            yield _unit_length(self.rows[start : start + _BLOCK].astype(np.float64))

    def _tokens(self, word: str) -> list[int]:
        text = " " + unescape(word[:MAX_WORD_CHARACTERS]).lower()
        text = text.encode(errors="replace").decode()  # the tokenizer refuses a lone surrogate
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def write(self, folder: Path) -> None:
        if self.is_shared:
            checksum = hashlib.sha256(save({"rows": self.stored_rows})).hexdigest()
            write_json(folder / _SHARED, {"sha256": checksum})
        else:
            save_file({"rows": self.stored_rows}, folder / _TABLE)
        (folder / _TOKENIZER).write_bytes(self.tokenizer_json)

    @classmethod
    def read(cls, folder: Folder) -> "TokenTable":
        table = _shared_table(folder) if _SHARED in folder else folder.file(_TABLE)
        return cls(load_file(table)["rows"], folder.file(_TOKENIZER).read_bytes())


def plain_tokenizer(tokenizer_json: bytes) -> Any:
    """It neither pads nor cuts, and reads "<mask>" and the like only as text."""
    import tokenizers

    if not tokenizers.__version__.startswith("0."):  # `pip install --no-deps` leaves a later one
        raise InputError(
            f"tokenizers {tokenizers.__version__} is installed, which does not say where a token "
            'lies in its text; run: pip install "tokenizers<1"'
        )
    return _built_tokenizer(tokenizer_json)


@lru_cache(maxsize=4)  # a model's parser, static vectors and encoder may all have the same
def _built_tokenizer(tokenizer_json: bytes) -> Any:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json.decode())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _shared_table(part: Folder) -> Path:
    """The table with the recorded checksum, in the stored folders around `part`."""
    wanted = part.json(_SHARED)["sha256"]
    around = takewhile(lambda path: (path / MANIFEST).is_file(), part.path.parents)
    for whole in around:
        for name in Folder(whole, None).names:
            path = whole / name
            if path.name == _TABLE and path.is_file() and file_sha256(path) == wanted:
                return path
    raise InputError(
        f"{part.path} shares the {_TABLE} of its model's parser, which is damaged or missing; "
        "restore the whole model folder, or run the command that made it again"
    )


@dataclass(frozen=True, eq=False)
class ProjectedTable:
    """vector = scale (direction - mean) axes, with all three fitted on the training words."""

    table: TokenTable
    mean: Doubles  # (width,)
    axes: Doubles  # (width, dimension): principal components, on the exact grid
    scale: Doubles  # (1,)

    @classmethod
    def fit(cls, table: TokenTable, words: Iterable[str], dimensions: int) -> "ProjectedTable":
        from threadpoolctl import threadpool_limits

        if not 1 <= dimensions <= table.width:
            raise InputError(
                f"the token table has {table.width} dimensions, so {dimensions} cannot be taken "
                f"from it; ask for 1 to {table.width}"
            )
        distinct = sorted(set(words))
        too_few = len(distinct) < 2 * table.width  # to estimate a covariance of this width
        blocks = list(table.own_directions() if too_few else table.directions(distinct))
        mean = np.sum([block.sum(axis=0) for block in blocks], axis=0) / sum(map(len, blocks))
        with threadpool_limits(1):  # the order of a sum, and so its last bit, depends on threads
            scatter = np.zeros((table.width, table.width))
            for block in blocks:
                centred = block - mean
                scatter += centred.T @ centred
            axes = np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, :dimensions]
        largest = axes[np.abs(axes).argmax(axis=0), np.arange(dimensions)]
        axes = np.ascontiguousarray(_on_exact_grid(axes * np.sign(largest)))
        lengths = [np.linalg.norm(_project(block, mean, axes), axis=1) for block in blocks]
        scale = MEAN_LENGTH / (np.concatenate(lengths).mean() or 1.0)
        return cls(table, mean, axes, np.array([scale]))

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.empty((len(words), self.axes.shape[1]), np.float32)
        start = 0
        for block in self.table.directions(words):
            vectors[start : start + len(block)] = self.scale * _project(block, self.mean, self.axes)
            start += len(block)
        return vectors

    def write(self, folder: Path) -> None:
        self.table.write(folder)
        save_file({"mean": self.mean, "axes": self.axes, "scale": self.scale}, folder / _PROJECTION)

    @classmethod
    def read(cls, folder: Folder, table: TokenTable) -> "ProjectedTable":
        return cls(table, **load_file(folder.file(_PROJECTION)))


def _unit_length(vectors: Doubles) -> Doubles:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1.0)


def _project(directions: Doubles, mean: Doubles, axes: Doubles) -> Doubles:
    return _on_exact_grid(directions - mean) @ axes


def _on_exact_grid(values: Doubles) -> Doubles:
    """Round to multiples of 2^-25, which is about float32's precision here.

    Between two such vectors, of lengths up to 2 and 1, every partial sum of the dot product is a
    multiple of 2^-50 below 4, which float64 holds exactly. So a word's vector is the same in any
    batch, in whatever order and on however many threads BLAS adds.
    """
    return np.rint(values * 2.0**25) / 2.0**25
