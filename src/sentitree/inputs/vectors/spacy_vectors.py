"""The static word vectors of an installed spaCy pipeline."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sentitree.core.errors import InputError
from sentitree.inputs.text.private import public_words
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.vectors.subset import Block, vectors_from_list, word_list_of
from sentitree.inputs.vectors.word_list import WordList

MEAN_LENGTH = 3  # of the training words' vectors, which is about word2vec's
_BLOCK_WORDS = 10_000


def build_spacy_vectors(
    pipeline: str, version: str, name: str, trees: Path, words: list[str] | None, output: Path
) -> None:
    """Store the vectors of the trees' words, or those of `words` in the same space."""
    store_scaled(*_read_pipeline(pipeline, version), name, trees, words, output)


def store_scaled(
    rows: Mapping[str, int],
    matrix: NDArray[np.float32],
    name: str,
    trees: Path,
    words: list[str] | None,
    output: Path,
) -> None:
    """Several words may share a row of `matrix`, whose first rows are the commonest words'."""
    splits = load_splits(trees)
    wanted, training = Counter(words or public_words(splits.values())), splits["train"].vocabulary
    whole = WordList(rows, matrix, matrix[0])
    known = [row for row in map(whole.find, training) if row is not None]
    if not known:
        raise InputError(f"{name} has a vector for no training word; check its language")
    scale = MEAN_LENGTH / float(np.linalg.norm(matrix[known].astype(np.float64), axis=1).mean())
    origin = word_list_of(_blocks(rows, matrix), wanted, scale)
    vectors_from_list(origin, wanted, name).save(output)


def _blocks(rows: Mapping[str, int], matrix: NDArray[np.float32]) -> Iterator[Block]:
    words = sorted(rows, key=lambda word: (rows[word], word))
    for start in range(0, len(words), _BLOCK_WORDS):
        block = words[start : start + _BLOCK_WORDS]
        yield block, matrix[[rows[word] for word in block]]


def _read_pipeline(pipeline: str, version: str) -> tuple[dict[str, int], NDArray[np.float32]]:
    install = f"`pip install spacy && python -m spacy download {pipeline}-{version} --direct`"
    try:
        import spacy
    except ModuleNotFoundError:
        raise InputError(
            f"the vectors of {pipeline} are read through spaCy; run {install}"
        ) from None
    if not spacy.util.is_package(pipeline):
        raise InputError(f"spaCy's pipeline {pipeline} is not installed; run {install}")
    meta = spacy.util.get_model_meta(spacy.util.get_package_path(pipeline))
    if meta["version"] != version:
        raise InputError(
            f"{pipeline} {meta['version']} is installed, but the settings ask for {version}; run "
            f"{install}, or change downloads.spacy.{pipeline}"
        )
    vocabulary = spacy.load(pipeline, exclude=meta["components"]).vocab
    if not (
        rows := {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    ):
        raise InputError(f"{pipeline} has no table of word vectors; try en_core_web_lg")
    return rows, np.asarray(vocabulary.vectors.data, np.float32)
